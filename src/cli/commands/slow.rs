use crate::cli::console::Console;
use crate::cli::flags::Logs;
use crate::diagnose::slow::critical_path;
use crate::execution::Times;
use crate::input;
use crate::order::Precedence;
use crate::problem::Problem;
use crate::query::Status;
use crate::render::text::slow as show;
use crate::value::Nanoseconds;
use crate::words::counted;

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
        self.logs.for_each(console, |console, _, execution| {
            let (start, end) = (execution.find_event(&self.a)?, execution.find_event(&self.b)?);
            if execution.order.precedence(start, end) != Precedence::Before {
                let message = format!(
                    "{} does not happen before {}, so no path leads there",
                    execution.event_name(start),
                    execution.event_name(end)
                );
                return Err(Problem::new(message).help("`cutline order` shows how they stand"));
            }
            let times = Times::read(execution).map_err(|fault| input::explain_in(fault, execution))?;
            if let Some(event) = [start, end].into_iter().find(|&event| times.of(event).is_none()) {
                return Err(Problem::new(format!("{} has no time", execution.event_name(event))));
            }
            let hops = critical_path(&execution.order, &times, start, end);
            let backwards = hops.iter().filter(|hop| hop.time.0 < 0);
            console.warn(backwards.clone().min_by_key(|hop| hop.time).map(|hop| {
                let (cause, effect, gap) =
                    (execution.event_name(hop.from), execution.event_name(hop.to), Nanoseconds(-hop.time.0));
                Problem::new(format!(
                    "the clocks disagree: {effect} comes after {cause}, but its time is {gap} earlier"
                ))
                .help(format!(
                    "the path has {} like this, and times between processes may be off by as much",
                    counted(backwards.count(), "hop")
                ))
            }));
            match console.json {
                true => console.line(show::json(execution, &hops)),
                false => console.page(&show::text(execution, &hops, self.show)),
            }
            Ok(Status::Holds)
        })
    }
}
