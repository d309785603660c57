//! Makes the stranded view of an execution: the same events, with a process for each strand of an instance.

use std::sync::OnceLock;

use crate::base::budget::{Allowance, Budget, Halt};
use crate::execution::order::{
    Cut, Edge, EdgeKind, EventId, Extent, Graph, HappensBefore, Incoming, ProcessId, Rank,
};
use crate::execution::record::Entry;
use crate::execution::skew::Chronology;
use crate::execution::spans::{Layout, Life, OwnEvent, Seat, SpanMark};
use crate::execution::views::{Strands, ViewId};
use crate::execution::{Execution, MaybeTime, Phase, Process, Spans, Times};

use rayon::prelude::*;

/// Traces that are laid out by one core at a time.
const TRACES_AT_ONCE: usize = 4096;

/// One strand's part of the view.
struct Lane {
    process: Process,
    marks: Vec<SpanMark>,
    times: Vec<MaybeTime>,
}

/// One instance, split up. Its strands are numbered from 0.
struct Split {
    lanes: Vec<Lane>,
    /// By rank as it ran.
    places: Vec<EventId>,
    /// Between its events as it ran.
    edges: Vec<Edge>,
}

/// The strands of every trace.
pub fn layout(spans: &Spans, allowance: &Allowance) -> Result<Layout, Halt> {
    let marks = spans.marks.iter().flat_map(|marks| marks.iter().zip(0..).skip(1));
    let mut own_events: Vec<_> = marks
        .filter(|(mark, _)| mark.phase == Phase::Within)
        .map(|(mark, rank)| OwnEvent { span: mark.span, rank })
        .collect();
    own_events.sort_unstable();
    let first = spans.store.traces.partition_point(|trace| trace.0.start < spans.range.0.start);
    let traces = spans.store.traces[first..][..spans.trace_count].par_chunks(TRACES_AT_ONCE);
    let parts: Vec<_> =
        traces.map(|traces| Layout::new(spans, traces, &own_events, &allowance.budget())).collect();
    let mut parts = parts.into_iter();
    let mut whole = parts.next().transpose()?.unwrap_or_default();
    for part in parts {
        let Layout { seats, edges, has_turns } = part?;
        whole.seats.extend(seats);
        whole.edges.extend(edges);
        whole.has_turns |= has_turns;
    }
    if spans.store.waits.are_recorded() {
        number_recorded_strands(spans, &mut whole.seats);
    }
    whole.edges.extend(&spans.inner_edges);
    whole.edges.par_sort_unstable_by_key(|edge| edge.to);
    Ok(whole)
}

/// From 0 on each instance, in the order that they start.
fn number_recorded_strands(spans: &Spans, seats: &mut [Seat]) {
    for marks in &spans.marks {
        let mut numbers = foldhash::HashMap::default();
        for mark in marks[1..].iter().filter(|mark| mark.phase == Phase::Start) {
            let (Some(strand), next) = (spans.store.waits.strand(mark.span), numbers.len() as u32) else {
                break;
            };
            seats[(mark.span.0 - spans.range.0.start) as usize].strand =
                *numbers.entry(strand).or_insert(next);
        }
    }
}

/// `None` if every instance is one strand, or is among those to be left `whole`.
pub fn view(
    recorded: &Execution,
    layout: &Layout,
    id: ViewId,
    whole: &[ProcessId],
    allowance: &Allowance,
) -> Result<Option<Execution>, Halt> {
    let spans = recorded.spans.as_ref().expect("only spans have strands");
    let mut widths = vec![1; recorded.processes.len()];
    for (life, seat) in spans.lives.iter().zip(&layout.seats) {
        widths[life.start.process] = widths[life.start.process].max(seat.strand + 1);
    }
    whole.iter().for_each(|&instance| widths[instance] = 1);
    if widths.iter().all(|&width| width == 1) {
        return Ok(None);
    }
    let split = |(instance, &width): (usize, &u32)| {
        Split::new(recorded, spans, layout, ProcessId(instance as u32), width, &allowance.budget())
    };
    // A trace is too small to share out.
    let at_once = if spans.trace_count == 1 { usize::MAX } else { 1 };
    let splits: Vec<_> = widths.par_iter().enumerate().with_min_len(at_once).map(split).collect();
    let (mut strands, mut lanes, mut edges) = (Strands::new(id), Vec::new(), Vec::new());
    for split in splits {
        let split = split?;
        strands.add_instance(split.lanes.len(), split.places);
        lanes.extend(split.lanes);
        edges.push(split.edges);
    }
    let mut incoming = vec![Vec::new(); lanes.len()];
    for Edge { from, to, kind } in edges.into_iter().flatten().chain(recorded.order.edges()) {
        let (from, to) = (strands.place(from), strands.place(to));
        incoming[to.process].extend((from.process != to.process).then_some(Incoming {
            rank: to.rank,
            from,
            kind,
        }));
    }
    let extent = Extent(Cut(lanes.iter().map(|lane| lane.marks.len() as Rank - 1).collect()));
    let (mut view, mut graph) = (with_lanes(recorded, spans, lanes, strands), Graph::new(extent, incoming));
    if let (Some(skew), Ok(Some(times))) = (view.skew, view.times()) {
        graph = Chronology::new(&graph, &view, times).order(graph, skew);
    }
    view.order = HappensBefore::new(graph, None);
    Ok(Some(view))
}

