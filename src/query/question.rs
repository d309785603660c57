//! The questions that have a short answer, and how each is put to the detectors.

use std::time::Instant;

use rayon::prelude::*;

use super::{Answer, Case, Cases, Evidence, Inquiry, Miss, Outcome, Snapshot, Status};
use crate::budget::{Allowance, Halt, Limits, Progress};
use crate::detect::{self, Detector, Ending, Extreme, Inevitability, Method, Proof};
use crate::lattice;
use crate::predicate::{Binder, Expr, Key, Predicate, Sense, TermId};
use crate::problem::Problem;
use crate::trace::{Cut, ProcessId, Trace, Value};

/// Decisive steps given for an avoiding observation.
const MOST_SWERVES: usize = 6;

#[derive(Clone, Debug)]
pub enum Question {
    /// Is there a cut where the predicate is as the sense says?
    Possibly(Predicate, Sense),
    Definitely {
        predicate: Predicate,
        open_ended: bool,
    },
    Finally(Predicate),
    Range(Predicate),
    /// How many cuts are there, or how many where this holds?
    Count(Option<Predicate>),
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub limits: Limits,
    pub progress: Progress,
    pub method: Option<Method>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// The verdict, and the cut or observation that comes with it at no cost.
    Verdict,
    Evidence,
}

/// A question bound to one execution.
pub enum Bound {
    Expr(Expr<TermId>),
}

/// The answers for one execution, one for each combination of keys.
pub struct Answers<'a> {
    pub trace: &'a Trace,
    pub list: Vec<Answer>,
    pub uses_index: Option<bool>,
    /// Kept so that evidence can be gathered later, for the few answers that are shown.
    cases: Option<Cases<'a, Bound>>,
}

impl Answers<'_> {
    pub fn status(&self) -> Status {
        Status::worst(self.list.iter().map(Answer::status))
    }
}

impl Question {
    pub fn predicates(&self) -> Vec<&Predicate> {
        match self {
            Self::Possibly(predicate, _) | Self::Definitely { predicate, .. } => vec![predicate],
            Self::Finally(predicate) | Self::Range(predicate) => vec![predicate],
            Self::Count(filter) => filter.iter().collect(),
        }
    }

    /// Asks of every readable execution and every key, on all cores. The results are in order.
    pub fn ask<'a>(&self, inquiry: &'a Inquiry, settings: &Settings) -> Vec<Answers<'a>> {
        let executions = &inquiry.run.executions;
        let ask_of = |(index, execution): (usize, &'a Result<Trace, _>)| {
            let trace = execution.as_ref().ok()?;
            let cases = match inquiry.cases(index, |binder| self.bind(binder)) {
                Ok(cases) => cases,
                Err(problem) => {
                    return Some(Answers {
                        trace,
                        list: vec![Answer::new(&[], self.error(problem))],
                        uses_index: None,
                        cases: None,
                    });
                }
            };
            let allowance = Allowance::start(settings.limits, &settings.progress)
                .shared(executions.len() * cases.combinations.len());
            let detail = if inquiry.key_names.is_empty() { Detail::Evidence } else { Detail::Verdict };
            let list = cases
                .combinations
                .par_iter()
                .map(|keys| self.answer(&cases, keys, &allowance, settings, detail))
                .collect();
            Some(Answers {
                trace,
                list,
                uses_index: cases.uses_index(),
                cases: (detail == Detail::Verdict).then_some(cases),
            })
        };
        executions.par_iter().enumerate().filter_map(ask_of).collect()
    }

    /// One of `answers`, with its evidence.
    pub fn with_evidence(&self, answers: &Answers, index: usize, settings: &Settings) -> Answer {
        let known = &answers.list[index];
        let allowance = Allowance::start(settings.limits, &settings.progress);
        let cases = answers.cases.as_ref().filter(|_| known.status().verdict().is_some());
        let again =
            cases.map(|cases| self.answer(cases, &known.keys, &allowance, settings, Detail::Evidence));
        again.filter(|again| again.status() == known.status()).unwrap_or_else(|| known.clone())
    }

    fn bind(&self, binder: &mut Binder) -> Result<Bound, Problem> {
        Ok(match self {
            Self::Possibly(predicate, sense) => Bound::Expr(binder.condition(&predicate.root, *sense)?),
            Self::Definitely { predicate, .. } | Self::Finally(predicate) | Self::Count(Some(predicate)) => {
                Bound::Expr(binder.condition(&predicate.root, Sense::True)?)
            }
            Self::Range(number) => Bound::Expr(binder.number(&number.root)?),
            Self::Count(None) => Bound::Expr(Expr::Const(Value::Bool(true))),
        })
    }

    fn error(&self, problem: Problem) -> Outcome {
        let place = self
            .predicates()
            .first()
            .filter(|_| problem.excerpts().is_empty())
            .map(|predicate| predicate.span.excerpt(""));
        Outcome::Error(place.into_iter().fold(problem, Problem::at))
    }

    fn answer(
        &self,
        cases: &Cases<Bound>,
        keys: &[Key],
        allowance: &Allowance,
        settings: &Settings,
        detail: Detail,
    ) -> Answer {
        let (budget, started) = (allowance.budget(), Instant::now());
        let mut detector = Detector::new(&cases.trace.order, &budget, settings.method);
        let mut unset = Vec::new();
        let decided = cases.case(keys).and_then(|case| {
            if detail == Detail::Evidence {
                unset = case.unset_at_first();
            }
            Asker { case: &case, detector: &mut detector, detail }.decide(self, &cases.bound)
        });
        let outcome = decided.unwrap_or_else(|halt| match halt {
            Halt::Spent(resource) => Outcome::Undecided(resource),
            other => self.error(other.into()),
        });
        Answer { work: detector.work, elapsed: started.elapsed(), unset, ..Answer::new(keys, outcome) }
    }
}

