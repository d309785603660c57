use crate::cli::console::Console;
use crate::cli::flags::Logs;
use crate::query::{self, Status};
use crate::render::{json, summary};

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
        self.logs.for_each(console, |console, _, trace| {
            let found = query::Summary::of(trace);
            match console.json {
                true => console
                    .line(json::merged(json::heading(&trace.label, &[], &[]), summary::json(trace, &found))),
                false => console.page(&summary::text(trace, &found)),
            }
            Ok(Status::Holds)
        })
    }
}
