//! Puts one question to the detectors, for one execution and key, and gathers the evidence.

use super::question::Bound;
use super::{Case, Detail, Evidence, Miss, Outcome, Question, Snapshot};
use crate::budget::Halt;
use crate::detect::{self, Detector, Ending, Extreme, Inevitability, Method, Proof, Schedule};
use crate::lattice;
use crate::predicate::{Expr, Formula, Operator, TermId};
use crate::temporal::{self, Atom, Claim, Counterexample, Proposition};
use crate::trace::{Cut, ProcessId};

/// Decisive steps given for an avoiding observation.
const MOST_SWERVES: usize = 6;

pub struct Asker<'a, 'b> {
    pub case: &'a Case<'a>,
    pub detector: &'a mut Detector<'b>,
    pub detail: Detail,
    /// Whether an observation is printed whole, even if no other evidence is.
    pub shows_observation: bool,
}

impl Asker<'_, '_> {
    pub fn decide(&mut self, question: &Question, bound: &Bound) -> Result<Outcome, Halt> {
        let (case, order) = (self.case, &self.case.trace.order);
        Ok(match (question, bound) {
            (Question::Possibly(..), Bound::Expr(expr)) => self.possibly(expr)?,
            (Question::Definitely { open_ended, .. }, Bound::Expr(expr)) => {
                self.definitely(expr, *open_ended)?
            }
            (Question::Finally(_), Bound::Expr(expr)) => {
                let holds = expr.value_in(order.top(), case, case.keys)?.is_true();
                let snapshot = self.wants_evidence().then(|| self.snapshot(expr, order.top())).transpose()?;
                Outcome::Verdict(holds, snapshot.map_or(Evidence::Omitted, Evidence::Final))
            }
            (Question::Range(_), Bound::Expr(expr)) => {
                let number = case.formula(expr)?;
                let ends = self.detector.least(&number)?.zip(self.detector.greatest(&number)?);
                let show = |Extreme { value, cut }| {
                    case.recheck_cut(&cut)?;
                    self.snapshot(expr, &cut).map(|snapshot| (value, *snapshot))
                };
                Outcome::Range(
                    ends.map(|(least, greatest)| Ok(Box::new([show(least)?, show(greatest)?])))
                        .transpose()?,
                )
            }
            (Question::Count(_), Bound::Expr(expr)) => {
                self.detector.work.used(Method::Boxes);
                Outcome::Count(lattice::count_where(order, &case.condition(expr)?, self.detector.budget)?)
            }
            (Question::Ltl(_), Bound::Claim(claim)) => self.ltl(claim)?,
            (Question::Protocol(protocol), Bound::Protocol(bound)) => {
                let matcher = case.matcher(protocol, bound, self.detector.budget)?;
                let breaches = matcher.breaches()?;
                Outcome::Verdict(breaches.is_empty(), Evidence::Steps(breaches, matcher.event_count()))
            }
            (Question::Match(matching), Bound::Selections(selections)) => {
                self.detector.work.used(Method::Intervals);
                matching.decide(case, selections, self.detector.budget)?
            }
            (Question::EveryPair(pairs), Bound::Selections(selections)) => {
                self.detector.work.used(Method::Intervals);
                pairs.decide(case, selections, self.detector.budget)?
            }
            _ => unreachable!("a question is decided with what it bound"),
        })
    }

    fn wants_evidence(&self) -> bool {
        self.detail >= Detail::Evidence
    }

