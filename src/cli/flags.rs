//! The groups of flags that commands share, and what they resolve to.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::console::Console;
use crate::budget::Limits;
use crate::detect::Method;
use crate::input::{Format, Mapping, Options, Run, Unreadable};
use crate::interval::{Interpretation, TimeModel};
use crate::predicate::{Binder, Grammar, KeySource, Pick, Predicate, Text, Vocabulary};
use crate::problem::Problem;
use crate::query::{Case, Inquiry, Selector, Semantics, Settings, Status};
use crate::render::html::Report;
use crate::render::{diagram, json};
use crate::trace::{Initial, Nanoseconds, TimeUnit, Trace};

#[derive(Debug, Args)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    /// The logs' format, if it should not be recognised from their content
    #[arg(long, hide_possible_values = true, long_help = FORMAT_HELP)]
    format: Option<Format>,
    /// The JavaScript regex for one record, as in ShiViz, with groups host, clock and event
    #[arg(long, allow_hyphen_values = true)]
    regex: Option<String>,
    /// The JavaScript regex for a line between executions; its group trace is the label
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    delimiter: Option<String>,
    /// The field that holds the process, clock, event, time, send or recv, as in clock=pkt.vc
    #[arg(long, value_name = "ROLE=FIELD")]
    field: Vec<Mapping>,
    /// Treat every LOG as an execution of its own
    #[arg(long)]
    each: bool,
    /// Pick one of a log's executions, by label or by number from 1
    #[arg(long, value_name = "WHICH")]
    execution: Option<String>,
    /// Give a variable a starting value, where the log gives none
    #[arg(long, value_name = "NAME=VALUE")]
    init: Vec<Initial>,
    /// Make warnings about the log errors
    #[arg(long)]
    strict: bool,
    /// Fill in clocks that lack what their causes knew
    #[arg(long)]
    repair: bool,
    /// Also order events whose times are further apart than this, as in 5ms
    #[arg(long, value_name = "DURATION")]
    skew: Option<Nanoseconds>,
    /// The unit of times that are numbers
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<TimeUnit>,
}

const FORMAT_HELP: &str = "The logs' format, if it should not be recognised from their content: json, shiviz, \
                           clock-first, message-first, one-line, csv, p or pgo";

impl InputFlags {
    /// These flags, on top of a spec's.
    pub fn over(&self, mut options: Options) -> Options {
        options.format = self.format.or(options.format);
        options.regex = self.regex.clone().or(options.regex);
        options.delimiter = self.delimiter.clone().or(options.delimiter);
        options.execution = self.execution.clone().or(options.execution);
        options.fields.0.extend(self.field.iter().cloned());
        options.initials.extend(self.init.iter().cloned());
        options.each |= self.each;
        options.strict |= self.strict;
        options.rules.repair |= self.repair;
        options.rules.skew = self.skew.or(options.rules.skew);
        options.rules.time_unit = self.time_unit.or(options.rules.time_unit);
        options
    }
}

#[derive(Debug, Args)]
pub struct Logs {
    /// Files, folders, or - for standard input. Together they are one execution
    #[arg(value_name = "LOG", required = true, help_heading = None)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub input: InputFlags,
}

/// Loads logs and reports what is wrong with them. Fails only if no execution is readable.
///
/// The result is never freed: it lives until the process ends, and freeing a large one takes a while.
pub fn load(paths: &[PathBuf], options: &Options, console: &mut Console) -> Result<&'static Run, Problem> {
    let run = load_leniently(paths, options, console);
    let mut problems = run
        .executions
        .iter()
        .filter_map(|execution| execution.as_ref().err())
        .map(|unreadable| &unreadable.problem);
    let last = run
        .traces()
        .is_empty()
        .then(|| problems.next_back().cloned().unwrap_or_else(|| Problem::new("there are no logs")));
    problems.for_each(|problem| console.error(problem));
    last.map_or(Ok(run), Err)
}

/// As [`load`], but leaves unreadable executions to the caller.
pub fn load_leniently(paths: &[PathBuf], options: &Options, console: &mut Console) -> &'static Run {
    let run = Box::leak(Box::new(console.busy("Reading", || Run::load(paths, options, &console.progress))));
    console.warn(run.warnings.drain(..));
    run
}