struct Asker<'a, 'b> {
    case: &'a Case<'a>,
    detector: &'a mut Detector<'b>,
    detail: Detail,
}

impl Asker<'_, '_> {
    fn decide(&mut self, question: &Question, bound: &Bound) -> Result<Outcome, Halt> {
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
                let show =
                    |Extreme { value, cut }| self.snapshot(expr, &cut).map(|snapshot| (value, *snapshot));
                Outcome::Range(
                    ends.map(|(least, greatest)| Ok(Box::new([show(least)?, show(greatest)?])))
                        .transpose()?,
                )
            }
            (Question::Count(_), Bound::Expr(expr)) => {
                self.detector.work.used(Method::Boxes);
                Outcome::Count(lattice::count_where(order, &case.condition(expr)?, self.detector.budget)?)
            }
        })
    }

    fn wants_evidence(&self) -> bool {
        self.detail == Detail::Evidence
    }

    fn snapshot(&self, expr: &Expr<TermId>, cut: &Cut) -> Result<Box<Snapshot>, Halt> {
        if self.wants_evidence() { self.case.snapshot(expr, cut) } else { Ok(Snapshot::bare(cut.clone())) }
            .map(Box::new)
    }

    fn possibly(&mut self, expr: &Expr<TermId>) -> Result<Outcome, Halt> {
        let (formula, order) = (self.case.condition(expr)?, self.detector.order);
        // The initial cut is the plainest witness there is, and usually a sign of a missing condition.
        let initially = self.detector.forced.is_none() && formula.holds_at(&order.bottom())?;
        if let Some(cut) = if initially { Some(order.bottom()) } else { self.detector.possibly(&formula)? } {
            return Ok(Outcome::Verdict(true, Evidence::Witness(self.snapshot(expr, &cut)?)));
        }
        if !self.wants_evidence() {
            return Ok(Outcome::Verdict(false, Evidence::Omitted));
        }
        let closest = self.detector.closest.as_ref().filter(|_| self.detector.work.parts == 1);
        let miss = detect::near_miss(order, &formula, closest).and_then(|near| {
            let with_values = |obstacle: detect::Obstacle| {
                Some((obstacle.clone(), self.case.snapshot(expr, &obstacle.states).ok()?))
            };
            let (nearest, obstacle) =
                (self.case.snapshot(expr, &near.cut).ok()?, near.obstacle.and_then(with_values));
            Some(Box::new(Miss { nearest, is_exact: closest.is_some(), obstacle }))
        });
        Ok(Outcome::Verdict(false, Evidence::Impossible(miss)))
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
                        Proof::Overlap(stays) => Some(stays.iter().fold(order.bottom(), |mut cut, stay| {
                            cut.join(order.clock(stay.process.at(stay.run.start)));
                            cut
                        })),
                        Proof::Passage(state) => Some(order.past(*state)),
                        Proof::Blocked(_) | Proof::Exhausted => None,
                    };
                    Outcome::Verdict(
                        true,
                        Evidence::Inevitable(proof, cut.map(|cut| self.snapshot(expr, &cut)).transpose()?),
                    )
                }
                Inevitability::Avoidable(schedule) => {
                    let swerves = if self.wants_evidence() {
                        detect::swerves(order, &formula, &schedule, MOST_SWERVES)
                    } else {
                        Vec::new()
                    };
                    Outcome::Verdict(false, Evidence::Avoidable(schedule, swerves))
                }
            },
        )
    }
}
