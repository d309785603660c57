//! One execution: its processes, their events and variables, and the order between the events.

mod batch;
mod builder;
mod catalog;
mod chain;
mod closure;
mod event;
mod extent;
mod fault;
mod graph;
mod happens_before;
mod lane;
mod message_ids;
mod names;
mod nested;
mod order;
mod ordering;
mod projection;
mod ranks;
mod rules;
mod skew;
mod state;
mod subgraph;
mod sweep;
mod time;
mod traffic;
mod validate;
mod value;

use std::ops::Range;

use arcstr::ArcStr;

pub use self::batch::Batch;
pub use self::builder::Builder;
pub use self::catalog::{Catalog, Initial};
pub use self::event::{Cut, EventId, Precedence, ProcessId, Rank, first_failing, within};
pub use self::extent::{Extent, Stretch};
pub use self::fault::{Blemish, Fault, Warning, Warnings};
pub use self::graph::{Closure, Edge, EdgeKind, Follow, Graph, Walker};
pub use self::happens_before::HappensBefore;
pub use self::names::{Names, Sources, VariableId, Variables};
pub use self::nested::Nested;
pub use self::order::{Order, Senders};
pub use self::ordering::Rules;
pub use self::projection::Projection;
pub use self::rules::{Cited, Mismatch, check_cause};
pub use self::subgraph::Subgraph;
pub use self::time::{Nanoseconds, TimeUnit, Times};
use self::traffic::Traffic;
pub use self::value::{Types, Value};
use crate::problem::Problem;
use crate::words::{listed, nearest};

/// Where a record was read: a file of the trace's `files`, and a line from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub file: u32,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub variable: VariableId,
    pub value: Value,
}

/// What was logged for one event or initial state.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub counter: u64,
    pub text: ArcStr,
    /// Line 0 for an initial state that no record gives.
    pub origin: Origin,
    writes: Range<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Process {
    pub name: ArcStr,
    /// By rank.
    pub entries: Vec<Entry>,
    writes: Vec<Write>,
}

impl Process {
    #[inline]
    pub fn writes_of(&self, entry: &Entry) -> &[Write] {
        &self.writes[entry.writes.start as usize..entry.writes.end as usize]
    }

    /// The value that one record wrote to `variable`.
    pub fn written(&self, entry: &Entry, variable: VariableId) -> Option<&Value> {
        self.writes_of(entry).iter().rev().find(|write| write.variable == variable).map(|write| &write.value)
    }

    pub fn all_writes(&self) -> impl Iterator<Item = &Write> {
        self.entries.iter().flat_map(|entry| self.writes_of(entry))
    }
}

/// A failure that the program itself reported. It is no event.
#[derive(Clone, Debug)]
pub struct FailedAssertion {
    pub text: ArcStr,
    pub origin: Origin,
}

/// How to pick an execution out again from among several.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// Its own argument, under `--each`.
    pub path: Option<std::path::PathBuf>,
    /// Its number for `--execution`, if its log holds several.
    pub number: Option<usize>,
    /// Its number for `--only-run`.
    pub position: usize,
    /// It lacks a process, variable or type that the others have, or `--execution` would take its number for a label.
    pub needs_others: bool,
}

#[derive(Clone, Debug)]
pub struct Trace {
    /// The path or label that names this execution.
    pub label: String,
    pub provenance: Provenance,
    pub files: Vec<ArcStr>,
    /// By name, in natural order.
    pub processes: Vec<Process>,
    pub variables: Variables,
    pub order: HappensBefore,
    /// `None` unless the log has message ids.
    pub traffic: Option<Traffic>,
    pub has_message_fields: bool,
    /// The unit of times that are numbers.
    pub time_unit: Option<TimeUnit>,

    /// Lines of a text log that belong to no record.
    pub skipped_lines: usize,
    pub failed_assertions: Vec<FailedAssertion>,
}

impl Trace {
    /// With clocks alone, the direct edges stand for the deliveries.
    pub fn delivery_count(&self) -> usize {
        self.traffic
            .as_ref()
            .map_or_else(|| self.order.edges().count(), |traffic| traffic.deliveries().count())
    }

    pub fn entry(&self, event: EventId) -> &Entry {
        &self.processes[event.process].entries[event.rank as usize]
    }

