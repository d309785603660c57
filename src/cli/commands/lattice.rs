use std::ops::ControlFlow;
use std::path::PathBuf;

use serde_json::json;

use crate::budget::Halt;
use crate::cli::answering::{Asking, Wishes};
use crate::cli::console::Console;
use crate::cli::outputs::Content;
use crate::detect::{Detector, Ending, Inevitability};
use crate::execution::Execution;
use crate::lattice::{self, Region};
use crate::order::{Cut, ProcessId};
use crate::predicate::{Binder, Expr, Grammar, Predicate, Sense, TermId};
use crate::problem::Problem;
use crate::query::{Case, Question, Status};
use crate::render::json;
use crate::render::picture::hasse::{self, Hasse};
use crate::render::text::page::plain;
use crate::stopped::Stopped;
use crate::value::Value;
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
            self.asking.logs.spare(&[self.output.as_deref()], Content::View)?;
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
        let ((corpus, _), settings) =
            (self.asking.logs.load_one(console)?, self.asking.budget.settings(console, None));
        let inquiry = self.asking.keys.inquire(corpus, &settings, filter.as_slice(), console)?;
        let bind = |binder: &mut Binder, _: &_| {
            binder.want_all();
            filter.map(|filter| binder.condition(&filter.root, Sense::True)).transpose()
        };
        let drawing = inquiry.cases(0, bind).and_then(|cases| match cases.combinations[..] {
            [keys] => cases.account.charge(|allowance| {
                hasse(cases.execution, &cases.case(keys, allowance)?, cases.bound.as_ref())
            }),
            _ => Err(Problem::new("a drawing is for one key; pick it with --only").into()),
        });
        let text = match drawing {
            Ok(drawing) if self.dot => drawing.dot(),
            Ok(drawing) => drawing.svg(),
            Err(Stopped::Spent(resource)) => return Ok(console.unfinished(Halt::Spent(resource), None)?),
            Err(Stopped::Error(problem)) => return Err(problem.into()),
        };
        console.write_to(self.output.as_deref(), |out| out.write_all(text.as_bytes())).map(|()| Status::Holds)
    }

    fn list(&self, filter: Option<&Predicate>, console: &mut Console) -> anyhow::Result<Status> {
        let Asking { logs, keys, budget, .. } = &self.asking;
        let settings = budget.settings(console, None);
        let bind = |binder: &mut Binder, _: &_| {
            binder.want_all();
            filter.map_or(Ok(Expr::Const(Value::Bool(true))), |filter| {
                binder.condition(&filter.root, Sense::True)
            })
        };
        keys.each_case(logs, &settings, filter.as_slice(), console, bind, |console, case, expr, heading| {
            let execution = case.execution;
            let names: Vec<_> =
                execution.order.processes().map(|process| plain(execution.name(process))).collect();
            let print = |cut: &Cut| {
                if console.json {
                    console
                        .line(json::merged(heading.json.clone(), json!({"cut": json::cut(execution, cut)})));
                } else {
                    let state = |process: ProcessId| {
                        format!("{}:{}", names[process], execution.entry(process.at(cut[process])).counter)
                    };
                    console.text_line(&execution.order.processes().map(state).collect::<Vec<_>>().join(" "));
                }
                Ok(console.flow())
            };
            let listed =
                lattice::each_cut_where(&case.clocks()?.order, &case.condition(expr)?, &case.budget, print);
            Ok(listed.map_or_else(|halt| console.unfinished(halt, None), |_| Ok(Status::Holds))?)
        })
    }
}

fn hasse<'a>(
    execution: &'a Execution,
    case: &Case,
    filter: Option<&Expr<TermId>>,
) -> Result<Hasse<'a>, Stopped> {
    let (order, mut cuts) = (&case.clocks()?.order, Vec::new());
    let keep = |cut: &Cut| {
        cuts.push(cut.clone());
        Ok(if cuts.len() > hasse::MOST_CUTS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    };
    if lattice::each_cut(order, &Region::whole(order), &case.budget, keep)?.is_break() {
        let message =
            format!("this lattice has more than {} cuts, too many to draw", grouped(hasse::MOST_CUTS));
        return Err(Problem::new(message)
            .help("`cutline lattice` counts them, and `cutline report` steps through them")
            .into());
    }
    let (mut holds, mut path) = (vec![false; cuts.len()], Vec::new());
    if let Some(expr) = filter {
        let formula = case.condition(expr)?;
        holds = cuts.iter().map(|cut| formula.holds_at(cut)).collect::<Result<_, _>>()?;
        if let Inevitability::Avoidable(schedule) =
            Detector::new(order, &case.budget, None).definitely(&formula, Ending::FullCut)?
        {
            case.recheck_avoidance(expr, &schedule.events(order), &[])?;
            let mut cut = order.bottom();
            path.push(cut.clone());
            for event in schedule.events(order) {
                cut[event.process] = event.rank;
                path.push(cut.clone());
            }
        }
    }
    Ok(Hasse { execution, cuts, holds, path })
}
