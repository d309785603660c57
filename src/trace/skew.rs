//! The order that wall clocks add when they agree to within a known skew.

use super::{Blemish, EventId, Fault, Nanoseconds, Rank, Times, Trace, Warnings, closure};

/// Orders `e` before `f` wherever `time(e) + skew < time(f)`.
pub fn impose(trace: &mut Trace, skew: Nanoseconds, warnings: &mut Warnings) -> Result<(), Fault> {
    let times = Times::read(trace)?;
    // A cycle through any number of causal and timed edges would need one such pair, so no cycle is left.
    if let Some(Inversion { cause, effect, gap }) =
        widest_inversion(trace, &times).filter(|found| found.gap > skew)
    {
        let (first, second) = (trace.event_name(cause), trace.event_name(effect));
        let fault = Fault::new(format!("{first} happens before {second}, but its time is {gap} later")).help(
            format!("the clocks differ by more than {skew}; the smallest skew that fits is --skew {gap}"),
        );
        return Err(trace.mark(
            trace.mark(fault, cause, "the cause"),
            effect,
            "its effect, with an earlier time",
        ));
    }
    let earliest_from: Vec<Vec<i128>> = (trace.order.processes())
        .map(|process| {
            let mut earliest = i128::MAX;
            let mut suffix: Vec<_> = (trace.order.events_of(process).rev())
                .map(|event| {
                    earliest = times.of(event).map_or(earliest, |time| earliest.min(time.0));
                    earliest
                })
                .collect();
            suffix.reverse();
            suffix
        })
        .collect();
    for event in trace.order.events().collect::<Vec<_>>() {
        let Some(time) = times.of(event) else {
            let fault = || Fault::new("an event has no time, so --skew cannot place it");
            warnings.add(Blemish::NoTime, || trace.mark(fault(), event, "no time"));
            continue;
        };
        for (known, earliest) in trace.order.clock_mut(event).iter_mut().zip(&earliest_from) {
            *known = (*known).max(earliest.partition_point(|&earlier| earlier < time.0 - skew.0) as Rank);
        }
    }
    closure::close(&mut trace.order).map(drop).map_err(|flaw| flaw.describe(trace))
}

/// A cause whose time is later than its effect's.
struct Inversion {
    cause: EventId,
    effect: EventId,
    gap: Nanoseconds,
}

fn widest_inversion(trace: &Trace, times: &Times) -> Option<Inversion> {
    let order = &trace.order;
    let latest_until: Vec<Vec<EventId>> = (order.processes())
        .map(|process| {
            let latest = |so_far: &mut EventId, rank| {
                *so_far = std::cmp::max_by_key(*so_far, process.at(rank), |&event| times.of(event));
                Some(*so_far)
            };
            (0..=order.last_rank(process)).scan(process.at(0), latest).collect()
        })
        .collect();
    let inversion = |effect: EventId| {
        let causes = order.processes().map(|other| latest_until[other][order.known(effect, other) as usize]);
        let cause = causes.max_by_key(|&cause| times.of(cause))?;
        Some(Inversion { cause, effect, gap: Nanoseconds(times.of(cause)?.0 - times.of(effect)?.0) })
    };
    order.events().filter_map(inversion).max_by_key(|found| found.gap)
}
