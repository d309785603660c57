//! `--for` and `--only`, and asking once for each key.

use clap::Args;

use super::input::{Logs, settle};
use crate::budget::Halt;
use crate::cli::console::Console;
use crate::execution::Execution;
use crate::input::Corpus;
use crate::predicate::{Binder, Grammar, KeySource, Pick, Predicate, Text, Vocabulary};
use crate::problem::Problem;
use crate::query::{Case, Inquiry, Selector, Settings, Status};
use crate::render::json;
use crate::stopped::Stopped;

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Keys")]
pub struct KeyFlags {
    /// Ask once for each value of a variable (t=TraceID) or each capture in the events' text ('t=/lock (\w+)/')
    #[arg(long = "for", value_name = "NAME=SOURCE")]
    sources: Vec<String>,
    /// Ask only for this value of a key
    #[arg(long, value_name = "NAME=VALUE")]
    only: Vec<Pick>,
    #[arg(skip)]
    allows_unmatched: bool,
}

/// What names one execution and key in the output.
pub struct Heading {
    pub execution: &'static Execution,
    /// The start of a line of JSON.
    pub json: serde_json::Value,
    /// As in `t=42`.
    pub keys: String,
}

impl KeyFlags {
    /// No keys, and no warning for a regex that matches nothing.
    pub fn allowing_unmatched() -> Self {
        Self { allows_unmatched: true, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    fn sources(&self) -> Result<Vec<KeySource>, Problem> {
        self.sources.iter().map(|argument| KeySource::from_argument(argument)).collect()
    }

    fn vocabulary(&self) -> Result<Vocabulary, Problem> {
        let keys = KeySource::names(&self.sources()?)?;
        match self.only.iter().find(|pick| !keys.contains(&pick.name)) {
            Some(pick) => Err(Problem::new(format!("--only names `{}`, which no --for gives", pick.name))),
            None => Ok(Vocabulary { keys, ..Vocabulary::default() }),
        }
    }

    pub fn parse(&self, text: &str, grammar: Grammar) -> Result<Predicate, Problem> {
        let parsed = Predicate::parse(&Text::argument("predicate", text), grammar, &self.vocabulary()?);
        parsed.map_err(|problem| match std::path::Path::new(text).exists() {
            true => problem.help("this is a path; the predicate comes first, and then the logs"),
            false => problem,
        })
    }

    /// `name` is what errors call the text.
    pub fn selector(&self, name: &str, text: &str) -> Result<Selector, Problem> {
        Selector::parse(&Text::argument(name, text), &self.vocabulary()?)
    }

    /// Runs `each` on every execution and key in turn, for commands that stream their output. It is given what
    /// `bind` returned.
    pub fn each_case<Bound>(
        &self,
        logs: &Logs,
        settings: &Settings,
        predicates: &[&Predicate],
        console: &mut Console,
        bind: impl Fn(&mut Binder, &Execution) -> Result<Bound, Stopped>,
        mut each: impl FnMut(&mut Console, &Case<'_>, &Bound, &Heading) -> Result<Status, Stopped>,
    ) -> anyhow::Result<Status> {
        let corpus = logs.load(console)?;
        let (inquiry, mut status) = (self.inquire(corpus, settings, predicates, console)?, Status::Holds);
        for (index, execution) in corpus.executions.iter().enumerate() {
            let mut ask = |console: &mut Console, execution: &'static Execution| {
                let (mut status, mut json) = (Status::Holds, json::heading(&execution.label, &[], &[]));
                let asked = inquiry.cases(index, &bind).and_then(|cases| {
                    cases.account.charge(|allowance| {
                        for keys in &cases.combinations {
                            let label =
                                if corpus.executions.len() > 1 { execution.label.as_str() } else { "" };
                            console.heading(format!("{label} {}", inquiry.describe(keys)).trim());
                            json = json::heading(&execution.label, &inquiry.key_names, keys);
                            let heading =
                                Heading { execution, json: json.clone(), keys: inquiry.describe(keys) };
                            status = status.max(each(
                                console,
                                &cases.case(keys, allowance)?,
                                &cases.bound,
                                &heading,
                            )?);
                        }
                        Ok(())
                    })
                });
                match asked {
                    Ok(()) => Ok(status),
                    Err(Stopped::Error(problem)) => Err(problem),
                    Err(Stopped::Spent(resource)) => {
                        let line =
                            json::merged(json, serde_json::json!({"verdict": null, "exhausted": resource}));
                        console
                            .unfinished(Halt::Spent(resource), Some(line))
                            .map(|undecided| status.max(undecided))
                    }
                }
            };
            status = status.max(settle(console, execution, &mut ask));
        }
        Ok(status)
    }

    /// Finds the keys, and checks the predicates for typos.
    pub fn inquire<'a>(
        &'a self,
        corpus: &'a Corpus,
        settings: &Settings,
        predicates: &[&Predicate],
        console: &mut Console,
    ) -> Result<Inquiry<'a>, Problem> {
        let inquiry = Inquiry::new(corpus, &self.sources()?, &self.only, settings.accounts(corpus))?;
        for predicate in predicates {
            let remarks = inquiry.lint(predicate)?;
            console.warn(
                remarks
                    .warnings
                    .into_iter()
                    .chain(remarks.slips)
                    .chain(remarks.unmatched.into_iter().filter(|_| !self.allows_unmatched)),
            );
        }
        console.warn(inquiry.keyless());
        Ok(inquiry)
    }
}
