//! An execution of spans has one process for each instance, as it ran. Questions are put to a view of it that has a
//! process for each strand, so that only what the spans say orders the work inside a request.

use std::ops::Range;
use std::sync::OnceLock;

use super::assembly::from_strands;
use super::recorded::Execution;
use crate::base::budget::{Allowance, Halt};
use crate::execution::order::{EdgeKind, EventId, HappensBefore, ProcessId, Rank};

/// Which of an execution's views is meant. The default is the execution itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ViewId(usize);

/// How the processes of a view stand to the instances.
#[derive(Clone, Debug)]
pub struct Strands {
    id: ViewId,
    /// By strand.
    instances: Vec<ProcessId>,
    /// By instance.
    ranges: Vec<Range<u32>>,
    /// By instance and rank as it ran. The strands are counted from the instance's first.
    places: Vec<Vec<EventId>>,
    without_threads: OnceLock<Option<HappensBefore>>,
}

impl Strands {
    pub(super) fn new(id: ViewId) -> Self {
        Self {
            id,
            instances: Vec::new(),
            ranges: Vec::new(),
            places: Vec::new(),
            without_threads: OnceLock::new(),
        }
    }

    pub(super) fn add_instance(&mut self, width: usize, places: Vec<EventId>) {
        let first = self.instances.len();
        self.instances.resize(first + width, ProcessId(self.ranges.len() as u32));
        self.ranges.push(first as u32..self.instances.len() as u32);
        self.places.push(places);
    }

    /// Where an event of an instance is in the view.
    pub(super) fn place(&self, event: EventId) -> EventId {
        let place = self.places[event.process][event.rank as usize];
        ProcessId(self.ranges[event.process].start + place.process.0).at(place.rank)
    }

    pub fn instance(&self, strand: ProcessId) -> ProcessId {
        self.instances[strand]
    }

    /// All the strands of the instance that this one belongs to.
    pub fn beside(&self, strand: ProcessId) -> Range<u32> {
        self.ranges[self.instance(strand)].clone()
    }
}

/// The views that have been made, as a list that only grows.
#[derive(Clone, Debug)]
pub struct Views {
    whole: Vec<ProcessId>,
    /// `None` if it would be the execution itself.
    view: Option<Box<Execution>>,
    has_turns: bool,
    next: OnceLock<Box<Self>>,
}

impl Execution {
    /// The view in which the instances in `whole` stay as they ran. Anything but spans is its own view.
    pub fn stranded(&self, whole: &[ProcessId], allowance: &Allowance) -> Result<&Self, Halt> {
        let Some(spans) = self.spans.as_ref().filter(|_| self.strands.is_none()) else { return Ok(self) };
        let (mut place, mut id) = (&self.views, ViewId(1));
        loop {
            if place.get().is_none() {
                let layout = from_strands::layout(spans, allowance)?;
                let view = from_strands::view(self, &layout, id, whole, allowance)?;
                // As with the times, a thread must not wait on this cell.
                _ = place.set(Box::new(Views {
                    whole: whole.to_vec(),
                    view: view.map(Box::new),
                    has_turns: layout.has_turns,
                    next: OnceLock::new(),
                }));
            }
            let known = place.wait();
            if known.whole == whole {
                return Ok(known.view.as_deref().unwrap_or(self));
            }
            (place, id) = (&known.next, ViewId(id.0 + 1));
        }
    }

    pub fn view_id(&self) -> ViewId {
        self.strands.as_ref().map_or(ViewId::default(), |strands| strands.id)
    }

    /// One that has been made. A view gives itself.
    pub fn view(&self, id: ViewId) -> &Self {
        let all = std::iter::successors(self.views.get(), |views| views.next.get());
        all.filter_map(|views| views.view.as_deref()).find(|view| view.view_id() == id).unwrap_or(self)
    }

    /// Whether its views take some sibling spans to be in turn.
    pub fn has_turns(&self) -> bool {
        self.views.get().is_some_and(|views| views.has_turns)
    }

    /// The order less the guess that threads waited for each other. `None` if there is no such guess.
    pub fn order_without_threads(&self) -> Option<&HappensBefore> {
        let cell = &self.strands.as_ref()?.without_threads;
        if cell.get().is_none() {
            let has_guesses = self.order.edges().any(|edge| edge.kind == EdgeKind::Thread);
            _ = cell.set(has_guesses.then(|| HappensBefore::new(self.order.without(EdgeKind::Thread), None)));
        }
        cell.wait().as_ref()
    }

    /// The processes that have the name of this one: the strands of its instance, or else itself.
    pub fn namesakes(&self, process: ProcessId) -> impl Iterator<Item = ProcessId> + Clone + use<> {
        self.strands
            .as_ref()
            .map_or(process.0..process.0 + 1, |strands| strands.beside(process))
            .map(ProcessId)
    }

    pub fn first_namesake(&self, process: ProcessId) -> ProcessId {
        self.namesakes(process).next().unwrap_or(process)
    }

    /// The events of all those processes, in the order that they were recorded.
    pub fn events_as_recorded(&self, process: ProcessId) -> Vec<EventId> {
        let Some(strands) = &self.strands else { return self.order.events_of(process).collect() };
        let instance = strands.instance(process);
        (1..strands.places[instance].len()).map(|rank| strands.place(instance.at(rank as Rank))).collect()
    }

    /// The same event in the execution that this is a view of.
    pub fn as_recorded(&self, event: EventId) -> EventId {
        self.strands
            .as_ref()
            .map_or(event, |strands| strands.instance(event.process).at(self.entry(event).counter as Rank))
    }

    /// For each name, the latest event in a cut.
    pub fn latest_in<'a>(&'a self, cut: &'a [Rank]) -> impl Iterator<Item = EventId> + 'a {
        let firsts = self.order.processes().filter(|&process| self.first_namesake(process) == process);
        firsts.map(|process| self.latest_of(process, cut))
    }

    fn latest_of(&self, process: ProcessId, cut: &[Rank]) -> EventId {
        let states = self.namesakes(process).map(|strand| strand.at(cut[strand]));
        states.max_by_key(|&state| self.entry(state).counter).unwrap_or(process.at(0))
    }

    /// The events that a cut leaves out, though it has a later one of their instance.
    pub fn skipped_by(&self, cut: &[Rank]) -> Vec<EventId> {
        let mut skipped = Vec::new();
        for latest in self.latest_in(cut).filter(|_| self.strands.is_some()) {
            for strand in self.namesakes(latest.process) {
                let rest = (cut[strand] + 1..=self.order.last_rank(strand)).map(|rank| strand.at(rank));
                skipped
                    .extend(rest.take_while(|&event| self.entry(event).counter < self.entry(latest).counter));
            }
        }
        skipped.sort_by_key(|&event| self.as_recorded(event));
        skipped
    }
}