impl Logs {
    pub fn options(&self) -> Options {
        self.input.over(Options::default())
    }

    pub fn load(&self, console: &mut Console) -> Result<&'static Run, Problem> {
        load(&self.paths, &self.options(), console)
    }

    /// For commands that are about one execution.
    pub fn load_one(&self, console: &mut Console) -> Result<(&'static Run, &'static Trace), Problem> {
        let run = self.load(console)?;
        match &run.executions[..] {
            [Ok(trace)] => Ok((run, trace)),
            all => Err(Problem::new(format!(
                "this command takes one execution, and the logs hold {}",
                all.len()
            ))
            .help("pick one with --execution N")),
        }
    }

    /// Runs `each` on every readable execution in turn.
    pub fn for_each(
        &self,
        console: &mut Console,
        mut each: impl FnMut(&mut Console, &Run, &Trace) -> Result<Status, Problem>,
    ) -> anyhow::Result<Status> {
        let (run, mut status) = (self.load(console)?, Status::Holds);
        for (index, execution) in run.executions.iter().enumerate() {
            if index > 0 && !console.json {
                console.line("");
            }
            status = status.max(settle(console, execution, &mut |console, trace| each(console, run, trace)));
        }
        Ok(status)
    }
}

/// Runs `work` on an execution, and reports a failure without letting it stop the other executions.
fn settle(
    console: &mut Console,
    execution: &'static Result<Trace, Unreadable>,
    work: &mut dyn FnMut(&mut Console, &'static Trace) -> Result<Status, Problem>,
) -> Status {
    match execution {
        Ok(trace) => work(console, trace).unwrap_or_else(|problem| {
            console.error(&problem);
            Status::Error
        }),
        Err(unreadable) => super::answering::report_unreadable(console, unreadable),
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Budget")]
pub struct BudgetFlags {
    /// Answer "undecided" after this long on one execution: 30s, 5m, or none
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = parse_timeout)]
    timeout: Duration,
    /// Answer "undecided" if a search needs more than this, beside the log: 500M, 4G
    #[arg(long, value_name = "SIZE", default_value = "2G", value_parser = parse_size)]
    max_memory: usize,
}

impl BudgetFlags {
    pub fn settings(&self, console: &Console, method: Option<Method>) -> Settings {
        Settings {
            limits: Limits { time: self.timeout, memory: self.max_memory },
            progress: console.progress.clone(),
            method,
            relations: None,
        }
    }
}

fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    if text == "none" {
        return Ok(Duration::MAX);
    }
    let time: Nanoseconds = format!("{text}s")
        .parse()
        .ok()
        .filter(|_| text.ends_with(|last: char| last.is_ascii_digit()))
        .map_or_else(|| text.parse(), Ok)?;
    Ok(u64::try_from(time.0).map_or(Duration::MAX, Duration::from_nanos))
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    const EXPECTED: &str = "expected a number of bytes, perhaps with K, M, G or T, as in 500M";
    let text = text.to_uppercase();
    let (number, unit) =
        text.split_at(text.find(|next: char| !next.is_ascii_digit() && next != '.').unwrap_or(text.len()));
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|&prefix| prefix == unit.trim().trim_end_matches('B').trim_end_matches('I'));
    let (number, power) = number.parse::<f64>().ok().zip(power).ok_or(EXPECTED)?;
    Ok((number * 1024_f64.powi(power as i32)) as usize)
}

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
    pub trace: &'static Trace,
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

    fn sources(&self) -> Result<Vec<KeySource>, Problem> {
        self.sources.iter().map(|argument| KeySource::from_argument(argument)).collect()
    }

    pub fn vocabulary(&self) -> Result<Vocabulary, Problem> {
        let keys = KeySource::names(&self.sources()?)?;
        match self.only.iter().find(|pick| !keys.contains(&pick.name)) {
            Some(pick) => Err(Problem::new(format!("--only names `{}`, which no --for gives", pick.name))),
            None => Ok(Vocabulary { keys, ..Vocabulary::default() }),
        }
    }

    pub fn parse(&self, text: &str, grammar: Grammar) -> Result<Predicate, Problem> {
        Predicate::parse(&Text::argument("predicate", text), grammar, &self.vocabulary()?)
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
        predicates: &[&Predicate],
        console: &mut Console,
        bind: impl Fn(&mut Binder, &Trace) -> Result<Bound, Problem>,
        mut each: impl FnMut(&mut Console, &Case<'_>, &Bound, &Heading) -> Result<Status, Problem>,
    ) -> anyhow::Result<Status> {
        let run = logs.load(console)?;
        let (inquiry, mut status) = (self.inquire(run, predicates, console)?, Status::Holds);
        for (index, execution) in run.executions.iter().enumerate() {
            let mut ask = |console: &mut Console, trace: &'static Trace| {
                let (cases, mut status) = (inquiry.cases(index, &bind)?, Status::Holds);
                for keys in &cases.combinations {
                    let label = if run.executions.len() > 1 { trace.label.as_str() } else { "" };
                    console.heading(format!("{label} {}", inquiry.describe(keys)).trim());
                    let heading = Heading {
                        trace,
                        json: json::heading(&trace.label, &inquiry.key_names, keys),
                        keys: inquiry.describe(keys),
                    };
                    status = status.max(each(console, &cases.case(keys)?, &cases.bound, &heading)?);
                }
                Ok(status)
            };
            status = status.max(settle(console, execution, &mut ask));
        }
        Ok(status)
    }

    /// Finds the keys, and checks the predicates for typos.
    pub fn inquire<'a>(
        &'a self,
        run: &'a Run,
        predicates: &[&Predicate],
        console: &mut Console,
    ) -> Result<Inquiry<'a>, Problem> {
        let inquiry = Inquiry::new(run, &self.sources()?, &self.only)?;
        for predicate in predicates {
            let remarks = inquiry.lint(predicate)?;
            console.warn(
                remarks
                    .warnings
                    .into_iter()
                    .chain(remarks.unmatched.into_iter().filter(|_| !self.allows_unmatched)),
            );
        }
        console.warn(inquiry.keyless());
        Ok(inquiry)
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Intervals")]
pub struct IntervalFlags {
    /// The model of time
    #[arg(long, value_name = "MODEL", default_value = "discrete")]
    time: TimeModel,
    /// Which relations count as a definite overlap, in discrete time
    #[arg(long, value_name = "N", default_value = "2")]
    interpretation: Interpretation,
    /// Leave out intervals that hold from the start, or to the end
    #[arg(long)]
    closed: bool,
}

