//! Puts a question to every execution and key, on all cores.

use std::sync::Arc;
use std::time::Instant;

use super::answer::{Answer, Outcome};
use super::any_skew::{AtAnySkew, Skews};
use super::blindness::unless_blind;
use super::case::Cases;
use super::caveats::{Caveats, CloseEvents};
use super::keyed::KeyedCorpus;
use super::question::{Bound, OrderUse, Question};
use super::settings::{Detail, Settings};
use super::shapes::{KnownShapes, Shape};
use super::snapshot::Snapshot;
use super::solver::Solver;
use super::totals::Totals;
use super::twins::Twins;
use super::vacuity::Vacuity;
use crate::base::budget::Allowance;
use crate::base::problem::Problem;
use crate::base::stopped::Stopped;
use crate::execution::Execution;
use crate::execution::order::ProcessId;
use crate::predicate::{Key, Reads};

use rayon::prelude::*;

/// With no more answers than this, each is shown in full.
pub const FEW_ANSWERS: usize = 3;
/// Few enough that no thread is left with a long tail of them.
const KEYS_AT_A_TIME: usize = 1024;

/// The answers for one execution, one for each combination of keys.
pub struct Answers<'a> {
    pub execution: &'a Execution,
    pub list: Vec<Answer>,
    pub uses_index: Option<bool>,
    /// Its position among all the executions, readable or not.
    pub position: usize,
    pub vacuity: Vacuity,
    /// The question had nothing to go on.
    pub is_idle: bool,
    /// The processes whose events it read.
    pub readers: Vec<ProcessId>,
    /// Kept so that evidence can be gathered later, for the few answers that are shown.
    cases: Option<Prepared<'a>>,
}

impl Answers<'_> {
    /// What the question had to go on, in its own unit.
    pub fn seen(&self) -> usize {
        let events = self
            .readers
            .iter()
            .flat_map(|&process| self.execution.namesakes(process))
            .map(|process| self.execution.order.last_rank(process) as usize);
        events.chain(self.list.iter().filter_map(|answer| answer.evidence().compared())).sum()
    }
}

struct Prepared<'a> {
    cases: Cases<'a, Bound<'a>>,
    skews: Option<Skews>,
}

/// Where an answer is among all the answers.
#[derive(Clone, Copy)]
pub struct AnswerId {
    /// Among the readable executions.
    pub execution: usize,
    pub key: usize,
}

/// The answers to one question, for every execution and key.
pub struct AllAnswers<'a> {
    pub question: &'a Arc<dyn Question>,
    pub keyed: &'a KeyedCorpus<'a>,
    settings: Settings,
    shapes: KnownShapes,
    /// For each readable execution, in order.
    pub by_execution: Vec<Answers<'a>>,
}

impl<'a> AllAnswers<'a> {
    pub fn ask(question: &'a Arc<dyn Question>, keyed: &'a KeyedCorpus, settings: &Settings) -> Self {
        let mut all = Self {
            question,
            keyed,
            settings: settings.clone(),
            shapes: KnownShapes::default(),
            by_execution: Vec::new(),
        };
        let (twins, reads) = (Twins::new(&**question, keyed), question.reads(&keyed.key_sources));
        let executions = keyed.corpus.executions.par_iter().enumerate();
        all.by_execution = executions
            .filter_map(|(position, read)| {
                let execution = read.as_ref().ok()?;
                let prepared = twins.cases(position).and_then(|cases| all.prepare(cases, reads.as_ref()));
                Some(all.ask_of(execution, position, prepared))
            })
            .collect();
        all
    }

    pub fn totals(&self) -> Totals {
        Totals::of(self, Answer::status)
    }

    pub fn answers(&self) -> impl Iterator<Item = &Answer> {
        self.by_execution.iter().flat_map(|answers| &answers.list)
    }

    pub fn ids(&self) -> impl Iterator<Item = AnswerId> {
        let numbered = self.by_execution.iter().enumerate();
        numbered.flat_map(|(execution, answers)| {
            (0..answers.list.len()).map(move |key| AnswerId { execution, key })
        })
    }

    pub fn at(&self, id: AnswerId) -> &Answer {
        &self.by_execution[id.execution].list[id.key]
    }

