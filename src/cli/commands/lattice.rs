use std::ops::ControlFlow;

use serde_json::json;

use crate::budget::{Allowance, Halt};
use crate::cli::answering::{Asking, Wishes};
use crate::cli::console::Console;
use crate::lattice;
use crate::predicate::{Expr, Grammar, Predicate, Sense};
use crate::problem::Problem;
use crate::query::{Question, Status};
use crate::render::json;
use crate::render::page::plain;
use crate::trace::{Cut, Value};

/// Count the consistent cuts exactly, or list them
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  cutline lattice run.jsonl
  cutline lattice --where 'a.cs && b.cs' --list run.jsonl")]
pub struct Lattice {
    /// Only the cuts where this holds
    #[arg(long = "where", value_name = "PREDICATE", allow_hyphen_values = true)]
    filter: Option<String>,
    /// Print each cut, as it is found
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    asking: Asking,
}

impl Lattice {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let filter =
            self.filter.as_ref().map(|text| self.asking.keys.parse(text, Grammar::Predicate)).transpose()?;
        if self.list {
            self.list(filter.as_ref(), console)
        } else {
            self.asking.ask(&Question::Count(filter), &Wishes::default(), console)
        }
    }

    fn list(&self, filter: Option<&Predicate>, console: &mut Console) -> anyhow::Result<Status> {
        let Asking { logs, keys, budget, .. } = &self.asking;
        let settings = budget.settings(console, None);
        let bind = |binder: &mut crate::predicate::Binder| {
            filter.map_or(Ok(Expr::Const(Value::Bool(true))), |filter| {
                binder.condition(&filter.root, Sense::True)
            })
        };
        keys.each_case(logs, filter.as_slice(), console, bind, |console, case, expr, heading| {
            let (trace, allowance) = (case.trace, Allowance::start(settings.limits, &settings.progress));
            let names: Vec<_> = trace.order.processes().map(|process| plain(trace.name(process))).collect();
            let print = |cut: &Cut| {
                if console.json {
                    console.line(json::merged(heading.clone(), json!({"cut": json::cut(trace, cut)})));
                } else {
                    let state = |process: crate::trace::ProcessId| {
                        format!("{}:{}", names[process], trace.entry(process.at(cut[process])).counter)
                    };
                    console.text_line(&trace.order.processes().map(state).collect::<Vec<_>>().join(" "));
                }
                Ok(if console.is_closed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            };
            match lattice::each_cut_where(&trace.order, &case.condition(expr)?, &allowance.budget(), print) {
                Err(halt @ Halt::Spent(_)) => {
                    console.warn([Problem::from(halt).noting("the list is incomplete")]);
                    Ok(Status::Undecided)
                }
                listed => Ok(listed.map(|_| Status::Holds)?),
            }
        })
    }
}