fn with_lanes(recorded: &Execution, spans: &Spans, lanes: Vec<Lane>, strands: Strands) -> Execution {
    let (processes, (marks, times)) =
        lanes.into_iter().map(|lane| (lane.process, (lane.marks, lane.times))).collect();
    let life = |life: &Life| Life {
        start: strands.place(life.start),
        end: life.end_event().map(|end| strands.place(end).rank),
    };
    let spans = Spans {
        store: spans.store.clone(),
        range: spans.range.clone(),
        trace_count: spans.trace_count,
        marks,
        lives: spans.lives.iter().map(life).collect(),
        inner_edges: Vec::new(),
    };
    Execution {
        label: recorded.label.clone(),
        provenance: recorded.provenance.clone(),
        files: recorded.files.clone(),
        processes,
        variables: recorded.variables.clone(),
        spans: Some(spans),
        strands: Some(strands),
        times: OnceLock::from(Ok(Some(Times::of_starts(times)))),
        skew: recorded.skew,
        gaps: recorded.gaps.clone(),
        ..Execution::default()
    }
}

impl Split {
    fn new(
        recorded: &Execution,
        spans: &Spans,
        layout: &Layout,
        instance: ProcessId,
        width: u32,
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let (own, marks) = (&recorded.processes[instance], &spans.marks[instance]);
        budget.spend(16 * marks.len())?;
        let seat = |mark: &SpanMark| {
            let seat = layout.seats[(mark.span.0 - spans.range.0.start) as usize];
            Seat { strand: seat.strand.min(width - 1), ..seat }
        };
        let seats: Vec<_> = marks[1..].iter().map(seat).collect();
        let mut sizes = vec![1; width as usize];
        seats.iter().for_each(|seat| sizes[seat.strand as usize] += 1);
        let mut lanes: Vec<_> = sizes.into_iter().map(|size| Lane::new(own, size)).collect();
        let mut places = Vec::with_capacity(marks.len());
        places.push(EventId::default());
        for (seat, rank) in seats.iter().zip(1..) {
            let (lane, event) = (&mut lanes[seat.strand as usize], instance.at(rank));
            places.push(ProcessId(seat.strand).at(lane.marks.len() as Rank));
            lane.push(own, recorded.entry(event), marks[rank as usize], recorded.time_of(event).into());
        }
        let mut edges = Vec::new();
        if width > 1 {
            let rest = &layout.edges[layout.edges.partition_point(|edge| edge.to.process < instance)..];
            let inner = &rest[..rest.partition_point(|edge| edge.to.process == instance)];
            if spans.store.waits.strand(marks[1].span).is_none() {
                edges = between_traces(instance, width, &seats, inner, budget)?;
            }
            edges.extend(inner);
        }
        Ok(Self { lanes, places, edges })
    }
}

impl Lane {
    fn new(instance: &Process, size: usize) -> Self {
        let process =
            Process { name: instance.name.clone(), entries: Vec::with_capacity(size), ..Process::default() };
        let mut lane = Self { process, marks: Vec::with_capacity(size), times: Vec::with_capacity(size) };
        lane.push(instance, &instance.entries[0], SpanMark::default(), MaybeTime::NONE);
        lane
    }

    fn push(&mut self, instance: &Process, entry: &Entry, mark: SpanMark, time: MaybeTime) {
        let Process { entries, writes, .. } = &mut self.process;
        let first_write = writes.len() as u32;
        writes.extend_from_slice(instance.writes_of(entry));
        entries.push(Entry { writes: first_write..writes.len() as u32, ..entry.clone() });
        self.marks.push(mark);
        self.times.push(time);
    }
}

/// Orders each stretch of one trace's events before the next stretch: from its last events to the first of those.
/// `seats` are by rank, from 1, and `inner` is in order of where its edges lead.
fn between_traces(
    instance: ProcessId,
    width: u32,
    seats: &[Seat],
    mut inner: &[Edge],
    budget: &Budget,
) -> Result<Vec<Edge>, Halt> {
    let strand = |rank: Rank| seats[rank as usize - 1].strand as usize;
    let (mut edges, mut before, mut is_followed) = (Vec::new(), Vec::new(), vec![false; seats.len() + 1]);
    // By strand.
    let mut latest: Vec<Rank> = vec![0; width as usize];
    let mut start: Rank = 1;
    for stretch in seats.chunk_by(|one, other| one.trace == other.trace) {
        let ranks = start..start + stretch.len() as Rank;
        for rank in ranks.clone() {
            let into;
            (into, inner) = inner.split_at(inner.iter().take_while(|edge| edge.to.rank == rank).count());
            let certain = into.iter().filter(|edge| !edge.kind.is_assumed()).map(|edge| edge.from.rank);
            let previous = std::mem::replace(&mut latest[strand(rank)], rank);
            let mut is_first = true;
            for cause in certain.chain([previous]).filter(|&cause| cause >= start) {
                (is_followed[cause as usize], is_first) = (true, false);
            }
            if is_first {
                budget.spend(before.len())?;
                budget.hold((edges.len() + before.len()) * 2 * size_of::<Edge>())?;
                let others = before.iter().filter(|&&last| strand(last) != strand(rank));
                edges.extend(others.map(|&last| Edge {
                    from: instance.at(last),
                    to: instance.at(rank),
                    kind: EdgeKind::Step,
                }));
            }
        }
        start = ranks.end;
        before.clear();
        before.extend(ranks.filter(|&rank| !is_followed[rank as usize]));
    }
    Ok(edges)
}
