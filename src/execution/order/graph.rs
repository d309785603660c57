//! The event graph: every edge that the log gives between two processes, with its kind. Clocks are derived from it.
//!
//! `--skew` orders nearly every pair of events, so it gets no edge for each. A timeline carries that order: one more
//! lane, after the processes, with an instant for each timed event. An event leads to its own instant, and follows the
//! last instant that is more than the skew before it.

use std::ops::Deref;
use std::sync::OnceLock;

use super::event::{Cut, EventId, ProcessId, Rank};
use super::extent::{Extent, Stretch};

use rayon::prelude::*;

/// What makes one event precede another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EdgeKind {
    /// From an event to the next one of its process. The graph does not store these.
    Local,
    Message,
    /// From a span's start to its child's.
    Parent,
    /// From a span's start to the end of one that links to it.
    Link,
    /// From a server span's end to its client's. It is assumed, and not recorded.
    Reply,
    /// Between two strands of an instance: from a step to the next, or from one trace's work to another's.
    Step,
    /// The same, between sibling spans on different threads. It is a guess.
    Thread,
    /// The second event is later by the clock.
    Time,
}

/// One event directly precedes another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub from: EventId,
    pub to: EventId,
    pub kind: EdgeKind,
}

/// An edge, among those into one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Incoming {
    pub rank: Rank,
    pub from: EventId,
    pub kind: EdgeKind,
}

impl Incoming {
    pub fn into_lane(self, lane: ProcessId) -> Edge {
        Edge { from: self.from, to: lane.at(self.rank), kind: self.kind }
    }
}

impl EdgeKind {
    /// Whether something passed from one process to another.
    pub fn is_between_processes(self) -> bool {
        !matches!(self, Self::Local | Self::Step | Self::Thread | Self::Time)
    }

    pub fn is_assumed(self) -> bool {
        matches!(self, Self::Reply | Self::Thread)
    }
}

/// Which edges a traversal takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follow {
    All,
    /// Not the order that only the clocks give.
    Causes,
}

impl Follow {
    #[inline]
    pub fn takes(self, kind: EdgeKind) -> bool {
        self == Self::All || kind != EdgeKind::Time
    }
}

/// The events of an execution, and the direct edges between them.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    extent: Extent,
    /// The processes and then the timeline.
    lanes: Extent,
    /// By lane, in order of rank.
    incoming: Vec<Vec<Incoming>>,
    /// The lane of each step, in some order that respects the edges.
    sequence: OnceLock<Vec<ProcessId>>,
    /// By lane and rank: the length of the longest path to it.
    heights: OnceLock<Vec<Vec<u32>>>,
}

impl Deref for Graph {
    type Target = Extent;

    fn deref(&self) -> &Extent {
        &self.extent
    }
}

impl Graph {
    /// `incoming` has the edges into each process, in any order. There may be a cycle until [`Graph::check`] has passed.
    pub fn new(extent: Extent, incoming: Vec<Vec<Incoming>>) -> Self {
        let lanes = Extent(Cut([extent.top(), &[0][..]].concat()));
        let mut graph = Self { extent, lanes, ..Self::default() };
        graph.incoming.resize(graph.lanes.width(), Vec::new());
        graph.with(incoming)
    }

    /// The same graph with more edges, by lane. Those into the timeline make its instants.
    pub fn with(mut self, more: Vec<Vec<Incoming>>) -> Self {
        /// Room for so few is not worth giving back.
        const SPARE_EDGES: usize = 16;
        self.incoming.par_iter_mut().zip(more).with_min_len(4).for_each(|(edges, mut more)| {
            more.append(edges);
            more.sort();
            more.dedup();
            more.shrink_to(SPARE_EDGES);
            *edges = more;
        });
        let timeline = self.timeline();
        self.lanes.0[timeline] = self.incoming[timeline].len() as Rank;
        Self { sequence: OnceLock::new(), heights: OnceLock::new(), ..self }
    }

    pub fn without(&self, kind: EdgeKind) -> Self {
        let others = |edges: &Vec<Incoming>| edges.iter().copied().filter(|edge| edge.kind != kind).collect();
        Self::new(self.extent.clone(), self.incoming.iter().map(others).collect())
    }

    pub fn timeline(&self) -> ProcessId {
        ProcessId(self.width() as u32)
    }

    pub fn has_timeline(&self) -> bool {
        self.lanes.last_rank(self.timeline()) > 0
    }

    /// The processes and then the timeline.
    pub fn lanes(&self) -> &Extent {
        &self.lanes
    }

    /// The edges into a stretch of one lane.
    pub fn edges_into(&self, lane: ProcessId, Stretch { after, through }: Stretch) -> &[Incoming] {
        let edges = &self.incoming[lane];
        let edges = &edges[edges.partition_point(|edge| edge.rank <= after)..];
        &edges[..edges.partition_point(|edge| edge.rank <= through)]
    }

    pub fn edges_to(&self, event: EventId) -> &[Incoming] {
        self.edges_into(event.process, Stretch { after: event.rank.saturating_sub(1), through: event.rank })
    }