    /// Its execution and keys, as far as they tell it from the others.
    pub fn name(&self, id: AnswerId) -> String {
        let label =
            self.keyed.corpus.is_many().then(|| self.by_execution[id.execution].execution.label.clone());
        let keys = Some(self.keyed.describe(&self.at(id).keys)).filter(|keys| !keys.is_empty());
        label.into_iter().chain(keys).collect::<Vec<_>>().join(", ")
    }

    /// All of a few answers. Of many, those that differ from most. `totals` may be of more answers than these.
    pub fn notable(&self, totals: &Totals) -> Vec<AnswerId> {
        let (is_few, usual) = (totals.total() <= FEW_ANSWERS, totals.usual());
        self.ids().filter(|&id| is_few || self.at(id).status() != usual).collect()
    }

    /// Asks again where the first asking left evidence out.
    pub fn with_evidence(&self, id: AnswerId) -> Answer {
        let known = self.at(id);
        let lacks_some = !known.keys.is_empty()
            || matches!(known.outcome, Outcome::Verdict(_, None) | Outcome::Unsettled(_));
        let cases = self.by_execution[id.execution]
            .cases
            .as_ref()
            .filter(|_| lacks_some && (known.status().verdict().is_some() || known.missing().is_some()));
        let again = cases.map(|prepared| {
            let answer =
                |allowance: &Allowance| self.answer(prepared, &known.keys, allowance, Detail::NearMiss);
            prepared.cases.account.charge(answer)
        });
        again
            .filter(|again| {
                again.status() == known.status() && again.missing().is_some() == known.missing().is_some()
            })
            .unwrap_or_else(|| known.clone())
    }

