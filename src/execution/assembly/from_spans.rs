//! Makes an execution of one trace, or of all: the events of each service instance, in order of time.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use arcstr::ArcStr;
use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};
use rayon::slice::ParallelSliceMut;

use super::ordering::Logged;
use super::{ordering, span_edges};
use crate::base::value::Nanoseconds;
use crate::execution::names::RecentTexts;
use crate::execution::order::{Graph, HappensBefore, ProcessId};
use crate::execution::record::{Entry, Write};
use crate::execution::spans::{Life, Placement, SpanDetail, SpanMark, place};
use crate::execution::{
    Execution, LogProblem, MaybeTime, OrderOptions, Phase, Process, SpanIndex, SpanRecord, SpanStore, Spans,
    Times, Trace, Warnings,
};

/// Traces that are placed by one core at a time.
const TRACES_AT_ONCE: usize = 4096;

thread_local! {
    /// Traces are made and dropped on all cores, which would fight over the counts of references to the store's texts.
    static OWN_TEXTS: RefCell<RecentTexts> = RefCell::default();
}

/// An event before it has a rank. The fields are in the order that it is sorted by.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Moment {
    time: u64,
    /// It is, or lies in, a span that starts at this time and goes on.
    is_late: bool,
    step: u32,
    what: Happening,
    /// Among the process's spans.
    span: u32,
}