    /// All the edges between two processes, in order of where they lead.
    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        let all = self
            .processes()
            .flat_map(|process| self.incoming[process].iter().map(move |edge| edge.into_lane(process)));
        all.filter(|edge| edge.kind != EdgeKind::Time)
    }

    /// Fails with an edge of a cycle.
    pub fn check(&self) -> Result<(), Edge> {
        self.sort().map(|sequence| _ = self.sequence.set(sequence))
    }

    fn sort(&self) -> Result<Vec<ProcessId>, Edge> {
        let (mut walker, mut sequence) = (Walker::new(self), Vec::with_capacity(self.lanes.event_count()));
        for lane in self.lanes.processes() {
            walker.try_go_to(lane.at(self.lanes.last_rank(lane)), |event| sequence.push(event.process))?;
        }
        Ok(sequence)
    }

    /// Visits every event and instant after its causes, with the edges into it.
    #[inline]
    pub fn in_causal_order(&self, mut visit: impl FnMut(EventId, &[Incoming])) {
        let mut ranks = self.lanes.bottom();
        let mut rests: Vec<&[Incoming]> = self.incoming.iter().map(Vec::as_slice).collect();
        for &lane in self.sequence.get_or_init(|| self.sort().unwrap_or_default()) {
            ranks[lane] += 1;
            let count = rests[lane].iter().take_while(|edge| edge.rank == ranks[lane]).count();
            let (edges, rest) = rests[lane].split_at(count);
            rests[lane] = rest;
            visit(lane.at(ranks[lane]), edges);
        }
    }

    /// A number that grows along every edge, and keeps the processes abreast.
    pub fn height(&self, event: EventId) -> usize {
        let heights = self.heights.get_or_init(|| {
            let mut heights = vec![vec![0]; self.lanes.width()];
            self.in_causal_order(|event, edges| {
                let causes = edges.iter().map(|edge| edge.from).chain([event.process.at(event.rank - 1)]);
                let highest = causes.map(|cause| heights[cause.process][cause.rank as usize]).max();
                heights[event.process].push(highest.unwrap_or(0) + 1);
            });
            heights
        });
        heights[event.process][event.rank as usize] as usize
    }

    /// The least cut that includes these events.
    pub fn past(&self, events: impl IntoIterator<Item = EventId>, follow: Follow) -> Cut {
        let mut past = Closure::new(self, follow);
        events.into_iter().for_each(|event| past.add(event, |_| {}));
        past.into_cut()
    }

    /// For each lane, the first rank that `start` reaches, or one past the last.
    pub fn first_reached(&self, start: EventId, follow: Follow) -> Cut {
        let mut first = Cut(self.lanes.top().iter().map(|last| last + 1).collect());
        first[start.process] = start.rank;
        self.in_causal_order(|event, edges| {
            if edges.iter().any(|edge| follow.takes(edge.kind) && edge.from.rank >= first[edge.from.process])
            {
                first[event.process] = first[event.process].min(event.rank);
            }
        });
        first
    }
}

/// A cut that grows by whole pasts. All its growth together visits each edge once.
pub struct Closure<'a> {
    graph: &'a Graph,
    follow: Follow,
    /// By lane.
    pub cut: Cut,
    pending: Vec<EventId>,
}

impl<'a> Closure<'a> {
    pub fn new(graph: &'a Graph, follow: Follow) -> Self {
        Self { graph, follow, cut: graph.lanes.bottom(), pending: Vec::new() }
    }

    /// `moved` is told of each lane that this advances.
    pub fn add(&mut self, event: EventId, mut moved: impl FnMut(ProcessId)) {
        self.pending.push(event);
        while let Some(EventId { process, rank }) = self.pending.pop() {
            let after = self.cut[process];
            if rank > after {
                self.cut[process] = rank;
                moved(process);
                let edges = self.graph.edges_into(process, Stretch { after, through: rank }).iter();
                self.pending.extend(edges.filter(|edge| self.follow.takes(edge.kind)).map(|edge| edge.from));
            }
        }
    }

    /// By process.
    pub fn into_cut(mut self) -> Cut {
        self.cut.0.pop();
        self.cut
    }
}

/// Takes events one at a time, each after its causes.
pub struct Walker<'a> {
    graph: &'a Graph,
    cut: Cut,
    /// By lane: the edges that have not been passed.
    rests: Vec<&'a [Incoming]>,
    is_waiting: Vec<bool>,
    goals: Vec<EventId>,
}

impl<'a> Walker<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let (rests, is_waiting) =
            (graph.incoming.iter().map(Vec::as_slice).collect(), vec![false; graph.lanes.width()]);
        Self { graph, cut: graph.lanes.bottom(), rests, is_waiting, goals: Vec::new() }
    }

    /// Visits `goal` and the events that it needs, except those that have been.
    pub fn go_to(&mut self, goal: EventId, mut visit: impl FnMut(EventId)) {
        let timeline = self.graph.timeline();
        // A checked graph has no cycle.
        _ = self.try_go_to(goal, |event| {
            if event.process != timeline {
                visit(event);
            }
        });
    }

    #[inline]
    fn try_go_to(&mut self, goal: EventId, mut visit: impl FnMut(EventId)) -> Result<(), Edge> {
        self.goals.push(goal);
        while let Some(&goal) = self.goals.last() {
            let lane = goal.process;
            self.is_waiting[lane] = !self.cut.includes(goal);
            match self.rests[lane].split_first().filter(|(edge, _)| edge.rank == self.cut[lane] + 1) {
                _ if !self.is_waiting[lane] => _ = self.goals.pop(),
                Some((edge, rest)) if self.cut.includes(edge.from) => self.rests[lane] = rest,
                Some((edge, _)) if self.is_waiting[edge.from.process] => return Err(edge.into_lane(lane)),
                Some((edge, _)) => self.goals.push(edge.from),
                None => {
                    self.cut[lane] += 1;
                    visit(lane.at(self.cut[lane]));
                }
            }
        }
        Ok(())
    }
}