    fn prepare(
        &self,
        mut cases: Cases<'a, Bound<'a>>,
        reads: Option<&Reads>,
    ) -> Result<Prepared<'a>, Stopped> {
        if let more @ 1.. = cases.combinations.len().saturating_sub(1) {
            // Each answer has a cut, or the like.
            let bytes =
                size_of::<Answer>() + size_of::<Snapshot>() + size_of_val(&cases.execution.order.top()[..]);
            cases.account.charge(|allowance| allowance.budget().keep(more * bytes))?;
        }
        cases.omitted = reads.and_then(|reads| cases.left_out(reads));
        let skews = if self.question.order_use() == OrderUse::Decides { Skews::of(&cases)? } else { None };
        Ok(Prepared { cases, skews })
    }

    fn ask_of(
        &self,
        execution: &'a Execution,
        position: usize,
        prepared: Result<Prepared<'a>, Stopped>,
    ) -> Answers<'a> {
        let mut answers = Answers {
            execution,
            list: Vec::new(),
            position,
            vacuity: Vacuity::default(),
            is_idle: false,
            uses_index: None,
            readers: Vec::new(),
            cases: None,
        };
        let prepared = match prepared {
            Ok(prepared) => prepared,
            Err(stopped) => {
                answers.list.push(Answer::new(self.question, &[], self.unanswered(stopped)));
                return answers;
            }
        };
        let (cases, executions) = (&prepared.cases, self.keyed.corpus.executions.len());
        answers.execution = cases.execution;
        let detail = match (&self.keyed.key_names[..], executions) {
            _ if self.settings.skips_evidence => Detail::Verdict,
            ([], 1) if !self.settings.is_among_many => Detail::NearMiss,
            ([], _) => Detail::Evidence,
            _ => Detail::Verdict,
        };
        if cases.combinations.is_empty()
            && let Some(outcome) = cases.refusal()
        {
            answers.list.push(Answer::new(self.question, &[], outcome));
            return answers;
        }
        let answer_all = |allowance: &Allowance| {
            let allowance = allowance.shared(executions * cases.combinations.len());
            cases
                .combinations
                .par_iter()
                .with_max_len(KEYS_AT_A_TIME)
                .map(|keys| self.answer(&prepared, keys, &allowance, detail))
                .collect()
        };
        answers.list = match detail {
            Detail::Verdict => cases.account.charge_most(answer_all),
            _ => cases.account.charge(answer_all),
        };
        let is_on_states = self.question.unit().is_none();
        let is_read = |&process: &ProcessId| is_on_states && !cases.machines[process].terms.is_empty();
        let readers = cases.execution.order.processes().filter(is_read);
        answers.readers = readers.map(|process| cases.execution.first_namesake(process)).collect();
        answers.readers.dedup();
        let reads_nothing = is_on_states
            && !self.question.predicates().is_empty()
            && !cases.skips_by_value
            && answers.readers.is_empty();
        answers.is_idle =
            reads_nothing && cases.refusal().is_none() || answers.list.iter().all(Answer::saw_nothing);
        if self.settings.judges_vacuity {
            answers.vacuity = Vacuity::of(cases);
        }
        Answers {
            uses_index: cases.uses_index(),
            cases: (detail < Detail::NearMiss && !self.settings.skips_evidence).then_some(prepared),
            ..answers
        }
    }

    fn unanswered(&self, stopped: Stopped) -> Outcome {
        let problem = match stopped {
            Stopped::Spent(resource) => return Outcome::Undecided(resource),
            Stopped::Error(problem) => problem,
        };
        let place = self
            .question
            .predicates()
            .first()
            .filter(|_| problem.excerpts().is_empty())
            .map(|predicate| predicate.span.excerpt(""));
        Outcome::Error(place.into_iter().fold(problem, Problem::at))
    }

    fn answer(
        &self,
        Prepared { cases, skews }: &Prepared,
        keys: &[Key],
        allowance: &Allowance,
        detail: Detail,
    ) -> Answer {
        if let Some(outcome) = cases.refusal() {
            return Answer::new(self.question, keys, outcome);
        }
        let started = Instant::now();
        let case = match cases.case(keys, allowance) {
            Ok(case) => case,
            Err(stopped) => return Answer::new(self.question, keys, self.unanswered(stopped)),
        };
        let shape = match cases.bound.expression() {
            Some(expr) if self.settings.skips_evidence && skews.is_none() => Shape::of(&case, expr),
            _ => None,
        };
        if let Some(mut known) = shape.as_ref().and_then(|shape| self.shapes.get(shape)) {
            (known.caveats.close_events, known.elapsed) = (CloseEvents::of(&known, &case), started.elapsed());
            (known.caveats.left_out, known.view) = (cases.omitted.clone(), cases.execution.view_id());
            known.caveats.sighting = cases.bound.sighting(&case, &known.outcome);
            known.caveats.unseen_wait = Caveats::unseen_wait(&known, &case);
            known.caveats.has_turns = Caveats::needs_turns(&known, &case);
            return known;
        }
        let mut solver = Solver::new(&case, &self.settings, detail);
        let mut outcome = cases.bound.decide(&mut solver);
        if let Some(skews) = skews.as_ref().filter(|_| !matches!(outcome, Ok(Outcome::Unsettled(_)))) {
            let (question, settings) = (&**self.question, &self.settings);
            let any = AtAnySkew { skews, question, cases, keys, allowance, settings, detail };
            outcome = outcome.and_then(|loosest| any.settle(loosest, &mut solver.margin));
        }
        let mut trusts_threads = false;
        if self.question.order_use() == OrderUse::Decides {
            outcome = outcome.and_then(|outcome| {
                cases.without_threads(&**self.question, keys, allowance, outcome, &mut trusts_threads)
            });
        }
        let outcome = outcome.unwrap_or_else(|stopped| self.unanswered(stopped));
        let outcome = unless_blind(&**self.question, cases.execution, outcome);
        let unset =
            if detail >= Detail::Evidence { case.unset_at_first().unwrap_or_default() } else { Vec::new() };
        let mut answer = Answer {
            view: cases.execution.view_id(),
            work: solver.work,
            elapsed: started.elapsed(),
            unset,

            margin: solver.margin,
            bounds: solver.bounds.map(Box::new),
            ..Answer::new(self.question, keys, outcome)
        };
        answer.caveats = Caveats {
            left_out: cases.omitted.clone(),
            trusts_threads,
            ..Caveats::of(&answer, case, &**cases.bound, allowance)
        };
        shape.into_iter().for_each(|shape| self.shapes.add(shape, &answer));
        answer
    }
}
