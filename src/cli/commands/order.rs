use serde_json::json;

use crate::cli::console::Console;
use crate::cli::flags::Logs;
use crate::execution::Execution;
use crate::order::{EventId, Precedence};
use crate::query::Status;
use crate::render::json;
use crate::render::text::page::{Page, STRONG, paint, plain};

/// Show how two events are ordered, with a causal chain
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  cutline order a:3 b:7 run.jsonl")]
pub struct Order {
    /// An event: its process and its own counter, as in a:3
    a: String,
    /// Another event
    b: String,
    #[command(flatten)]
    logs: Logs,
}

impl Order {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        self.logs.for_each(console, |console, corpus, execution| {
            let (a, b) = (execution.find_event(&self.a)?, execution.find_event(&self.b)?);
            let precedence = execution.order.precedence(a, b);
            let [from, to] = if precedence == Precedence::After { [b, a] } else { [a, b] };
            if console.json {
                let chain = (precedence != Precedence::Concurrent).then(|| execution.order.chain(from, to));
                let chain = json::messages(execution, &chain.unwrap_or_default());
                console.line(json!({"execution": execution.label, "order": precedence, "chain": chain}));
                return Ok(Status::Holds);
            }
            let mut page = Page::default();
            if corpus.executions.len() > 1 {
                page.line(paint(STRONG, &execution.label));
            }
            let [first, second] = [a, b].map(|event| execution.styled_name(event));
            page.line(match precedence {
                Precedence::Before => format!("{first} happens {} {second}:", paint(STRONG, "before")),
                Precedence::After => format!("{first} happens {} {second}:", paint(STRONG, "after")),
                Precedence::Concurrent => {
                    format!("{first} and {second} are {}:", paint(STRONG, "concurrent"))
                }
                Precedence::Same => format!("{first} and {second} are the {} event:", paint(STRONG, "same")),
            });
            match precedence {
                Precedence::Concurrent => {
                    page.table([ignorance(execution, a, b), ignorance(execution, b, a)])
                }
                _ => page.table(execution.chain_rows(from, to)),
            }
            console.page(&page);
            Ok(Status::Holds)
        })
    }
}

/// A row that says how little `event` knows of the process of `other`.
fn ignorance(execution: &Execution, event: EventId, other: EventId) -> Vec<String> {
    let name = plain(execution.name(other.process));
    let knows = match execution.order.known(event, other.process) {
        0 => format!("knows nothing of {name}"),
        rank => format!("knows {name} only up to {}", execution.styled_name(other.process.at(rank))),
    };
    [execution.cells(event), vec![knows]].concat()
}
