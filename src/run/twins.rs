//! Traces whose spans play the same roles in a question are twins. It is bound to the first, and the others share that.

use std::sync::Mutex;

use foldhash::HashMap;

use super::case::Cases;
use super::keyed::KeyedCorpus;
use super::question::{Bound, Question};
use crate::base::stopped::Stopped;
use crate::predicate::{Roles, SpanConditions};

/// Binds one question to the executions of a corpus.
pub struct Twins<'a> {
    question: &'a dyn Question,
    keyed: &'a KeyedCorpus<'a>,
    /// `None` if each execution must be bound by itself.
    conditions: Option<SpanConditions>,
    firsts: Mutex<HashMap<Roles, Cases<'a, Bound<'a>>>>,
}

impl<'a> Twins<'a> {
    pub fn new(question: &'a dyn Question, keyed: &'a KeyedCorpus<'a>) -> Self {
        let corpus = keyed.corpus;
        let may_have_some = corpus.are_traces && corpus.executions.len() > 1 && keyed.key_names.is_empty();
        let conditions = may_have_some.then(|| SpanConditions::of(&question.predicates(), &corpus.catalog));
        Self { question, keyed, conditions: conditions.flatten(), firsts: Mutex::default() }
    }

    /// As [`KeyedCorpus::cases`].
    pub fn cases(&self, position: usize) -> Result<Cases<'a, Bound<'a>>, Stopped> {
        let (question, keyed) = (self.question, self.keyed);
        let bind = || keyed.cases(position, |binder, execution| question.bind(binder, execution));
        let Some(conditions) = &self.conditions else { return bind() };
        let (recorded, account) = keyed.with_budget_left(position)?;
        let (execution, roles) = account.charge(|allowance| {
            let execution = recorded.stranded(&[], allowance)?;
            let roles = execution.spans.as_ref().map(|spans| conditions.roles(spans, &allowance.budget()));
            Ok::<_, Stopped>((execution, roles.transpose()?.flatten()))
        })?;
        let Some(roles) = roles else { return bind() };
        let twin_of = |cases: &Cases<'a, Bound<'a>>| cases.for_twin(execution, recorded, account);
        if let Some(cases) = self.firsts.lock().ok().and_then(|firsts| twin_of(firsts.get(&roles)?)) {
            return Ok(cases);
        }
        let cases = bind()?;
        // Any other bound question may have taken more from its execution.
        if let (Some(_), Some(first), Ok(mut firsts)) =
            (cases.bound.expression(), twin_of(&cases), self.firsts.lock())
        {
            firsts.insert(roles, first);
        }
        Ok(cases)
    }
}
