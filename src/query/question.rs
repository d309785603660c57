//! The questions that have a short answer, and how each is put to the detectors.

use std::time::Instant;

use rayon::prelude::*;

use super::answer::{Answer, Evidence, Outcome, Status};
use super::asker::Asker;
use super::foregone::Footing;
use super::inquiry::{Cases, Inquiry};
use super::intervals::{EveryPair, Matching, Selection, Selector};
use super::snapshot::Snapshot;
use super::steps::BoundProtocol;
use crate::budget::{Account, Allowance, Limits, Progress};
use crate::detect::Method;
use crate::diagnose::protocol::Protocol;
use crate::execution::Trace;
use crate::input::Run;
use crate::interval::TimeModel;
use crate::predicate::{Binder, Expr, Key, Kind, Predicate, Sense, Temporal, TermId};
use crate::problem::Problem;
use crate::stopped::Stopped;
use crate::temporal::{Atom, Claim};
use crate::value::Value;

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
    /// Also find out whether the verdict could have been otherwise.
    pub judges_footing: bool,
}

impl Settings {
    /// For commands that have no budget flags.
    pub fn unlimited() -> Self {
        Self { limits: Limits::NONE, ..Self::default() }
    }

    /// One for each execution.
    pub fn accounts(&self, run: &Run) -> Vec<Account> {
        run.executions.iter().map(|_| Account::new(self.limits, &self.progress)).collect()
    }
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
    /// Its position among the run's executions.
    pub execution: usize,
    pub footing: Footing,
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
            let prepared = inquiry.cases(index, |binder, trace| self.bind(binder, trace)).and_then(|cases| {
                // Each answer has a cut, or the like.
                let bytes = size_of::<Answer>() + size_of::<Snapshot>() + size_of_val(&trace.order.top()[..]);
                cases.account.charge(|allowance| {
                    allowance.budget().keep((cases.combinations.len().max(1) - 1) * bytes)
                })?;
                Ok(cases)
            });
            let cases = match prepared {
                Ok(cases) => cases,
                Err(stopped) => {
                    let list = vec![Answer::new(&[], self.unanswered(stopped))];
                    return Some(Answers {
                        trace,
                        list,
                        execution: index,
                        footing: Footing::default(),
                        uses_index: None,
                        cases: None,
                    });
                }
            };
            let detail = match (&inquiry.key_names[..], executions.len()) {
                ([], 1) => Detail::NearMiss,
                ([], _) => Detail::Evidence,
                _ => Detail::Verdict,
            };
            let answer_all = |allowance: &Allowance| {
                let allowance = allowance.shared(executions.len() * cases.combinations.len());
                cases
                    .combinations
                    .par_iter()
                    .map(|keys| self.answer(&cases, keys, &allowance, settings, detail))
                    .collect()
            };
            let list = match detail {
                Detail::Verdict => cases.account.charge_most(answer_all),
                _ => cases.account.charge(answer_all),
            };
            Some(Answers {
                trace,
                list,
                execution: index,
                footing: if settings.judges_footing { Footing::of(self, &cases) } else { Footing::default() },
                uses_index: cases.uses_index(),
                cases: (detail < Detail::NearMiss).then_some(cases),
            })
        };
        executions.par_iter().enumerate().filter_map(ask_of).collect()
    }

    /// One of `answers`, with its evidence.
    pub fn with_evidence(&self, answers: &Answers, index: usize, settings: &Settings) -> Answer {
        let known = &answers.list[index];
        let lacks_some = !known.keys.is_empty() || matches!(known.evidence(), Evidence::Omitted);
        let cases = answers.cases.as_ref().filter(|_| lacks_some && known.status().verdict().is_some());
        let again = cases.map(|cases| {
            cases
                .account
                .charge(|allowance| self.answer(cases, &known.keys, allowance, settings, Detail::NearMiss))
        });
        again.filter(|again| again.status() == known.status()).unwrap_or_else(|| known.clone())
    }

    fn bind(&self, binder: &mut Binder, trace: &Trace) -> Result<Bound, Stopped> {
        let counts_steps = |formula: &Predicate| {
            formula.root.find(&|kind| matches!(kind, Kind::Temporal(Temporal::Next, _))).is_some()
        };
        if matches!(self, Self::Count(_)) || matches!(self, Self::Ltl(formula) if counts_steps(formula)) {
            binder.want_all();
        }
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

    fn unanswered(&self, stopped: Stopped) -> Outcome {
        let problem = match stopped {
            Stopped::Spent(resource) => return Outcome::Undecided(resource),
            Stopped::Error(problem) => problem,
        };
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
        let started = Instant::now();
        let case = match cases.case(keys, allowance) {
            Ok(case) => case,
            Err(halt) => return Answer::new(keys, self.unanswered(halt.into())),
        };
        let mut asker = Asker::new(&case, settings, detail);
        let outcome = asker.decide(self, &cases.bound).unwrap_or_else(|halt| self.unanswered(halt.into()));
        let unset =
            if detail >= Detail::Evidence { case.unset_at_first().unwrap_or_default() } else { Vec::new() };
        Answer {
            work: asker.work,
            elapsed: started.elapsed(),
            unset,
            fine_grain: asker.fine_grain.map(Box::new),
            ..Answer::new(keys, outcome)
        }
    }
}
