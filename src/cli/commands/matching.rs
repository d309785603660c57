use std::ops::ControlFlow;

use serde_json::json;

use crate::cli::answering::{Asking, Wishes};
use crate::cli::console::Console;
use crate::cli::flags::{IntervalFlags, PictureFlags};
use crate::predicate::{self, Binder, Text};
use crate::problem::Problem;
use crate::query::{self, Matching, Question, Selector, Status};
use crate::render::json;
use crate::render::text::intervals;
use crate::render::text::page::{NAME, paint, plain};
use crate::words::counted;

/// Find one interval for each name, so that given pairs stand in given relations
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  cutline match -i X=a.up -i Y=b.up -r 'X IB,IC Y' run.jsonl
  cutline match -i X=_.cs -i Y=_.cs -r 'X possibly,definitely Y' --all run.jsonl")]
pub struct Match {
    /// A name, and a local predicate for its intervals. Different names are on different processes
    #[arg(short, long = "interval", value_name = "NAME=LOCAL", required = true)]
    intervals: Vec<String>,
    /// Two names and the relations allowed between them; definitely, possibly and never name sets
    #[arg(short, long = "relation", value_name = "'X RELATIONS Y'")]
    relations: Vec<String>,
    /// List every match
    #[arg(long, conflicts_with = "html")]
    all: bool,
    #[command(flatten)]
    semantics: IntervalFlags,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    pictures: PictureFlags,
}

impl Match {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let named =
            |argument: &String| match argument
                .split_once('=')
                .filter(|(name, _)| predicate::is_identifier(name.trim()))
            {
                Some((name, local)) => Ok((name.trim().to_owned(), self.asking.keys.selector("-i", local)?)),
                None => Err(Problem::new(format!("expected -i NAME=LOCAL, and got `{argument}`"))
                    .help("as in -i X=a.up")),
            };
        let requirements: Vec<_> = self.relations.iter().map(|text| Text::argument("-r", text)).collect();
        let matching = Matching::new(
            self.intervals.iter().map(named).collect::<Result<_, _>>()?,
            &requirements,
            self.semantics.semantics()?,
        )?;
        match self.all {
            true => self.list(&matching, console),
            false => self.asking.ask(
                &Question::Match(matching),
                &Wishes { pictures: self.pictures.clone(), ..Wishes::default() },
                console,
            ),
        }
    }

    fn list(&self, matching: &Matching, console: &mut Console) -> anyhow::Result<Status> {
        let Asking { logs, keys, budget, .. } = &self.asking;
        let settings = budget.settings(console, None);
        let predicates: Vec<_> = matching.selectors.iter().filter_map(Selector::predicate).collect();
        let bind =
            |binder: &mut Binder, execution: &_| Selector::bind_all(&matching.selectors, binder, execution);
        keys.each_case(logs, &settings, &predicates, console, bind, |console, case, selections, heading| {
            let (execution, budget) = (case.execution, &case.budget);
            let first = matching.each(case, selections, budget, ControlFlow::Break)?;
            let listed = if console.json {
                let start = json::merged(heading.json.clone(), json!({"verdict": first.is_some()}));
                let start = first
                    .iter()
                    .map(|found| intervals::match_json(execution, matching, found))
                    .fold(start, json::merged);
                console.json_list(&start, "matches", |item| {
                    matching
                        .each(case, selections, budget, |found| {
                            item(intervals::match_json(execution, matching, &found))
                        })
                        .map(drop)
                })
            } else {
                let mut count = 0;
                let print = |found: query::Match| {
                    let named = matching.names.iter().zip(&found.intervals).map(|(name, &interval)| {
                        format!("{}={}", plain(name), paint(NAME, intervals::name(execution, interval)))
                    });
                    let relations = found.pairs.iter().map(|pair| pair.relation.to_string());
                    console.text_line(&named.chain(relations).collect::<Vec<_>>().join("  "));
                    count += 1;
                    console.flow()
                };
                matching.each(case, selections, budget, print).map(|_| console.line(counted(count, "match")))
            };
            // The verdict stands even if the list is cut short.
            listed.or_else(|halt| console.unfinished(halt, None).map(drop))?;
            Ok(Status::of(first.is_some()))
        })
    }
}
