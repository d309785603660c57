use crate::cli::console::Console;
use crate::cli::each::each_execution;
use crate::cli::flags::Logs;
use crate::query::{Status, TwoEvents, disagreement};
use crate::render::json::{Heading, SlowJson};
use crate::render::text::slow as show;

/// Why did it take so long from one event to another? Shows the critical path, by the time field
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  cutline slow client:1 client:2 run.jsonl
  cutline slow 'client:/request/' 'client:/reply/' --time-unit ns logs/")]
pub struct Slow {
    /// The earlier event: a:7, or a:/regex/ for the first that matches, or a:/regex/last
    a: String,
    /// The later event
    b: String,
    /// Give a row each to at most this many of the slowest hops
    #[arg(long, value_name = "N", default_value_t = 20)]
    show: usize,
    #[command(flatten)]
    logs: Logs,
}

impl Slow {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let corpus = self.logs.load(console)?;
        Ok(each_execution(&corpus, console, |console, execution| {
            let hops = TwoEvents::find(execution, &self.a, &self.b)?.critical_path(execution)?;
            console.warn(disagreement(execution, &hops));
            match console.json {
                true => {
                    console.json_line(&Heading::new(&execution.label).with(SlowJson::new(execution, &hops)))
                }
                false => console.page(&show::text(execution, &hops, self.show)),
            }
            Ok(Status::Holds)
        }))
    }
}