impl IntervalFlags {
    pub fn semantics(&self) -> Result<Semantics, Problem> {
        Ok(Semantics {
            time: self.time,
            interpretation: self.interpretation.in_time(self.time)?,
            closed: self.closed,
        })
    }
}

#[derive(Debug, Args)]
pub struct RelationFlags {
    /// If it is true, also give the relations between the intervals that witness it
    #[arg(long)]
    relations: bool,
    /// The model of time for --relations
    #[arg(long, value_name = "MODEL", default_value = "discrete", requires = "relations")]
    time: TimeModel,
}

impl RelationFlags {
    pub fn wanted(&self) -> Option<TimeModel> {
        self.relations.then_some(self.time)
    }
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Output")]
pub struct PictureFlags {
    /// When to draw the events around the evidence
    #[arg(long, value_name = "WHEN", default_value = "auto", hide_possible_values = true, long_help = DIAGRAM_HELP)]
    pub diagram: diagram::When,
    /// Write a page that opens on the evidence, and works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

const DIAGRAM_HELP: &str =
    "When to draw the events around the evidence: auto (if they are few), always or never";

impl PictureFlags {
    pub fn report(&self) -> Option<Report<'static>> {
        self.html.as_ref().map(|_| Report::default())
    }

    pub fn save(&self, report: Option<Report>, console: &mut Console) -> anyhow::Result<()> {
        report.map_or(Ok(()), |report| console.write_to(self.html.as_deref(), |out| report.write(out)))
    }
}
