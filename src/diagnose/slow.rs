//! Why did it take so long from one event to another? The critical path: back from the later event, always through
//! the cause that came last, since that is the one it waited for.

use crate::trace::{EventId, Link, Nanoseconds, Order, Times};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    pub from: EventId,
    pub to: EventId,
    pub link: Link,
    /// Negative where the clocks of two processes disagree.
    pub time: Nanoseconds,
}

/// `start` must happen before `end`, and both have times. Events with no time are passed over.
pub fn critical_path(order: &Order, times: &Times, start: EventId, end: EventId) -> Vec<Hop> {
    let (mut hops, mut at, mut to, mut link) = (Vec::new(), end, end, Link::Local);
    while at != start {
        let causes = [at.process.at(at.rank - 1)]
            .into_iter()
            .chain(order.senders(at))
            .filter(|&cause| order.reaches(start, cause));
        // On a tie the last one wins, which is a message.
        let Some(from) = causes.max_by_key(|&cause| times.of(cause)) else { break };
        link = if from.process == at.process { link } else { Link::Message };
        if let Some((sent, arrived)) = times.of(from).zip(times.of(to)) {
            hops.push(Hop { from, to, link, time: Nanoseconds(arrived.0 - sent.0) });
            (to, link) = (from, Link::Local);
        }
        at = from;
    }
    hops.reverse();
    hops
}

/// The time that the path spends on one kind of link.
pub fn total(hops: &[Hop], link: Link) -> Nanoseconds {
    Nanoseconds(hops.iter().filter(|hop| hop.link == link).map(|hop| hop.time.0).sum())
}
