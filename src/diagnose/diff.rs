//! How did two processes differ? Their events are aligned as lines of text.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::execution::{Execution, VariableId};
use crate::order::{EventId, ProcessId, Rank};
use crate::value::Value;
use crate::words::{natural_order, without_numbers};

/// After this long the alignment settles for being right without being shortest.
const PATIENCE: Duration = Duration::from_secs(5);

/// One side of a comparison. `process` is `None` where an execution lacks it.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub execution: &'a Execution,
    pub process: Option<ProcessId>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Leniency {
    pub ignores_numbers: bool,
    /// Compare the text of events, and not what they write.
    pub ignores_variables: bool,
}

/// Ranks on the left that stand where these ranks do on the right. One of the two may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub left: Range<Rank>,
    pub right: Range<Rank>,
}

pub struct ProcessDiff<'a> {
    pub sides: [Side<'a>; 2],
    pub changes: Vec<Change>,
}

/// An event's text and what it wrote.
pub fn line(execution: &Execution, event: EventId, with_variables: bool) -> String {
    let text = execution.entry(event).text.trim();
    let writes = execution.writes(event).iter().filter(|write| with_variables && !write.variable.is_field());
    // Times, and the variables that `--field` copies them to, differ in any two runs.
    let is_copy = |value: &Value| {
        execution
            .writes(event)
            .iter()
            .any(|write| write.variable == VariableId::TIME && write.value == *value)
    };
    let mut words: Vec<_> = writes
        .filter(|write| !is_copy(&write.value))
        .map(|write| format!("{}={}", execution.variables.name(write.variable), write.value))
        .collect();
    words.retain(|word| !text.split_whitespace().any(|said| said == word || said == word.replace('"', "")));
    words.sort();
    [text.to_owned()].into_iter().chain(words).collect::<Vec<_>>().join(" ").trim_start().to_owned()
}

impl Side<'_> {
    fn lines(self, leniency: Leniency, hides_name: bool) -> Vec<String> {
        // A process that is absent is like one that has an empty initial state and no event.
        let Some(process) = self.process else { return vec![String::new()] };
        let own_name = regex::Regex::new(&format!(
            r"\b{{start-half}}{}\b{{end-half}}",
            regex::escape(self.execution.name(process))
        ))
        .ok();
        // A name that is a number would also be found in values that have nothing to do with it.
        let own_name =
            own_name.filter(|_| hides_name && self.execution.name(process).parse::<u64>().is_err());
        let comparable = |rank| {
            let line = line(self.execution, process.at(rank), !leniency.ignores_variables);
            let line =
                own_name.as_ref().map_or(line.clone(), |name| name.replace_all(&line, "\0").into_owned());
            if leniency.ignores_numbers {
                without_numbers(&line, &mut String::new()).to_owned()
            } else {
                line
            }
        };
        (0..=self.execution.order.last_rank(process)).map(comparable).collect()
    }
}

impl<'a> ProcessDiff<'a> {
    /// Where the two have different names, each one's own name counts as the same word.
    pub fn new(sides: [Side<'a>; 2], leniency: Leniency) -> Self {
        let [left_name, right_name] =
            sides.map(|side| side.process.map(|process| side.execution.name(process)));
        let [left, right] = sides.map(|side| side.lines(leniency, left_name != right_name));
        let edits = similar::capture_diff_slices_deadline(
            Algorithm::Myers,
            &left,
            &right,
            Some(Instant::now() + PATIENCE),
        );
        let ranks = |range: Range<usize>| range.start as Rank..range.end as Rank;
        let changes =
            edits.iter().map(similar::DiffOp::as_tag_tuple).filter(|(tag, ..)| *tag != DiffTag::Equal);
        Self {
            sides,
            changes: changes
                .map(|(_, left, right)| Change { left: ranks(left), right: ranks(right) })
                .collect(),
        }
    }

    /// How many events come before the first change, on the side that has more. A timeout that only follows from
    /// another change has few causes, but the receive that it stands in for has that change among its own.
    pub fn divergence_depth(&self) -> Option<usize> {
        let Change { left, right } = self.changes.first()?;
        let depth = |(side, ranks): (&Side, &Range<Rank>)| {
            Some(side.execution.order.depth(side.process?.at(ranks.clone().next()?)))
        };
        self.sides.iter().zip([left, right]).filter_map(depth).max()
    }
}

/// Each process against its namesake, those that differ earliest first.
pub fn executions<'a>(executions: [&'a Execution; 2], leniency: Leniency) -> Vec<ProcessDiff<'a>> {
    let mut names: Vec<_> = executions.iter().flat_map(|execution| execution.names()).collect();
    names.sort_by(|a, b| natural_order(a, b));
    names.dedup();
    let compare = |name: &arcstr::ArcStr| {
        ProcessDiff::new(
            executions.map(|execution| Side { execution, process: execution.find_process(name).ok() }),
            leniency,
        )
    };
    let mut comparisons: Vec<_> = names.iter().map(compare).collect();
    comparisons.sort_by_key(|comparison| comparison.divergence_depth().unwrap_or(usize::MAX));
    comparisons
}

impl Side<'_> {
    pub fn events(self, ranks: &Range<Rank>) -> Vec<EventId> {
        self.process.into_iter().flat_map(|process| ranks.clone().map(move |rank| process.at(rank))).collect()
    }
}
