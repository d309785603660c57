//! Which events are shown, in what order, and what is known of each.

use std::ops::Range;

use super::Timeline;
use super::bounds::Bound;
use crate::base::stopped::Stopped;
use crate::engine::precedence::Pasts;
use crate::execution::order::{Edge, EventId};
use crate::execution::{Execution, MaybeTime};
use crate::input::explain_in;
use crate::run::Case;

use rayon::prelude::*;

pub struct Row {
    pub event: EventId,
    pub senders: Vec<EventId>,
    pub receivers: Vec<EventId>,
    /// With the centre, or else with a row next to it. `None` if that depends on a skew that was not given.
    pub is_concurrent: Option<bool>,
}

pub struct Rows {
    pub events: Vec<EventId>,
    pub centre: Option<EventId>,
    /// The messages, in order of where they lead and of where they start.
    arriving: Vec<Edge>,
    leaving: Vec<Edge>,
    pasts: Option<Pasts>,
}

/// An event, with the latest time among it and its causes. So the order of these respects happens-before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Placed {
    time: MaybeTime,
    height: usize,
    event: EventId,
}

fn merged(execution: &Execution) -> Result<Vec<Placed>, Stopped> {
    let (order, mut all) = (&execution.order, Vec::with_capacity(execution.order.event_count()));
    let times = match execution.times_in_any_unit() {
        Err(fault) if execution.awaits_skew() => return Err(explain_in(fault, execution).into()),
        times => times.ok().flatten(),
    };
    let mut latest = vec![vec![MaybeTime::NONE]; order.lanes().width()];
    order.in_causal_order(|event, edges| {
        let is_logged = event.process != order.timeline();
        let own = times.as_ref().filter(|_| is_logged).and_then(|times| times.of(event));
        let causes = edges.iter().map(|edge| edge.from).chain([event.process.at(event.rank - 1)]);
        let time =
            causes.map(|cause| latest[cause.process][cause.rank as usize]).fold(own.into(), MaybeTime::max);
        latest[event.process].push(time);
        all.extend(is_logged.then(|| Placed { time, height: order.height(event), event }));
    });
    // They come in long runs that are in order, which a stable sort only merges.
    all.par_sort();
    Ok(all)
}

impl Rows {
    /// `wanted` is sorted.
    pub fn new(case: &Case, timeline: &Timeline, wanted: Option<&[EventId]>) -> Result<Self, Stopped> {
        let (execution, all) = (case.execution, merged(case.execution)?);
        let first = all.iter().find_map(|own| own.time.get());
        let position = |text: &Option<String>, is_end: bool| {
            let bound = text.as_ref().map(|text| Bound::parse(text, execution, first)).transpose()?;
            Ok::<_, Stopped>(bound.map(|bound| match bound {
                Bound::Event(event) => {
                    all.iter().position(|own| own.event == event).map_or(0, |at| at + usize::from(is_end))
                }
                Bound::Time(times) if is_end => {
                    all.partition_point(|own| own.time.get() <= Some(*times.end()))
                }
                Bound::Time(times) => all.partition_point(|own| own.time.get() < Some(*times.start())),
            }))
        };
        let (start, end) = (
            position(&timeline.from, false)?.unwrap_or(0),
            position(&timeline.to, true)?.unwrap_or(all.len()),
        );
        let centre = timeline.around.as_ref().map(|name| execution.find_event(name)).transpose()?;
        let is_shown = |event: &EventId| {
            Some(*event) == centre || wanted.is_none_or(|wanted| wanted.binary_search(event).is_ok())
        };
        let mut events: Vec<_> =
            all[start..end.max(start)].iter().map(|own| own.event).filter(is_shown).collect();
        if let Some(at) = centre.map(|centre| events.iter().position(|&event| event == centre).unwrap_or(0)) {
            events.truncate(at.saturating_add(timeline.context).saturating_add(1));
            events.drain(..at.saturating_sub(timeline.context));
        }
        let is_message = |edge: &Edge| edge.kind.is_between_processes();
        let mut arriving: Vec<_> = execution.order.edges().filter(is_message).collect();
        let mut leaving = arriving.clone();
        arriving.sort_by_key(|edge| edge.to);
        leaving.sort_by_key(|edge| edge.from);
        let pasts = (!execution.awaits_skew()).then(|| {
            Pasts::new(case.order, events.iter().map(|event| event.process), &|_| true, &case.budget)
        });
        Ok(Self { pasts: pasts.transpose()?, events, centre, arriving, leaving })
    }

    pub fn knows_order(&self) -> bool {
        self.pasts.is_some()
    }

    pub fn iter(&self) -> impl Iterator<Item = Row> {
        self.within(0..self.events.len())
    }

    pub fn within(&self, positions: Range<usize>) -> impl Iterator<Item = Row> {
        positions.map(|at| {
            let event = self.events[at];
            let neighbours = &self.events[at.saturating_sub(1)..self.events.len().min(at + 2)];
            let others = if self.centre.is_some() { self.centre.as_slice() } else { neighbours };
            let is_beside = |pasts: &Pasts, other| {
                other != event && !pasts.precedes(event, other) && !pasts.precedes(other, event)
            };
            let arriving = self.arriving[self.arriving.partition_point(|edge| edge.to < event)..].iter();
            let leaving = self.leaving[self.leaving.partition_point(|edge| edge.from < event)..].iter();
            Row {
                event,
                senders: arriving.take_while(|edge| edge.to == event).map(|edge| edge.from).collect(),
                receivers: leaving.take_while(|edge| edge.from == event).map(|edge| edge.to).collect(),
                is_concurrent: self
                    .pasts
                    .as_ref()
                    .map(|pasts| others.iter().any(|&other| is_beside(pasts, other))),
            }
        })
    }
}
