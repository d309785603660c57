//! The steps at which an avoiding observation gets out of the predicate's way.

use super::Schedule;
use crate::predicate::{Formula, changes};
use crate::trace::{EventId, Order, ProcessId, Rank};

/// Evidence must not cost more than the verdict, so only this many nodes are evaluated for it.
const MOST_WORK: usize = 400_000;

/// The observation takes `taken` while `delayed` waits. Going to `delayed` first would make the predicate hold.
#[derive(Clone, Copy, Debug)]
pub struct Swerve {
    pub taken: EventId,
    pub delayed: EventId,
}

/// For each process that a formula reads, the ranks at which its terms change.
pub struct Turns(pub Vec<Lane>);

pub struct Lane {
    pub process: ProcessId,
    pub ranks: Vec<Rank>,
}

impl Turns {
    pub fn of(formula: &Formula) -> Self {
        let mut terms = formula.leaves();
        terms.sort_by_key(|term| (term.process, term.identity()));
        terms.dedup_by_key(|term| term.identity());
        let lanes = terms.chunk_by(|a, b| a.process == b.process);
        Self(
            lanes
                .map(|terms| Lane { process: terms[0].process, ranks: changes(terms.iter().copied()) })
                .collect(),
        )
    }
}

impl Lane {
    /// The index of the last change at or before `rank`.
    pub fn position(&self, rank: Rank) -> usize {
        self.ranks.partition_point(|&change| change <= rank) - 1
    }

    pub fn next_change(&self, rank: Rank) -> Option<EventId> {
        self.ranks.get(self.position(rank) + 1).map(|&rank| self.process.at(rank))
    }
}

/// The first `most` swerves, or as many as a bounded look finds.
pub fn swerves(order: &Order, formula: &Formula, schedule: &Schedule, most: usize) -> Vec<Swerve> {
    let Turns(lanes) = Turns::of(formula);
    let mut looks = MOST_WORK / (formula.size() * lanes.len().max(1)) + 1;
    let (mut cut, mut behind) = (order.bottom(), order.bottom());
    let (mut swerves, mut dangers): (Vec<Swerve>, Vec<EventId>) = Default::default();
    let mut look = |taken: Option<EventId>, swerves: &mut Vec<Swerve>, looks: &mut usize| {
        taken.into_iter().for_each(|taken| behind[taken.process] = taken.rank);
        let is_change = |event: EventId| {
            lanes
                .iter()
                .any(|lane| lane.process == event.process && lane.ranks.binary_search(&event.rank).is_ok())
        };
        if *looks == 0 || !taken.is_none_or(is_change) {
            return;
        }
        *looks -= 1;
        let is_danger = |&event: &EventId| {
            let mut there = behind.clone();
            there.join(order.clock(event));
            formula.holds_at(&there).unwrap_or(false)
        };
        let now: Vec<_> = lanes
            .iter()
            .filter_map(|lane| lane.next_change(behind[lane.process]))
            .filter(is_danger)
            .collect();
        let defused = dangers.iter().find(|danger| !now.contains(danger));
        swerves.extend(taken.zip(defused).map(|(taken, &delayed)| Swerve { taken, delayed }));
        dangers = now;
    };
    look(None, &mut swerves, &mut looks);
    for goal in schedule.all_goals(order) {
        if swerves.len() >= most || looks == 0 {
            break;
        }
        order.advance(&mut cut, goal, |event| look(Some(event), &mut swerves, &mut looks));
    }
    swerves.truncate(most);
    swerves
}
