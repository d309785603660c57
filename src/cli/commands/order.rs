use serde_json::json;

use crate::cli::console::Console;
use crate::cli::flags::Logs;
use crate::execution::Trace;
use crate::order::{EventId, Precedence};
use crate::query::Status;
use crate::render::json;
use crate::render::page::{Page, STRONG, paint, plain};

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
        self.logs.for_each(console, |console, run, trace| {
            let (a, b) = (trace.find_event(&self.a)?, trace.find_event(&self.b)?);
            let precedence = trace.order.precedence(a, b);
            let [from, to] = if precedence == Precedence::After { [b, a] } else { [a, b] };
            if console.json {
                let chain = (precedence != Precedence::Concurrent).then(|| trace.order.chain(from, to));
                let chain = json::messages(trace, &chain.unwrap_or_default());
                console.line(json!({"execution": trace.label, "order": precedence, "chain": chain}));
                return Ok(Status::Holds);
            }
            let mut page = Page::default();
            if run.executions.len() > 1 {
                page.line(paint(STRONG, &trace.label));
            }
            let [first, second] = [a, b].map(|event| trace.styled_name(event));
            page.line(match precedence {
                Precedence::Before => format!("{first} happens {} {second}:", paint(STRONG, "before")),
                Precedence::After => format!("{first} happens {} {second}:", paint(STRONG, "after")),
                Precedence::Concurrent => {
                    format!("{first} and {second} are {}:", paint(STRONG, "concurrent"))
                }
                Precedence::Same => format!("{first} and {second} are the {} event:", paint(STRONG, "same")),
            });
            match precedence {
                Precedence::Concurrent => page.table([ignorance(trace, a, b), ignorance(trace, b, a)]),
                _ => page.table(trace.chain_rows(from, to)),
            }
            console.page(&page);
            Ok(Status::Holds)
        })
    }
}

/// A row that says how little `event` knows of the process of `other`.
fn ignorance(trace: &Trace, event: EventId, other: EventId) -> Vec<String> {
    let name = plain(trace.name(other.process));
    let knows = match trace.order.known(event, other.process) {
        0 => format!("knows nothing of {name}"),
        rank => format!("knows {name} only up to {}", trace.styled_name(other.process.at(rank))),
    };
    [trace.cells(event), vec![knows]].concat()
}
