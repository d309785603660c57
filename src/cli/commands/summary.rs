use crate::cli::console::Console;
use crate::cli::flags::Logs;
use crate::query::{self, Status};
use crate::render::json;
use crate::render::text::summary;

/// Show what is in a log: processes, variables and the most frequent events
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  cutline summary logs/
  cutline summary --field process=node --field clock=pkt.vc trace.ndjson")]
pub struct Summary {
    #[command(flatten)]
    logs: Logs,
}

impl Summary {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        self.logs.for_each(console, |console, _, execution| {
            let found = query::Summary::of(execution);
            match console.json {
                true => console.line(json::merged(
                    json::heading(&execution.label, &[], &[]),
                    summary::json(execution, &found),
                )),
                false => console.page(&summary::text(execution, &found)),
            }
            Ok(Status::Holds)
        })
    }
}
