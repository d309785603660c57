//! Definitely, for any predicate: the search for an observation that avoids it.
//!
//! The problem is coNP-complete, but logs are hard only in a few places. Each round walks the whole lattice
//! greedily, widens its search where it stalls, and notes the stalls that it cannot get round. With none, the
//! walk is the answer. Otherwise each stall is examined for a local proof that no observation passes it. Every
//! round has four times the effort of the last, so one of the two succeeds in the end.

mod harmless;
mod hills;
mod proof;
mod sweep;
mod terrain;
mod walk;

use self::sweep::LevelSearch;
use self::terrain::Terrain;
use self::walk::PathOrProof;
use super::detector::Detector;
use super::inevitability::{Inevitability, Proof, Schedule};
use super::work::Method;
use crate::budget::Halt;
use crate::lattice::Reduction;
use crate::order::ProcessId;

/// The steps that the first round may spend on one stall.
const FIRST_EFFORT: u64 = 1 << 20;

/// An observation may end where one of `stops`, which are processes of the full order, has ended.
pub fn search(
    detector: &mut Detector,
    reduction: &Reduction,
    stops: &[ProcessId],
) -> Result<Inevitability, Halt> {
    let method = detector.forced.unwrap_or(Method::LocalProof);
    let mut terrain = Terrain::new(reduction, stops, detector.budget, &mut detector.work);
    let outcome = match method {
        Method::LocalProof => in_rounds(&mut terrain),
        Method::Reachability => exhaustively(&mut terrain),
        _ => Err(Halt::Unsuited),
    };
    terrain.work.boxes += terrain.boxes.examined;
    let is_local = matches!(outcome, Ok(Err(Proof::Passage(_) | Proof::Blocked(_))))
        || terrain.work.orderings_learnt > 0;
    detector.work.used(if is_local { method } else { Method::Reachability });
    Ok(match outcome? {
        Ok(path) => Inevitability::Avoidable(Schedule {
            goals: reduction.full_events(&path),
            stops: !stops.is_empty(),
        }),
        Err(proof) => Inevitability::Inevitable(proof),
    })
}

fn exhaustively(terrain: &mut Terrain) -> Result<PathOrProof, Halt> {
    let mut sweep = LevelSearch::from(&terrain.order.bottom());
    while !sweep.is_blocked() {
        if let Some(path) = sweep.path_to_end(terrain) {
            return Ok(Ok(path));
        }
        sweep.advance(terrain, usize::MAX)?;
        terrain.work.avoided_events += 1;
    }
    Ok(Err(Proof::Exhausted))
}

fn in_rounds(terrain: &mut Terrain) -> Result<PathOrProof, Halt> {
    let (mut effort, mut guide, mut examined) =
        (terrain.budget.threshold(FIRST_EFFORT).max(1), Vec::new(), 0);
    loop {
        let mut stalls = match walk::walk(terrain, &mut guide, effort)? {
            walk::Walked::Settled(outcome) => return Ok(outcome),
            walk::Walked::Stalled(stalls) => stalls,
        };
        stalls.sort_by(|a, b| b.severity.total_cmp(&a.severity));
        if let Some(proof) = proof::attempt(terrain, &stalls, examined, effort)? {
            return Ok(Err(proof));
        }
        (effort, examined) = (effort.saturating_mul(4), examined + 1);
    }
}
