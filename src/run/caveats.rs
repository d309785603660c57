//! What an answer about spans rests on, beyond what was recorded for certain.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use arcstr::ArcStr;

use super::answer::Answer;
use super::case::Case;
use super::evidence::Outline;
use super::missing::LeftOut;
use super::question::{BoundQuestion, OrderUse};
use super::settings::{Detail, Settings};
use super::sighting::Sighting;
use super::solver::Solver;
use crate::base::budget::Allowance;
use crate::base::value::Nanoseconds;
use crate::execution::order::{Cut, EventId, ProcessId};
use crate::execution::{Phase, Spans};
use crate::predicate::{TermId, Terms};

/// Asking again without the replies gets this long, and a few times what the answer took.
const LEAST_TIME: Duration = Duration::from_secs(2);
/// How many earlier changes of a count each change is compared with.
const MOST_NEIGHBOURS: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Caveats {
    /// What `--lenient` let pass.
    pub left_out: Option<Arc<LeftOut>>,
    /// `None` if the answer is the same without the assumed replies.
    pub replies: Option<ReplyDependence>,
    pub close_events: Option<CloseEvents>,
    /// It may need sibling spans to be in turn.
    pub has_turns: bool,
    /// It needs those on different threads to be, which `--lenient` let pass.
    pub trusts_threads: bool,
    /// A wait that was not recorded, and whose order may rule out what it found.
    pub unseen_wait: Option<ArcStr>,
    /// Whether what it found also held as the run went.
    pub sighting: Option<Sighting>,
}

/// Whether an answer needs the replies that are assumed among spans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReplyDependence {
    Needed,
    /// The answer without them was not found in time.
    Unknown,
}

/// Two events of one process that change its counts in different ways, and are closer than its clock can tell.
#[derive(Clone, Copy, Debug)]
pub struct CloseEvents {
    pub events: [EventId; 2],
    pub tick: Nanoseconds,
}

/// Whether it is an answer about spans that the order of their events could change.
fn depends_on_order(answer: &Answer, case: &Case) -> bool {
    let is_decided = answer.status().verdict().is_some();
    case.execution.spans.is_some() && is_decided && answer.question.order_use() != OrderUse::Ignored
}

impl CloseEvents {
    pub(super) fn of(answer: &Answer, case: &Case) -> Option<Self> {
        let spans = case.execution.spans.as_ref().filter(|_| depends_on_order(answer, case))?;
        let witness = if let Outline::Witness(snapshot) = answer.evidence().outline() {
            Some(&snapshot.cut)
        } else {
            None
        };
        let mut instances =
            case.order.processes().filter(|&process| case.execution.first_namesake(process) == process);
        instances.find_map(|process| case.close_events(spans, process, witness))
    }
}

impl Caveats {
    pub(super) fn of(answer: &Answer, case: Case, bound: &dyn BoundQuestion, allowance: &Allowance) -> Self {
        if !depends_on_order(answer, &case) {
            return Self::default();
        }
        let allowance = allowance.at_most(LEAST_TIME + 4 * answer.elapsed);
        Self {
            close_events: CloseEvents::of(answer, &case),
            has_turns: Self::needs_turns(answer, &case),
            unseen_wait: Self::unseen_wait(answer, &case),
            sighting: bound.sighting(&case, &answer.outcome),
            replies: dependence(answer, case, bound, &allowance),
            ..Self::default()
        }
    }

    pub(super) fn unseen_wait(answer: &Answer, case: &Case) -> Option<ArcStr> {
        let lasting = answer.question.lasting_verdict();
        let stands = lasting.is_some() && answer.status().verdict() != lasting
            || answer.question.weighs_unseen_waits() && !case.execution.gaps.is_lenient;
        case.execution.spans.as_ref().filter(|_| !stands)?.unseen_waits().next().map(|(_, what)| what)
    }