    pub fn writes(&self, event: EventId) -> &[Write] {
        self.processes[event.process].writes_of(self.entry(event))
    }

    pub fn name(&self, process: ProcessId) -> &str {
        &self.processes[process].name
    }

    pub fn names(&self) -> Vec<ArcStr> {
        self.processes.iter().map(|process| process.name.clone()).collect()
    }

    /// `a:7`.
    pub fn event_name(&self, event: EventId) -> String {
        format!("{}:{}", self.name(event.process), self.entry(event).counter)
    }

    /// The file and line of an event, or of the record that gives an initial state.
    pub fn location(&self, event: EventId) -> Option<Location<'_>> {
        self.locate(self.entry(event).origin)
    }

    pub fn locate(&self, Origin { file, line }: Origin) -> Option<Location<'_>> {
        (line > 0).then(|| Location { file: &self.files[file as usize], line })
    }

    pub fn find_process(&self, name: &str) -> Result<ProcessId, Problem> {
        let names = self.processes.iter().map(|process| process.name.as_str());
        let found = self.order.processes().find(|&process| self.name(process) == name);
        found.ok_or_else(|| unknown_process(name, names))
    }

    /// The first or last event of `process` whose text matches.
    fn find_by_text(&self, process: &str, pattern: &str, wants_last: bool) -> Result<EventId, Problem> {
        let regex = regex::Regex::new(pattern)
            .map_err(|error| Problem::new(format!("invalid regex /{pattern}/: {error}")))?;
        let mut matching = self
            .order
            .events_of(self.find_process(process)?)
            .filter(|&event| regex.is_match(&self.entry(event).text));
        let found = if wants_last { matching.next_back() } else { matching.next() };
        found.ok_or_else(|| Problem::new(format!("no event of {process} matches /{pattern}/")))
    }

    /// The event called `name`: `a:7`, `a:/regex/` or `a:/regex/last`.
    pub fn find_event(&self, name: &str) -> Result<EventId, Problem> {
        let by_text = name
            .strip_suffix("last")
            .unwrap_or(name)
            .strip_suffix('/')
            .and_then(|rest| rest.split_once(":/"));
        if let Some((process, pattern)) = by_text {
            return self.find_by_text(process, pattern, name.ends_with("last"));
        }
        let parts =
            name.rsplit_once(':').and_then(|(process, counter)| Some((process, counter.parse().ok()?)));
        let Some((process, counter)): Option<(&str, u64)> = parts else {
            return Err(Problem::new(format!("`{name}` is not an event name"))
                .help("an event is a process and its own counter, as in a:7, or a regex on its text, as in a:/sent/"));
        };
        let process = self.find_process(process)?;
        let events = &self.processes[process].entries[1..];
        let index = events.binary_search_by_key(&counter, |entry| entry.counter).map_err(|next| {
            let near =
                (next.saturating_sub(1)..events.len().min(next + 1)).map(|at| process.at(at as Rank + 1));
            Problem::new(format!("{} has no event {name}", self.label)).help(match events {
                [] => "that process logged no event".to_owned(),
                _ => format!("the nearest: {}", listed(near.map(|event| self.event_name(event)))),
            })
        })?;
        Ok(process.at(index as Rank + 1))
    }

    /// Marks the record of `event` in a fault.
    fn mark(&self, fault: Fault, event: EventId, label: impl std::fmt::Display) -> Fault {
        self.cite(event).mark(fault, label)
    }

    fn cite(&self, event: EventId) -> Cited<'_> {
        self.processes[event.process].cite(self.entry(event))
    }
}

impl Process {
    fn cite<'a>(&'a self, entry: &'a Entry) -> Cited<'a> {
        let Entry { counter, ref text, origin, .. } = *entry;
        Cited { process: &self.name, counter, text, writes: self.writes_of(entry), origin }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
}

impl std::fmt::Display for Location<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

pub fn unknown_process<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Problem {
    Problem::new(format!("there is no process `{name}`")).help(match nearest(name, known.clone()) {
        Some(near) => format!("did you mean `{near}`? The processes are {}", listed(known)),
        None => format!("the processes are {}", listed(known)),
    })
}
