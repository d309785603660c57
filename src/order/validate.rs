//! Checks that the clocks describe a partial order.

use rayon::prelude::*;

use super::clocks::{Order, Senders};
use super::event::{EventId, ProcessId};
use super::extent::Extent;
use super::graph::{EdgeKind, Graph, Incoming};

/// An event whose clock does not fit that of a direct cause.
#[derive(Clone, Copy, Debug)]
pub struct BadClock {
    pub event: EventId,
    pub cause: EventId,
    pub mismatch: Mismatch,
}

/// Returns the graph of the direct edges. Checking each event against its direct causes is enough: their clocks are
/// strictly smaller, so by induction they cover its whole past.
pub fn check(order: &Order) -> Result<Graph, BadClock> {
    let check_process = |process: ProcessId| {
        let (mut senders, mut messages) = (Senders::default(), Vec::new());
        for event in order.events_of(process) {
            let check = |cause| {
                check_cause(order.clock(event), process.index(), order.clock(cause))
                    .map_err(|mismatch| BadClock { event, cause, mismatch })
            };
            check(process.at(event.rank - 1))?;
            for &cause in order.find_senders(event, &mut senders) {
                messages.push(Incoming { rank: event.rank, from: cause, kind: EdgeKind::Message });
                check(cause)?;
            }
        }
        Ok(messages)
    };
    let edges: Vec<_> = (0..order.width() as u32).into_par_iter().map(ProcessId).map(check_process).collect();
    Ok(Graph::new(Extent::clone(order), edges.into_iter().collect::<Result<_, _>>()?))
}

/// How the clock of an event fails against that of one of its causes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// The cause has the event in its own past.
    Cycle,
    /// The cause knew more of the process at this position.
    Forgets(usize),
}

/// `own` is the position of the event's process. Clocks may be of ranks or of logged counters.
#[inline]
pub fn check_cause<T: PartialOrd>(clock: &[T], own: usize, cause: &[T]) -> Result<(), Mismatch> {
    if cause.get(own) >= clock.get(own) {
        return Err(Mismatch::Cycle);
    }
    // With no early exit this compiles to vector instructions.
    if cause.iter().zip(clock).fold(true, |all, (known, now)| all & (known <= now)) {
        return Ok(());
    }
    Err(Mismatch::Forgets(cause.iter().zip(clock).take_while(|(known, now)| known <= now).count()))
}