    /// An observation takes as long to check as to print, which is too long for each of many keys.
    fn shown_schedule<'a>(&self, evidence: &'a Evidence) -> Option<&'a Schedule> {
        evidence.schedule().filter(|_| self.wants_evidence() || self.shows_observation)
    }

    /// If the budget ends here the verdict stands, with only its cut.
    fn snapshot(&self, expr: &Expr<TermId>, cut: &Cut) -> Result<Box<Snapshot>, Halt> {
        match self.wants_evidence().then(|| self.case.snapshot(expr, cut)) {
            None | Some(Err(Halt::Spent(_))) => Ok(Box::new(Snapshot::bare(cut.clone()))),
            Some(snapshot) => snapshot.map(Box::new),
        }
    }

    fn ltl(&mut self, claim: &Claim<Atom>) -> Result<Outcome, Halt> {
        let (case, order) = (self.case, self.detector.order);
        let propositions = claim.try_map(&|atom| {
            Ok(Proposition {
                holds: case.condition(&atom.holds)?,
                fails: case.condition(&atom.fails)?,
                sources: vec![&atom.fails],
            })
        })?;
        let evidence = match temporal::check(self.detector, propositions)? {
            None => return Ok(Outcome::Verdict(true, Evidence::Satisfied)),
            Some(Counterexample::Course(schedule, turns)) => Evidence::Course(schedule, turns),
            Some(Counterexample::Avoidance(schedule, now)) => self.avoidance(&now.holds, schedule),
            Some(Counterexample::Violation(cut, now)) => {
                let read = Expr::Apply(Operator::All, now.sources.into_iter().cloned().collect());
                let goals = order.processes().map(|process| process.at(cut[process])).collect();
                Evidence::Violation(Schedule::through(goals), self.snapshot(&read, &cut)?)
            }
        };
        if let Some(schedule) = self.shown_schedule(&evidence) {
            case.recheck_counterexample(claim, schedule, self.detector.budget)?;
        }
        Ok(Outcome::Verdict(false, evidence))
    }

    fn avoidance(&self, formula: &Formula, schedule: Schedule) -> Evidence {
        if !self.wants_evidence() {
            return Evidence::Avoidable(schedule, Vec::new());
        }
        match self.detector.decisive_steps(formula, &schedule, MOST_SWERVES) {
            Some(swerves) => Evidence::Avoidable(schedule, swerves),
            None => Evidence::Avoidable(Schedule::default(), Vec::new()),
        }
    }

    fn possibly(&mut self, expr: &Expr<TermId>) -> Result<Outcome, Halt> {
        let (formula, order) = (self.case.condition(expr)?, self.detector.order);
        // The initial cut is the plainest witness there is, and usually a sign of a missing condition.
        let initially = self.detector.forced.is_none() && formula.holds_at(&order.bottom())?;
        if let Some(cut) = if initially { Some(order.bottom()) } else { self.detector.possibly(&formula)? } {
            self.case.recheck_witness(expr, &cut)?;
            return Ok(Outcome::Verdict(true, Evidence::Witness(self.snapshot(expr, &cut)?)));
        }
        if self.detail < Detail::NearMiss {
            return Ok(Outcome::Verdict(false, Evidence::Omitted));
        }
        let closest = self.detector.closest.as_ref().filter(|_| self.detector.work.parts == 1);
        let Ok(near) = detect::near_miss(order, &formula, closest, self.detector.budget) else {
            return Ok(Outcome::Verdict(false, Evidence::Omitted));
        };
        let Some(near) = near else { return Ok(Outcome::Verdict(false, Evidence::Impossible(None))) };
        let with_values = || {
            let with_values = |obstacle: detect::Obstacle| {
                Some((obstacle.clone(), self.case.snapshot(expr, &obstacle.states).ok()?))
            };
            let (mut nearest, obstacle) =
                (self.case.snapshot(expr, &near.cut).ok()?, near.obstacle.and_then(with_values));
            if formula.parts(&Operator::Any).len() > 1 {
                nearest.locals.retain(|local| near.processes.contains(&local.state.process));
            }
            Some(Evidence::Impossible(Some(Box::new(Miss {
                nearest,
                is_exact: closest.is_some(),
                obstacle,
            }))))
        };
        Ok(Outcome::Verdict(false, with_values().unwrap_or(Evidence::Omitted)))
    }

    fn definitely(&mut self, expr: &Expr<TermId>, open_ended: bool) -> Result<Outcome, Halt> {
        let (formula, order) = (self.case.condition(expr)?, self.detector.order);
        let read: Vec<ProcessId> = if open_ended { expr.processes() } else { Vec::new() };
        Ok(
            match self
                .detector
                .definitely(&formula, if open_ended { Ending::Open(&read) } else { Ending::FullCut })?
            {
                Inevitability::Inevitable(proof) => {
                    let cut = match &proof {
                        Proof::Initially => Some(order.bottom()),
                        Proof::Finally => Some(order.top().clone()),
                        Proof::Overlap(spans) => Some(spans.iter().fold(order.bottom(), |mut cut, span| {
                            cut.join(order.clock(span.start()));
                            cut
                        })),
                        Proof::Passage(state) => Some(order.past(*state)),
                        Proof::Blocked(_) | Proof::Exhausted => None,
                    };
                    cut.iter().try_for_each(|cut| self.case.recheck_witness(expr, cut))?;
                    Outcome::Verdict(
                        true,
                        Evidence::Inevitable(proof, cut.map(|cut| self.snapshot(expr, &cut)).transpose()?),
                    )
                }
                Inevitability::Avoidable(schedule) => {
                    let evidence = self.avoidance(&formula, schedule);
                    if let Some(schedule) = self.shown_schedule(&evidence) {
                        self.case.recheck_avoidance(expr, schedule, &read, self.detector.budget)?;
                    }
                    Outcome::Verdict(false, evidence)
                }
            },
        )
    }
}
