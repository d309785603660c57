use serde_json::{Value as Json, json};

use crate::cli::console::Console;
use crate::cli::flags::{KeyFlags, Logs};
use crate::predicate::Binder;
use crate::query::{Semantics, Settings, Status};
use crate::render::json;
use crate::render::text::intervals;
use crate::render::text::page::{Page, STRONG, paint};
use crate::words::counted;

/// List the maximal intervals in which a local predicate holds
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  cutline intervals '_.cs' run.jsonl
  cutline intervals 'a.between(/lock/, /unlock/)' run.log")]
pub struct Intervals {
    /// A predicate on one process; `_` stands for each in turn
    #[arg(allow_hyphen_values = true)]
    local: String,
    /// Leave out intervals that hold from the start, or to the end
    #[arg(long)]
    closed: bool,
    #[command(flatten)]
    logs: Logs,
    #[command(flatten)]
    keys: KeyFlags,
}

impl Intervals {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let selector = self.keys.selector("predicate", &self.local)?;
        let semantics = Semantics { closed: self.closed, ..Semantics::default() };
        let bind = |binder: &mut Binder, execution: &_| selector.bind(binder, execution);
        self.keys.each_case(
            &self.logs,
            &Settings::unlimited(),
            selector.predicate().as_slice(),
            console,
            bind,
            |console, case, selection, heading| {
                let family = case.family(selection, semantics)?;
                if console.json {
                    let all: Json = family
                        .intervals()
                        .map(|interval| intervals::detailed_json(case.execution, interval))
                        .collect();
                    console.line(json::merged(heading.json.clone(), json!({"intervals": all})));
                } else {
                    let mut page = Page::default();
                    page.line(paint(STRONG, counted(family.count(), "interval")));
                    page.table(family.intervals().map(|interval| intervals::cells(case.execution, interval)));
                    console.page(&page);
                }
                Ok(Status::Holds)
            },
        )
    }
}
