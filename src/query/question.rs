//! The questions that have a short answer, and how each is put to the detectors.

use std::time::Instant;

use rayon::prelude::*;

use super::asker::Asker;
use super::{
    Answer, BoundProtocol, Cases, EveryPair, Evidence, Inquiry, Matching, Outcome, Selection, Selector,
    Status,
};
use crate::budget::{Allowance, Halt, Limits, Progress};
use crate::detect::{Detector, Method};
use crate::diagnose::protocol::Protocol;
use crate::interval::TimeModel;
use crate::predicate::{Binder, Expr, Key, Predicate, Sense, TermId};
use crate::problem::Problem;
use crate::temporal::{Atom, Claim};
use crate::trace::{Trace, Value};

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
    Ltl(Predicate),
    /// Did every logged step have what it needs in its causal past?
    Protocol(Protocol),
    Match(Matching),
    EveryPair(EveryPair),
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub limits: Limits,
    pub progress: Progress,
    pub method: Option<Method>,
    /// Also relate the intervals that witness a verdict, in this model of time.
    pub relations: Option<TimeModel>,
    /// Whole observations will be printed.
    pub observation: bool,
}

/// Among many answers, the dearer kinds of evidence are gathered only for those that are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// The verdict, and the cut or observation that comes with it at no cost.
    Verdict,
    /// Also the values and the decisive steps.
    Evidence,
    NearMiss,
}

/// A question bound to one execution.
pub enum Bound {
    Expr(Expr<TermId>),
    Selections(Vec<Selection>),
    Claim(Claim<Atom>),
    Protocol(BoundProtocol),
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
            Self::Finally(predicate) | Self::Range(predicate) | Self::Ltl(predicate) => vec![predicate],
            Self::Protocol(protocol) => protocol.predicates(),
            Self::Count(filter) => filter.iter().collect(),
            Self::Match(Matching { selectors, .. }) | Self::EveryPair(EveryPair { selectors, .. }) => {
                selectors.iter().filter_map(Selector::predicate).collect()
            }
        }
    }

    /// Asks of every readable execution and every key, on all cores. The results are in order.
    pub fn ask<'a>(&self, inquiry: &'a Inquiry, settings: &Settings) -> Vec<Answers<'a>> {
        let executions = &inquiry.run.executions;
        let ask_of = |(index, execution): (usize, &'a Result<Trace, _>)| {
            let trace = execution.as_ref().ok()?;
            let cases = match inquiry.cases(index, |binder, trace| self.bind(binder, trace)) {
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
            let detail = match (&inquiry.key_names[..], executions.len()) {
                ([], 1) => Detail::NearMiss,
                ([], _) => Detail::Evidence,
                _ => Detail::Verdict,
            };
            let list = cases
                .combinations
                .par_iter()
                .map(|keys| self.answer(&cases, keys, &allowance, settings, detail))
                .collect();
            Some(Answers {
                trace,
                list,
                uses_index: cases.uses_index(),
                cases: (detail < Detail::NearMiss).then_some(cases),
            })
        };
        executions.par_iter().enumerate().filter_map(ask_of).collect()
    }

    /// One of `answers`, with its evidence.
    pub fn with_evidence(&self, answers: &Answers, index: usize, settings: &Settings) -> Answer {
        let known = &answers.list[index];
        let allowance = Allowance::start(settings.limits, &settings.progress);
        let lacks_some = !known.keys.is_empty() || matches!(known.evidence(), Evidence::Omitted);
        let cases = answers.cases.as_ref().filter(|_| lacks_some && known.status().verdict().is_some());
        let again =
            cases.map(|cases| self.answer(cases, &known.keys, &allowance, settings, Detail::NearMiss));
        again.filter(|again| again.status() == known.status()).unwrap_or_else(|| known.clone())
    }

    fn bind(&self, binder: &mut Binder, trace: &Trace) -> Result<Bound, Problem> {
        Ok(match self {
            Self::Possibly(predicate, sense) => Bound::Expr(binder.condition(&predicate.root, *sense)?),
            Self::Definitely { predicate, .. } | Self::Finally(predicate) | Self::Count(Some(predicate)) => {
                Bound::Expr(binder.condition(&predicate.root, Sense::True)?)
            }
            Self::Ltl(formula) => Bound::Claim(Claim::bind(&formula.root, true, binder)?),
            Self::Protocol(protocol) => Bound::Protocol(BoundProtocol::new(protocol, binder)?),
            Self::Range(number) => Bound::Expr(binder.number(&number.root)?),
            Self::Count(None) => Bound::Expr(Expr::Const(Value::Bool(true))),
            Self::Match(Matching { selectors, .. }) | Self::EveryPair(EveryPair { selectors, .. }) => {
                Bound::Selections(Selector::bind_all(selectors, binder, trace)?)
            }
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
        let (mut unset, mut fine_grain) = (Vec::new(), None);
        let decided = cases.case(keys).and_then(|case| {
            if detail >= Detail::Evidence {
                unset = case.unset_at_first();
            }
            let outcome = Asker {
                case: &case,
                detector: &mut detector,
                detail,
                shows_observation: settings.observation,
            }
            .decide(self, &cases.bound)?;
            if let (Some(time), Bound::Expr(expr), Outcome::Verdict(true, evidence)) =
                (settings.relations, &cases.bound, &outcome)
            {
                fine_grain = case.fine_grain(expr, evidence, time, &mut detector)?.map(Box::new);
            }
            Ok(outcome)
        });
        let outcome = decided.unwrap_or_else(|halt| match halt {
            Halt::Spent(resource) => Outcome::Undecided(resource),
            other => self.error(other.into()),
        });
        Answer {
            work: detector.work,
            elapsed: started.elapsed(),
            unset,
            fine_grain,
            ..Answer::new(keys, outcome)
        }
    }
}
