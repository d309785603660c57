//! Which logs to read, and how.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::cli::answering;
use crate::cli::console::Console;
use crate::cli::outputs::{Content, Inputs};
use crate::execution::{Execution, Initial};
use crate::input::{Corpus, Format, Mapping, Options, Unreadable};
use crate::problem::Problem;
use crate::query::Status;
use crate::value::{Nanoseconds, TimeUnit};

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
    /// Answer for the Nth execution only, but judge typos and ranges over them all
    #[arg(long, value_name = "N")]
    only_run: Option<usize>,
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
        options.only_run = self.only_run;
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
pub fn load(paths: &[PathBuf], options: &Options, console: &mut Console) -> Result<&'static Corpus, Problem> {
    let corpus = load_leniently(paths, options, console);
    let mut problems = corpus
        .executions
        .iter()
        .filter_map(|execution| execution.as_ref().err())
        .map(|unreadable| &unreadable.problem);
    let last = corpus
        .readable()
        .is_empty()
        .then(|| problems.next_back().cloned().unwrap_or_else(|| Problem::new("there are no logs")));
    problems.for_each(|problem| console.error(problem));
    last.map_or(Ok(corpus), Err)
}

/// As [`load`], but leaves unreadable executions to the caller.
pub fn load_leniently(paths: &[PathBuf], options: &Options, console: &mut Console) -> &'static Corpus {
    let corpus =
        Box::leak(Box::new(console.busy("Reading", || Corpus::load(paths, options, &console.progress))));
    console.warn(corpus.warnings.drain(..));
    corpus
}

impl Logs {
    pub fn options(&self) -> Options {
        self.input.over(Options::default())
    }

    /// Fails if writing `outputs` would lose a log.
    pub fn spare(&self, outputs: &[Option<&Path>], content: Content) -> Result<(), Problem> {
        Inputs { logs: &self.paths, options: &self.options(), others: &[] }.spare(outputs, content)
    }

    pub fn load(&self, console: &mut Console) -> Result<&'static Corpus, Problem> {
        load(&self.paths, &self.options(), console)
    }

    /// For commands that are about one execution.
    pub fn load_one(&self, console: &mut Console) -> Result<(&'static Corpus, &'static Execution), Problem> {
        let corpus = self.load(console)?;
        match &corpus.executions[..] {
            [Ok(execution)] => Ok((corpus, execution)),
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
        mut each: impl FnMut(&mut Console, &Corpus, &Execution) -> Result<Status, Problem>,
    ) -> anyhow::Result<Status> {
        let (corpus, mut status) = (self.load(console)?, Status::Holds);
        for (index, execution) in corpus.executions.iter().enumerate() {
            if index > 0 && !console.json {
                console.line("");
            }
            status = status
                .max(settle(console, execution, &mut |console, execution| each(console, corpus, execution)));
        }
        Ok(status)
    }
}

/// Runs `work` on an execution, and reports a failure without letting it stop the other executions.
pub(super) fn settle(
    console: &mut Console,
    execution: &'static Result<Execution, Unreadable>,
    work: &mut dyn FnMut(&mut Console, &'static Execution) -> Result<Status, Problem>,
) -> Status {
    match execution {
        Ok(execution) => work(console, execution).unwrap_or_else(|problem| {
            console.error(&problem);
            Status::Error
        }),
        Err(unreadable) => answering::report_unreadable(console, unreadable),
    }
}