/// A copy of what the events need of a span. The spans of a process lie far apart, and are fetched much faster all at once.
struct OwnSpan {
    span: SpanIndex,
    record: SpanRecord,
    placement: Placement,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Happening {
    Start,
    /// With its position among the span's details.
    Event(u32),
    End,
}

/// One process's part.
struct Timeline {
    process: Process,
    marks: Vec<SpanMark>,
    times: Vec<MaybeTime>,
}

/// `traces` are one of the store's, or all.
pub fn of_traces(
    store: &Arc<SpanStore>,
    traces: &[Trace],
    options: &OrderOptions,
    warnings: &mut Warnings,
) -> Result<Execution, LogProblem> {
    let range = Trace(traces[0].0.start..traces[traces.len() - 1].0.end);
    if store.waits.are_recorded() {
        store.check_waits_version()?;
    }
    let placements = placements(store, traces, &range);
    if let Some((span, _)) = range.spans().zip(&placements).find(|(_, placement)| placement.entered == 0) {
        return Err(parent_loop(store, span));
    }
    let mut execution = events(store, range, traces.len(), &placements);
    ordering::settle(&mut execution, Logged::Spans(&placements), options, warnings)?;
    Ok(execution)
}

/// The events of one of the store's traces, or of all, with no order between the processes. That is enough to find typos.
pub fn survey(store: &Arc<SpanStore>, traces: &[Trace]) -> Execution {
    let range = Trace(traces[0].0.start..traces[traces.len() - 1].0.end);
    let unplaced = |span| Placement { start: store[span].start, ..Placement::default() };
    let placements: Vec<_> = range.spans().map(unplaced).collect();
    let mut execution = events(store, range, traces.len(), &placements);
    execution.order = HappensBefore::new(Graph::new(execution.extent(), Vec::new()), None);
    execution
}

fn placements(store: &SpanStore, traces: &[Trace], range: &Trace) -> Vec<Placement> {
    let mut placements = vec![Placement::default(); range.0.len()];
    if traces.len() <= TRACES_AT_ONCE {
        place(store, traces, &mut placements);
        return placements;
    }
    let (mut rest, mut shares) = (&mut placements[..], Vec::new());
    for traces in traces.chunks(TRACES_AT_ONCE) {
        let own;
        (own, rest) = rest.split_at_mut(traces.iter().map(|trace| trace.0.len()).sum());
        shares.push((traces, own));
    }
    shares.into_par_iter().for_each(|(traces, own)| place(store, traces, own));
    placements
}

/// `below` is on the loop, or descends from it.
fn parent_loop(store: &SpanStore, below: SpanIndex) -> LogProblem {
    let mut seen = std::collections::BTreeSet::new();
    let ancestors =
        |span| std::iter::successors(Some(span), |&span| store.parent(span).map(|parent| parent.span));
    let first = ancestors(below).find(|&span| !seen.insert(span)).unwrap_or(below);
    let others = ancestors(first).skip(1).take_while(|&span| span != first);
    span_edges::cycle(
        store,
        &[first].into_iter().chain(others).collect::<Vec<_>>(),
        "each is the parent of another",
    )
}

fn events(store: &Arc<SpanStore>, range: Trace, trace_count: usize, placements: &[Placement]) -> Execution {
    let mut by_instance: Vec<_> = range.spans().map(|span| (store.instance_number(span), span)).collect();
    by_instance.par_sort_unstable();
    let groups = by_instance.chunk_by(|one, other| one.0 == other.0);
    let placement = |span: SpanIndex| &placements[(span.0 - range.0.start) as usize];
    let timeline = |group: &[(u32, SpanIndex)]| {
        let instance = group[0].0;
        let own: Vec<_> = group
            .iter()
            .map(|&(_, span)| OwnSpan { span, record: store[span].clone(), placement: *placement(span) })
            .collect();
        let mut moments = Vec::with_capacity(2 * own.len());
        own.iter().zip(0..).for_each(|(own, number)| add_moments(store, own, number, &mut moments));
        moments.sort_unstable();
        let name = store.instances.list[instance as usize].name.clone();
        if trace_count == 1 {
            OWN_TEXTS.with_borrow_mut(|texts| {
                Timeline::new(store, name, &own, &moments, &mut |text| texts.share(text))
            })
        } else {
            Timeline::new(store, name, &own, &moments, &mut ArcStr::clone)
        }
    };
    // A trace is too small to share out. Busy instances are often neighbours, so each is a task of its own.
    let timelines: Vec<_> = if trace_count == 1 {
        groups.map(timeline).collect()
    } else {
        groups.collect::<Vec<_>>().into_par_iter().with_max_len(1).map(timeline).collect()
    };
    let (mut processes, mut marks, mut times) = (Vec::new(), Vec::new(), Vec::new());
    let mut lives = vec![Life::default(); range.0.len()];
    for (timeline, process) in timelines.into_iter().zip((0..).map(ProcessId)) {
        for (mark, rank) in timeline.marks.iter().zip(0..).skip(1) {
            let life = &mut lives[(mark.span.0 - range.0.start) as usize];
            match mark.phase {
                Phase::Start => life.start = process.at(rank),
                Phase::End => life.end = Some(rank),
                Phase::Within => {}
            }
        }
        processes.push(timeline.process);
        marks.push(timeline.marks);
        times.push(timeline.times);
    }
    Execution {
        files: store.facts.files.clone(),
        processes,
        variables: store.variables().clone(),
        times: OnceLock::from(Ok(Some(Times::of_starts(times)))),
        spans: Some(Spans {
            store: store.clone(),
            range,
            trace_count,
            marks,
            lives,
            inner_edges: Vec::new(),
        }),
        ..Execution::default()
    }
}

fn add_moments(store: &SpanStore, own: &OwnSpan, span: u32, moments: &mut Vec<Moment>) {
    let Placement { start, entered, left, lasts, .. } = own.placement;
    let end = own.record.end().map(|end| end.max(start));
    let mut add = |time: u64, what| {
        let step = if time == start && what != Happening::End { entered } else { left };
        moments.push(Moment { time, is_late: time == start && lasts, step, what, span });
    };
    add(start, Happening::Start);
    for (detail, position) in store.details_of(&own.record).iter().zip(0..) {
        if let SpanDetail::Event { time, .. } = *detail {
            add(time.clamp(start, end.unwrap_or(u64::MAX)), Happening::Event(position));
        }
    }
    if let Some(end) = end {
        add(end, Happening::End);
    }
}

impl Timeline {
    fn new(
        store: &SpanStore,
        name: ArcStr,
        own: &[OwnSpan],
        moments: &[Moment],
        copy: &mut dyn FnMut(&ArcStr) -> ArcStr,
    ) -> Self {
        let (mut entries, mut writes) = (Vec::with_capacity(moments.len() + 1), Vec::new());
        let (mut marks, mut times) =
            (Vec::with_capacity(moments.len() + 1), Vec::with_capacity(moments.len() + 1));
        entries.push(Entry::default());
        marks.push(SpanMark::default());
        times.push(MaybeTime::NONE);
        for (&Moment { time, what, span, .. }, counter) in moments.iter().zip(1..) {
            let first_write = writes.len() as u32;
            let OwnSpan { span, ref record, .. } = own[span as usize];
            let (phase, text) = match what {
                Happening::Start => (Phase::Start, copy(&store.texts(record)[0])),
                Happening::End => (Phase::End, copy(&store.texts(record)[1])),
                Happening::Event(position) => (Phase::Within, own_event(store, span, position, &mut writes)),
            };
            entries.push(Entry {
                counter,
                text,
                origin: record.origin,
                writes: first_write..writes.len() as u32,
            });
            marks.push(SpanMark { span, phase });
            times.push(Some(Nanoseconds(time.into())).into());
        }
        Self { process: Process { name, entries, writes, ..Process::default() }, marks, times }
    }
}

/// Returns its text. Its attributes become variables.
fn own_event(store: &SpanStore, span: SpanIndex, position: u32, writes: &mut Vec<Write>) -> ArcStr {
    let [SpanDetail::Event { name, .. }, rest @ ..] = &store.details(span)[position as usize..] else {
        unreachable!("the position is that of an event")
    };
    writes.extend(rest.iter().map_while(|detail| match detail {
        SpanDetail::EventAttribute { variable, value } => {
            Some(Write { variable: *variable, value: value.clone() })
        }
        _ => None,
    }));
    format!("{}: {}", store.name(store[span].name), store.name(*name)).into()
}
