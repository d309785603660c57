//! Checks that the clocks describe a partial order.

use rayon::prelude::*;

use super::Trace;
use super::event::{EventId, ProcessId};
use super::extent::Extent;
use super::fault::Fault;
use super::graph::{EdgeKind, Graph, Incoming};
use super::order::{Order, Senders};
use super::rules::{Mismatch, check_cause};

/// An event whose clock does not fit that of a direct cause.
#[derive(Clone, Copy, Debug)]
pub struct Flaw {
    pub event: EventId,
    pub cause: EventId,
    pub mismatch: Mismatch,
}

/// Returns the graph of the direct edges. Checking each event against its direct causes is enough: their clocks are
/// strictly smaller, so by induction they cover its whole past.
pub fn check(order: &Order) -> Result<Graph, Flaw> {
    let check_process = |process: ProcessId| {
        let (mut senders, mut messages) = (Senders::default(), Vec::new());
        for event in order.events_of(process) {
            let check = |cause| {
                check_cause(order.clock(event), process.index(), order.clock(cause))
                    .map_err(|mismatch| Flaw { event, cause, mismatch })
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

impl Flaw {
    pub fn describe(self, trace: &Trace, order: &Order) -> Fault {
        let (event, cause) = (trace.cite(self.event), trace.cite(self.cause));
        match self.mismatch {
            Mismatch::Cycle => event.cycle(cause),
            Mismatch::Forgets(position) => {
                let other = ProcessId(position as u32);
                let known = trace.entry(other.at(order.known(self.cause, other))).counter;
                event.forgets(cause, trace.name(other), known)
            }
        }
    }
}
