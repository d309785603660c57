//! Writes an execution as a log again.

use std::io::{self, Write};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use crate::budget::Allowance;
use crate::execution::Trace;
use crate::input::{EXACT_GROUP, Exact};
use crate::order::{EventId, Follow, Projection};
use crate::problem::Problem;
use crate::value::{Nested, Value};

/// What a record wrote: its variables, and its time and message ids.
struct Written {
    vars: IndexMap<String, Value>,
    fields: IndexMap<String, Value>,
}

fn written(trace: &Trace, event: EventId) -> Written {
    let mut written = Written { vars: IndexMap::new(), fields: IndexMap::new() };
    for write in trace.writes(event) {
        let members = if write.variable.is_field() { &mut written.fields } else { &mut written.vars };
        members.insert(trace.variables.name(write.variable).to_owned(), write.value.clone());
    }
    written
}

fn all_clocks(trace: &Trace) -> io::Result<Arc<Projection>> {
    trace
        .order
        .all_clocks(Follow::All, &Allowance::unlimited().budget())
        .map_err(|halt| io::Error::other(Problem::from(halt)))
}

/// The entries of a clock that are not 0, each as `counter` spells it.
fn clock<'a>(
    trace: &'a Trace,
    clocks: &Projection,
    event: EventId,
    counter: impl Fn(EventId) -> u64,
) -> IndexMap<&'a str, u64> {
    let known = trace
        .order
        .processes()
        .map(|process| process.at(clocks.known(event, process)))
        .filter(|known| known.rank > 0);
    known.map(|known| (trace.name(known.process), counter(known))).collect()
}

/// The initial states that a log must give: those with variables, and those of processes with no event.
fn initial_states(trace: &Trace) -> impl Iterator<Item = EventId> {
    let states = trace.order.processes().map(|process| process.at(0));
    states.filter(|&state| !trace.writes(state).is_empty() || trace.order.last_rank(state.process) == 0)
}

#[derive(Serialize)]
struct NativeRecord<'a> {
    process: &'a str,
    clock: IndexMap<&'a str, u64>,
    #[serde(skip_serializing_if = "str::is_empty")]
    event: &'a str,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    vars: IndexMap<String, Value>,
    #[serde(flatten)]
    fields: IndexMap<String, Value>,
}

/// JSON Lines, in causal order, with the counters as they were logged.
pub fn native(trace: &Trace, out: &mut dyn Write) -> io::Result<()> {
    let clocks = all_clocks(trace)?;
    for event in initial_states(trace).chain(trace.order.causal_order()) {
        let Written { mut vars, fields } = written(trace, event);
        // The members of an object are written again when it is read.
        let mut wholes = IndexMap::new();
        for (name, value) in &vars {
            if let Value::Whole(json) = value {
                wholes.extend(Nested::parse(json).map(|nested| (name.clone(), nested.members)));
            }
        }
        let member = |name: &str| {
            name.match_indices('.').find_map(|(at, _)| wholes.get(&name[..at])?.get(&name[at + 1..]))
        };
        vars.retain(|name, value| member(name).is_none_or(|member| member.value != *value));
        let record = NativeRecord {
            process: trace.name(event.process),
            clock: clock(trace, &clocks, event, |known| trace.entry(known).counter),
            event: &trace.entry(event).text,
            vars,
            fields,
        };
        writeln!(out, "{}", serde_json::to_string(&record)?)?;
    }
    Ok(())
}

fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

/// JSON on one line, as JavaScript counts lines.
fn one_line(json: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(json)?.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029"))
}

/// A file that ShiViz can upload: counters run from 1 with no gaps. What its groups cannot hold goes in one more.
pub fn shiviz(traces: &[&Trace], out: &mut dyn Write) -> io::Result<()> {
    // Each line has a prefix, so that no text can be taken for a delimiter.
    writeln!(
        out,
        r"^host (?<host>.*)\nclock (?<clock>{{.*}})\nevent (?<event>.*)\nmore (?<{EXACT_GROUP}>{{.*}})$"
    )?;
    writeln!(out, "{}", if traces.len() > 1 { "^=== (?<trace>.*) ===$" } else { "" })?;
    for (trace, number) in traces.iter().zip(1..) {
        if trace.processes.iter().any(|process| process.name.contains(is_line_break)) {
            return Err(io::Error::other("ShiViz cannot read a process name with a line break"));
        }
        if traces.len() > 1 {
            // ShiViz refuses two executions with one label.
            let is_repeated = traces.iter().filter(|other| other.label == trace.label).count() > 1;
            writeln!(
                out,
                "=== {}{} ===",
                trace.label.replace(is_line_break, " "),
                if is_repeated { format!(" #{number}") } else { String::new() }
            )?;
        }
        let clocks = all_clocks(trace)?;
        let mut initial: IndexMap<_, _> = initial_states(trace)
            .map(|state| (trace.name(state.process).to_owned(), written(trace, state).vars))
            .collect();
        for event in trace.order.causal_order() {
            let (text, Written { vars, fields }) = (trace.entry(event).text.as_str(), written(trace, event));
            let exact = Exact {
                event: text.contains(is_line_break).then(|| text.to_owned()),
                vars,
                fields,
                initial: std::mem::take(&mut initial),
            };
            let clock = one_line(&clock(trace, &clocks, event, |known| known.rank.into()))?;
            let (host, text) = (trace.name(event.process), text.replace(is_line_break, " "));
            writeln!(out, "host {host}\nclock {clock}\nevent {text}\nmore {}", one_line(&exact)?)?;
        }
    }
    Ok(())
}
