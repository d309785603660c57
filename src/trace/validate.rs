//! Checks that the clocks describe a partial order.

use rayon::prelude::*;

use super::{EventId, Fault, Order, Process, ProcessId, Senders, Trace, within};

const REPAIR_HELP: &str = "--repair fills in what such clocks must have known";

#[derive(Clone, Copy, Debug)]
pub enum Flaw {
    /// `event` does not know all that its direct `cause` knew.
    Forgets { event: EventId, cause: EventId },
    /// Each of the two is in the other's past.
    Cycle { event: EventId, cause: EventId },
}

/// Returns the number of messages. Checking each event against its direct causes is enough: their clocks are
/// strictly smaller, so by induction they cover its whole past.
pub fn check(order: &Order) -> Result<usize, Flaw> {
    let check_process = |process: ProcessId| {
        let (mut senders, mut messages) = (Senders::default(), 0);
        for event in order.events_of(process) {
            let previous = process.at(event.rank - 1);
            if !within(order.clock(previous), order.clock(event)) {
                return Err(Flaw::Forgets { event, cause: previous });
            }
            for &cause in order.find_senders(event, &mut senders) {
                messages += 1;
                if order.reaches(event, cause) {
                    return Err(Flaw::Cycle { event, cause });
                }
                if !within(order.clock(cause), order.clock(event)) {
                    return Err(Flaw::Forgets { event, cause });
                }
            }
        }
        Ok(messages)
    };
    let counts: Vec<_> =
        (0..order.width() as u32).into_par_iter().map(ProcessId).map(check_process).collect();
    counts.into_iter().sum()
}

impl Flaw {
    pub fn describe(self, trace: &Trace) -> Fault {
        let name = |event| trace.event_name(event);
        match self {
            Self::Cycle { event, cause } => {
                let message = format!("{} and {} each happen before the other", name(event), name(cause));
                let fault = Fault::new(message).help("no execution has such a cycle; were two runs mixed?");
                let fault = trace.mark(fault, event, format!("comes after {}", name(cause)));
                trace.mark(fault, cause, format!("comes after {}", name(event)))
            }
            Self::Forgets { event, cause } => {
                let order = &trace.order;
                let lost =
                    order.processes().find(|&other| order.known(cause, other) > order.known(event, other));
                let lost = lost.unwrap_or(cause.process);
                if cause.process == event.process {
                    return backwards(&trace.processes[event.process], event.rank as usize, trace.name(lost));
                }
                let lost = name(lost.at(order.known(cause, lost)));
                let message =
                    format!("the clock of {} lacks what its cause {} knew", name(event), name(cause));
                let fault =
                    trace.mark(Fault::new(message).help(REPAIR_HELP), cause, format!("knows of {lost}"));
                trace.mark(fault, event, format!("knows of {}, but not of {lost}", name(cause)))
            }
        }
    }
}

/// The entry for `other` falls between the event at `index` and the one before it.
pub fn backwards(process: &Process, index: usize, other: &str) -> Fault {
    let (before, after) = (&process.entries[index - 1], &process.entries[index]);
    let message = format!("the clock of {0} goes backwards at {0}:{1}", process.name, after.counter);
    let fault = process.mark(Fault::new(message).help(REPAIR_HELP), before, format!("knows more of {other}"));
    process.mark(fault, after, format!("comes later, and knows less of {other}"))
}
