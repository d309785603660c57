//! Puts a question to every execution and key.

use std::time::Instant;

use rayon::prelude::*;

use super::answer::{Answer, Evidence, Outcome, Status};
use super::asker::Asker;
use super::foregone::Footing;
use super::inquiry::{Cases, Inquiry};
use super::question::{Bound, Question};
use super::settings::{Detail, Settings};
use super::snapshot::Snapshot;
use crate::budget::Allowance;
use crate::execution::Execution;
use crate::predicate::Key;
use crate::problem::Problem;
use crate::stopped::Stopped;

/// The answers for one execution, one for each combination of keys.
pub struct Answers<'a> {
    pub execution: &'a Execution,
    pub list: Vec<Answer>,
    pub uses_index: Option<bool>,
    /// Its position among the run's executions.
    pub position: usize,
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
    /// Asks of every readable execution and every key, on all cores. The results are in order.
    pub fn ask<'a>(&self, inquiry: &'a Inquiry, settings: &Settings) -> Vec<Answers<'a>> {
        let executions = &inquiry.corpus.executions;
        let ask_of = |(index, read): (usize, &'a Result<Execution, _>)| {
            let execution = read.as_ref().ok()?;
            let prepared =
                inquiry.cases(index, |binder, execution| self.bind(binder, execution)).and_then(|cases| {
                    // Each answer has a cut, or the like.
                    let bytes =
                        size_of::<Answer>() + size_of::<Snapshot>() + size_of_val(&execution.order.top()[..]);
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
                        execution,
                        list,
                        position: index,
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
                execution,
                list,
                position: index,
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
