//! A smallest execution for each relation, found by trying all small ones.

use super::{Interval, Pair, Relation, TimeModel};
use crate::predicate::Run;
use crate::trace::{Order, ProcessId, Rank};

/// Every relation occurs between two processes of at most this many events.
const MOST_EVENTS: Rank = 4;

/// All the ways in which `events` events can come to know, in order, of up to `most` events of another process.
fn knowledge(events: Rank, most: Rank) -> Vec<Vec<Rank>> {
    (0..events).fold(vec![vec![0]], |starts, _| {
        let longer = |start: &Vec<Rank>| {
            (start[start.len() - 1]..=most).map(|known| [&start[..], &[known]].concat()).collect::<Vec<_>>()
        };
        starts.iter().flat_map(longer).collect()
    })
}

/// Every order between two processes with these numbers of events.
pub fn two_process_orders(first: Rank, second: Rank) -> Vec<Order> {
    let (mut orders, of_second) = (Vec::new(), knowledge(second, first));
    for a in knowledge(first, second) {
        for b in of_second.iter().filter(|b| (1..=first).all(|rank| b[a[rank as usize] as usize] < rank)) {
            let a_rows = a.iter().zip(0..).flat_map(|(&known, rank)| [rank, known]).collect();
            let b_rows = b.iter().zip(0..).flat_map(|(&known, rank)| [known, rank]).collect();
            orders.push(Order::new(vec![a_rows, b_rows]));
        }
    }
    orders
}

/// Two processes whose whole lives, of two events at least, stand in `relation`.
pub fn example(relation: Relation) -> Option<(Order, Pair)> {
    let sizes = (2..=MOST_EVENTS).flat_map(|first| (2..=MOST_EVENTS).map(move |second| (first, second)));
    let classified = sizes.flat_map(|(first, second)| two_process_orders(first, second)).map(|order| {
        let life = |process| Interval { process, run: Run { start: 1, end: order.last_rank(process) } };
        let pair = Pair::new(&order, life(ProcessId(0)), life(ProcessId(1)), TimeModel::Discrete);
        (order, pair)
    });
    let size = |order: &Order| order.events().map(|event| 1 + order.senders(event).len()).sum::<usize>();
    classified.filter(|(_, pair)| pair.relation == relation).min_by_key(|(order, _)| size(order))
}