    /// Only a verdict that nothing was found is spoken of, since that is the one that lets a race pass.
    pub(super) fn needs_turns(answer: &Answer, case: &Case) -> bool {
        let opposite = answer.question.lasting_verdict().map(|lasting| !lasting);
        case.recorded.has_turns()
            && !case.wanted().is_empty()
            && opposite.is_some()
            && answer.status().verdict() == opposite
    }
}

fn dependence<'a>(
    answer: &Answer,
    case: Case<'a>,
    bound: &dyn BoundQuestion,
    allowance: &'a Allowance,
) -> Option<ReplyDependence> {
    let stands = answer.status().verdict() == answer.question.lasting_verdict();
    if stands || case.wanted().len() < 2 {
        return None;
    }
    let (case, settings) = (case.without_replies(allowance)?, Settings::default());
    if !case.in_flight.is_empty() {
        return Some(ReplyDependence::Unknown);
    }
    match bound.decide(&mut Solver::new(&case, &settings, Detail::Verdict)) {
        Ok(without) => (!without.agrees_with(&answer.outcome)).then_some(ReplyDependence::Needed),
        Err(_) => Some(ReplyDependence::Unknown),
    }
}

/// An event at which some counts change.
struct Change {
    event: EventId,
    time: Nanoseconds,
    /// A bit for each count that rises, and for each that falls.
    effect: u64,
}

impl Case<'_> {
    /// With a witness, only a pair that it separates matters.
    fn close_events(&self, spans: &Spans, process: ProcessId, witness: Option<&Cut>) -> Option<CloseEvents> {
        let mut changes: Vec<_> =
            self.execution.namesakes(process).flat_map(|strand| self.changes(strand)).collect();
        if changes.len() < 2 {
            return None;
        }
        changes.sort_by_key(|change| self.execution.as_recorded(change.event));
        let store = &spans.store;
        let tick = Nanoseconds(store.instances.of(spans.at(changes.first()?.event)?.record()).tick.into());
        // Between two strands of a trace, it is not the clock that gives the order.
        let is_beyond_clock = |earlier: EventId, later: EventId| {
            let are_apart = earlier.process != later.process;
            let (Some(earlier), Some(later)) = (spans.at(earlier), spans.at(later)) else { return false };
            are_apart && earlier.record().trace == later.record().trace
                || earlier.phase == Phase::Start
                    && spans.ancestors(later.span).any(|span| span == earlier.span)
        };
        let is_separated =
            |earlier, later| witness.is_none_or(|cut| cut.includes(earlier) && !cut.includes(later));
        let mut recent: VecDeque<Change> = VecDeque::new();
        for change in changes {
            while recent.len() > MOST_NEIGHBOURS
                || recent.front().is_some_and(|oldest| change.time.0 - oldest.time.0 >= tick.0)
            {
                recent.pop_front();
            }
            let clashes = |earlier: &&Change| {
                earlier.effect != change.effect
                    && is_separated(earlier.event, change.event)
                    && !is_beyond_clock(earlier.event, change.event)
            };
            if let Some(earlier) = recent.iter().rfind(clashes) {
                return Some(CloseEvents { events: [earlier.event, change.event], tick });
            }
            recent.push_back(change);
        }
        None
    }

    fn changes(&self, process: ProcessId) -> Vec<Change> {
        let mut changes = Vec::new();
        for (number, &index) in self.machines[process].span_counts.iter().enumerate() {
            let column = self.column(TermId { process, index });
            for (&rank, values) in column.starts[1..].iter().zip(column.values.windows(2)) {
                let (event, falls) = (process.at(rank), values[1].as_f64() < values[0].as_f64());
                let effect = 1 << ((2 * number + usize::from(falls)) % 64);
                changes.extend(self.execution.time_of(event).map(|time| Change { event, time, effect }));
            }
        }
        changes.sort_by_key(|change| change.event);
        changes.dedup_by(|next, first| {
            let is_same = next.event == first.event;
            if is_same {
                first.effect |= next.effect;
            }
            is_same
        });
        changes
    }
}
