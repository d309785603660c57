//! Looks for a `then` that no `first` happens before.

use foldhash::HashMap;

use super::evidence::{Precedences, Unpreceded};
use crate::base::problem::Problem;
use crate::base::stopped::Stopped;
use crate::base::value::Value;
use crate::engine::precedence::Pasts;
use crate::execution::Execution;
use crate::execution::order::{EventId, ProcessId};
use crate::predicate::{Binder, Expr, KeySource, Operator, Predicate, Reads, TermId};
use crate::run::{
    Bound, BoundQuestion, Case, Condition, Locals, Outcome, Question, Settled, Sighting, Solver, as_written,
    values_at,
};

/// Does each `then` have a `first` that happens before it?
#[derive(Debug)]
pub struct Before {
    pub first: Condition,
    pub then: Condition,
    pub same: Option<String>,
}

struct BoundBefore<'a> {
    before: &'a Before,
    first: Locals,
    then: Locals,
    /// The terms of the two sides, if those and the order are all that decides it.
    sides: Option<Expr<TermId>>,
}

/// `None` unless each condition is a term of its own process.
fn side(locals: &Locals) -> Option<Expr<TermId>> {
    let term = |(process, condition): &(ProcessId, Expr<TermId>)| {
        matches!(condition, Expr::Leaf(term) if term.process == *process).then(|| condition.clone())
    };
    Some(Expr::Apply(Operator::Any, locals.iter().map(term).collect::<Option<_>>()?))
}

impl Question for Before {
    fn title(&self) -> &'static str {
        "Before"
    }

    fn predicates(&self) -> Vec<&Predicate> {
        self.predicates_on(true)
    }

    fn predicates_on(&self, has_spans: bool) -> Vec<&Predicate> {
        vec![self.first.on(has_spans), self.then.on(has_spans)]
    }

    fn reads<'a>(&'a self, keys: &'a [KeySource]) -> Option<Reads<'a>> {
        Some(Reads::new(&[self.predicates_on(true), self.predicates_on(false)].concat(), keys))
    }

    fn bind(&self, binder: &mut Binder, execution: &Execution) -> Result<Bound<'_>, Stopped> {
        let has_spans = execution.spans.is_some();
        let (first, then) =
            (binder.locals(self.first.on(has_spans))?, binder.locals(self.then.on(has_spans))?);
        let sides = side(&first).zip(side(&then)).filter(|_| self.same.is_none());
        let sides = sides.map(|(first, then)| Expr::Apply(Operator::All, vec![first, then]));
        Ok(Box::new(BoundBefore { before: self, first, then, sides }))
    }

    fn wording(&self) -> String {
        as_written(&self.predicates(), ", then ")
    }

    fn unit(&self) -> Option<&'static str> {
        Some("occurrence")
    }

    fn lasting_verdict(&self) -> Option<bool> {
        Some(false)
    }
}

impl BoundBefore<'_> {
    /// The events of one side, each with its value for `same`.
    fn events(
        &self,
        case: &Case,
        condition: &Condition,
        locals: &Locals,
    ) -> Result<Vec<(EventId, Value)>, Stopped> {
        let execution = case.execution;
        let mut events = case.firings(condition.on(execution.spans.is_some()), locals)?;
        events.sort_unstable();
        let Some(same) = &self.before.same else {
            return Ok(events.into_iter().map(|event| (event, Value::Bool(true))).collect());
        };
        let values = values_at(execution, &events, same);
        if !values.is_empty() && !values.iter().any(Value::is_set) {
            let text = condition.on(true).span.as_str();
            return Err(Problem::new(format!("nothing that meets `{text}` has `{same}`"))
                .help("`same` names a field of spans, as in span.db.key, or a variable")
                .into());
        }
        Ok(events.into_iter().zip(values).collect())
    }
}

impl BoundQuestion for BoundBefore<'_> {
    fn decide(&self, solver: &mut Solver) -> Result<Outcome, Stopped> {
        let case = solver.case;
        let thens = self.events(case, &self.before.then, &self.then)?;
        // By value: the earliest of each process. If any of a process's happens before an event, that one does.
        let mut firsts = HashMap::<Value, Vec<EventId>>::default();
        for (event, value) in self.events(case, &self.before.first, &self.first)? {
            let known = firsts.entry(value).or_default();
            known.extend(known.last().is_none_or(|last| last.process != event.process).then_some(event));
        }
        firsts.remove(&Value::Unset);
        let (mut unpreceded, has_spans) = (Vec::new(), case.execution.spans.is_some());
        let sources = firsts.values().flatten().map(|first| first.process);
        let pasts = Pasts::new(case.order, sources, &|_| true, &case.budget)?;
        let mut latest = None;
        for &(then, ref value) in &thens {
            let own = firsts.get(value).map_or(&[][..], Vec::as_slice);
            // What preceded the last `then` often precedes this one, which saves going through many strands.
            let hint = latest.filter(|first| own.binary_search(first).is_ok());
            let candidates = own.iter().copied().filter(|&first| first != then);
            let mut tried = 0;
            latest = (hint.into_iter().chain(candidates.clone()).inspect(|_| tried += 1))
                .find(|&first| pasts.precedes(first, then));
            case.budget.spend(8 + tried)?;
            if latest.is_none() {
                let first = match has_spans {
                    true => candidates.min_by_key(|&first| case.moment(first)),
                    false => candidates.min_by_key(|&first| case.order.depth(first)),
                };
                let came_first = first.filter(|&first| has_spans && case.moment(first) < case.moment(then));
                let sighting =
                    came_first.map_or(Sighting::Happened, |first| Sighting::CouldHave(Some([first, then])));
                unpreceded.push(Unpreceded { then, first, sighting: has_spans.then_some(sighting) });
            }
        }
        unpreceded.sort_by_key(|found| found.sighting != Some(Sighting::Happened));
        Ok(Outcome::verdict(unpreceded.is_empty(), Precedences { count: thens.len(), unpreceded }))
    }

    fn expression(&self) -> Option<&Expr<TermId>> {
        self.sides.as_ref()
    }

    /// The truth of its sides is not its own.
    fn foregone(&self, _settled: &Settled) -> Option<bool> {
        None
    }
}
