use std::ops::ControlFlow;
use std::path::PathBuf;

use serde_json::json;

use crate::budget::Allowance;
use crate::cli::answering::{Asking, Wishes};
use crate::cli::console::Console;
use crate::detect::{Detector, Ending, Inevitability};
use crate::lattice::{self, Region};
use crate::predicate::{Expr, Grammar, Predicate, Sense};
use crate::problem::Problem;
use crate::query::{Question, Status};
use crate::render::hasse::{self, Hasse};
use crate::render::json;
use crate::render::page::plain;
use crate::trace::{Cut, Value};
use crate::words::grouped;

/// Count the consistent cuts exactly, or list them
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  cutline lattice run.jsonl
  cutline lattice --where 'a.cs && b.cs' --list run.jsonl
  cutline lattice --where 'a.x == b.y' --svg -o lattice.svg run.jsonl")]
pub struct Lattice {
    /// Only the cuts where this holds
    #[arg(long = "where", value_name = "PREDICATE", allow_hyphen_values = true)]
    filter: Option<String>,
    /// Print each cut, as it is found
    #[arg(long)]
    list: bool,
    /// Draw a small lattice in DOT, with the cuts where the predicate holds and a path that avoids them
    #[arg(long, conflicts_with_all = ["list", "svg"])]
    dot: bool,
    /// The same drawing, as SVG
    #[arg(long, conflicts_with = "list")]
    svg: bool,
    /// Write the drawing to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    asking: Asking,
}

impl Lattice {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let filter =
            self.filter.as_ref().map(|text| self.asking.keys.parse(text, Grammar::Predicate)).transpose()?;
        if self.dot || self.svg {
            return self.draw(filter.as_ref(), console);
        }
        anyhow::ensure!(self.output.is_none(), "--output goes with --dot or --svg");
        if self.list {
            self.list(filter.as_ref(), console)
        } else {
            self.asking.ask(&Question::Count(filter), &Wishes::default(), console)
        }
    }

    fn draw(&self, filter: Option<&Predicate>, console: &mut Console) -> anyhow::Result<Status> {
        let (run, trace) = self.asking.logs.load_one(console)?;
        let inquiry = self.asking.keys.inquire(run, filter.as_slice(), console)?;
        let cases = inquiry.cases(0, |binder, _| {
            filter.map(|filter| binder.condition(&filter.root, Sense::True)).transpose()
        })?;
        anyhow::ensure!(cases.combinations.len() == 1, "a drawing is for one key; pick it with --only");
        let settings = self.asking.budget.settings(console, None);
        let (order, allowance) = (&trace.order, Allowance::start(settings.limits, &settings.progress));
        let (budget, mut cuts) = (allowance.budget(), Vec::new());
        let mut drawing = || -> Result<_, Problem> {
            let keep = |cut: &Cut| {
                cuts.push(cut.clone());
                Ok(if cuts.len() > hasse::MOST_CUTS {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                })
            };
            if lattice::each_cut(order, &Region::whole(order), &budget, keep)?.is_break() {
                return Err(Problem::new(format!(
                    "this lattice has more than {} cuts, too many to draw",
                    grouped(hasse::MOST_CUTS)
                ))
                .help("`cutline lattice` counts them, and `cutline report` steps through them"));
            }
            let (mut holds, mut path) = (vec![false; cuts.len()], Vec::new());
            if let Some(expr) = &cases.bound {
                let formula = cases.case(cases.combinations[0])?.condition(expr)?;
                holds = cuts.iter().map(|cut| formula.holds_at(cut)).collect::<Result<_, _>>()?;
                if let Inevitability::Avoidable(schedule) =
                    Detector::new(order, &budget, None).definitely(&formula, Ending::FullCut)?
                {
                    path.push(order.bottom());
                    for event in schedule.events(order) {
                        path.push(path[path.len() - 1].clone());
                        path.last_mut().into_iter().for_each(|cut| cut[event.process] = event.rank);
                    }
                }
            }
            Ok(Hasse { trace, cuts: std::mem::take(&mut cuts), holds, path })
        };
        let text = drawing().map(|drawing| if self.dot { drawing.dot() } else { drawing.svg() })?;
        console.write_to(self.output.as_deref(), |out| out.write_all(text.as_bytes())).map(|()| Status::Holds)
    }

    fn list(&self, filter: Option<&Predicate>, console: &mut Console) -> anyhow::Result<Status> {
        let Asking { logs, keys, budget, .. } = &self.asking;
        let settings = budget.settings(console, None);
        let bind = |binder: &mut crate::predicate::Binder, _: &_| {
            filter.map_or(Ok(Expr::Const(Value::Bool(true))), |filter| {
                binder.condition(&filter.root, Sense::True)
            })
        };
        keys.each_case(logs, filter.as_slice(), console, bind, |console, case, expr, heading| {
            let (trace, allowance) = (case.trace, Allowance::start(settings.limits, &settings.progress));
            let names: Vec<_> = trace.order.processes().map(|process| plain(trace.name(process))).collect();
            let print = |cut: &Cut| {
                if console.json {
                    console.line(json::merged(heading.json.clone(), json!({"cut": json::cut(trace, cut)})));
                } else {
                    let state = |process: crate::trace::ProcessId| {
                        format!("{}:{}", names[process], trace.entry(process.at(cut[process])).counter)
                    };
                    console.text_line(&trace.order.processes().map(state).collect::<Vec<_>>().join(" "));
                }
                Ok(console.flow())
            };
            let listed =
                lattice::each_cut_where(&trace.order, &case.condition(expr)?, &allowance.budget(), print);
            listed.map_or_else(|halt| console.unfinished(halt, None), |_| Ok(Status::Holds))
        })
    }
}
