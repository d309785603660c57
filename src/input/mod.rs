//! From paths to executions. Each format has a file here.

mod advice;
mod assignments;
mod chunks;
mod clock;
mod cursor;
mod delimiter;
mod executions;
mod feed;
mod fields;
mod format;
mod govector;
mod header;
mod javascript;
mod json;
mod load;
mod native;
mod p_lang;
mod pairing;
mod part;
mod pgo;
mod shiviz;
mod source;
mod table;
mod upload;

use std::path::PathBuf;

use rayon::prelude::*;

pub use self::feed::{Delivery, feed};
pub use self::fields::{Fields, Mapping};
pub use self::format::Format;
pub use self::load::{finish, is_log, load};
pub use self::shiviz::{EXACT_GROUP, Exact};
pub use self::source::Source;
use crate::budget::Progress;
use crate::execution::{Catalog, Fault, Initial, Rules, Trace, Warning, Warnings};
use crate::problem::{Excerpt, Problem};
use crate::words::{grouped, listed};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub format: Option<Format>,
    pub regex: Option<String>,
    pub delimiter: Option<String>,
    pub fields: Fields,
    /// Every path is a log of its own.
    pub each: bool,
    pub execution: Option<String>,
    /// The one execution to answer for, from 1. The others are read only to judge typos.
    pub only_run: Option<usize>,
    pub initials: Vec<Initial>,
    pub strict: bool,
    pub rules: Rules,
}

impl Options {
    /// Passes warnings on, unless `--strict` makes the first an error.
    pub fn tolerate(&self, mut warnings: Vec<Problem>) -> Result<Vec<Problem>, Problem> {
        match warnings.iter().position(|warning| self.strict && !warning.is_note()) {
            Some(first) => Err(warnings.remove(first).noting("an error under --strict")),
            None => Ok(warnings),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Unreadable {
    pub label: String,
    pub problem: Problem,
}

#[derive(Debug, Default)]
pub struct Loaded {
    pub executions: Vec<Result<Trace, Unreadable>>,
    pub warnings: Vec<Problem>,
}

impl Loaded {
    fn unreadable(label: &str, problem: Problem) -> Self {
        Self { executions: vec![Err(Unreadable { label: label.to_owned(), problem })], warnings: Vec::new() }
    }

    fn merge(mut self, other: Self) -> Self {
        self.executions.extend(other.executions);
        self.warnings.extend(other.warnings);
        self
    }

    /// Applies the initial values, which depend on what all the executions log.
    pub fn into_run(mut self, initials: &[Initial]) -> Run {
        let own: Vec<_> =
            self.executions.par_iter().map(|execution| execution.as_ref().ok().map(Catalog::of)).collect();
        let mut catalog = own.iter().flatten().fold(Catalog::default(), Catalog::merge);
        for ((execution, own), position) in self.executions.iter_mut().zip(own).zip(1..) {
            if let Ok(Trace { provenance, .. }) = execution {
                provenance.position = position;
                provenance.needs_others |= own.as_ref() != Some(&catalog);
            }
        }
        // An initial value that is set is kept, so going backwards lets a later flag win.
        for initial in initials.iter().rev() {
            catalog.add_initial(initial);
            self.executions.iter_mut().flatten().for_each(|trace| trace.initialise(initial, &catalog));
        }
        Run { executions: self.executions, others: Vec::new(), warnings: self.warnings, catalog }
    }
}

/// All the executions that one command is about.
#[derive(Debug)]
pub struct Run {
    pub executions: Vec<Result<Trace, Unreadable>>,
    /// The executions that `--only-run` passes over.
    pub others: Vec<Trace>,
    pub warnings: Vec<Problem>,
    pub catalog: Catalog,
}

impl Run {
    pub fn load(paths: &[PathBuf], options: &Options, progress: &Progress) -> Self {
        let load_together = |paths: &[PathBuf]| {
            let name = listed(paths.iter().map(|path| path.display()));
            match paths.iter().map(|path| Source::expand(path)).collect::<Result<Vec<_>, _>>() {
                Ok(sources) => {
                    let mut loaded = load(&name, &sources.concat(), options, progress);
                    for trace in loaded.executions.iter_mut().flatten().filter(|_| options.each) {
                        trace.provenance.path = paths.first().cloned();
                    }
                    loaded
                }
                Err(problem) => Loaded::unreadable(&name, problem),
            }
        };
        let together = if options.each { 1 } else { paths.len().max(1) };
        let logs: Vec<_> = paths.par_chunks(together).map(load_together).collect();
        let mut run = logs.into_iter().fold(Loaded::default(), Loaded::merge).into_run(&options.initials);
        if let Some(position) = options.only_run {
            run.keep_only(position);
        }
        run
    }

    fn keep_only(&mut self, position: usize) {
        let mut all = std::mem::take(&mut self.executions);
        self.executions.push(match position.checked_sub(1).filter(|&index| index < all.len()) {
            Some(index) => all.remove(index),
            None => {
                let problem =
                    Problem::new(format!("there is no run {position}; the logs hold {}", all.len()));
                Err(Unreadable { label: position.to_string(), problem })
            }
        });
        self.others = all.into_iter().flatten().collect();
    }

    pub fn traces(&self) -> Vec<&Trace> {
        self.executions.iter().flatten().collect()
    }
}

/// Adds the text of the lines that a fault names.
pub fn explain(fault: Fault, sources: &[Source]) -> Problem {
    let mut problem = Problem::new(fault.message);
    for mark in fault.marks {
        let source = &sources[mark.origin.file as usize];
        let text = source.line(mark.origin.line).unwrap_or(mark.paraphrase);
        problem = problem.at(Excerpt::whole(&source.name, mark.origin.line as usize, &text, mark.label));
    }
    fault.help.into_iter().fold(problem, Problem::help)
}

pub fn explain_warnings(warnings: Warnings, sources: &[Source]) -> Vec<Problem> {
    let explained = |warning: Warning| {
        let problem = match warning.count {
            1 => explain(warning.first, sources),
            count => explain(warning.first, sources).noting(format!("the first of {}", grouped(count))),
        };
        if warning.blemish.is_note() { problem.into_note() } else { problem }
    };
    warnings.0.into_iter().map(explained).collect()
}

/// As [`explain`], for a fault that is found in a trace after it was loaded.
pub fn explain_in(fault: Fault, trace: &Trace) -> Problem {
    explain(
        fault,
        &trace.files.iter().map(|name| Source::file(name.as_str().into(), false)).collect::<Vec<_>>(),
    )
}
