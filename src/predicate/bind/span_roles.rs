//! What the spans of an execution are to predicates that only count or pick out spans. Nothing else of it matters to their terms.

use super::binder::Binder;
use super::span_counts::SpanCondition;
use crate::base::budget::{Allowance, Budget, Halt};
use crate::execution::{Catalog, DROPPED_ATTRIBUTES, Phase, SpanField, SpanIndex, SpanStore, Spans};
use crate::predicate::syntax::{Binding, Kind, Node, Predicate, Subject, Who};
use crate::predicate::{Expr, Operator};

/// Two bits for the phase of an event, and two for how far its span meets each condition.
type Role = u32;
const MOST_CONDITIONS: usize = Role::BITS as usize / 2 - 1;

/// The conditions that some predicates put on spans.
pub struct SpanConditions(Vec<SpanCondition>);

/// That of each state, process after process. Executions that have the same get the same machines and columns.
#[derive(PartialEq, Eq, Hash)]
pub struct Roles(Vec<Role>);

impl SpanConditions {
    /// `None` if the predicates read anything else, such as a key or the name of a process.
    pub fn of(predicates: &[&Predicate], catalog: &Catalog) -> Option<Self> {
        let mut conditions = Vec::new();
        for predicate in predicates {
            match &predicate.each {
                None => gather_counted(&predicate.root, &mut conditions)?,
                Some(each) => conditions.push(picked_on_all(&predicate.root, each)?),
            }
        }
        let allowance = Allowance::unlimited();
        let budget = allowance.budget();
        let mut binder = Binder::new(&[], Some(catalog), &budget);
        let bind = |condition| Some(SpanCondition::new(&binder.on_span(condition).ok()?));
        let conditions: Vec<_> = conditions.into_iter().map(bind).collect::<Option<_>>()?;
        (conditions.len() <= MOST_CONDITIONS).then_some(Self(conditions))
    }

    /// `None` if a condition overflows, or a span may have dropped what it reads.
    pub fn roles(&self, spans: &Spans, budget: &Budget) -> Result<Option<Roles>, Halt> {
        budget.spend(16 * self.0.len() * spans.lives.len())?;
        if spans.store.keys().find(DROPPED_ATTRIBUTES).is_some() {
            return Ok(None);
        }
        let of_spans: Option<Vec<_>> = spans.range.spans().map(|span| self.role(spans, span)).collect();
        let Some(of_spans) = of_spans else { return Ok(None) };
        let mut roles = Vec::with_capacity(spans.marks.iter().map(Vec::len).sum());
        for marks in &spans.marks {
            roles.push(0);
            roles.extend(marks[1..].iter().map(|mark| {
                let phase = match mark.phase {
                    Phase::Start => 1,
                    Phase::Within => 2,
                    Phase::End => 3,
                };
                of_spans[(mark.span.0 - spans.range.0.start) as usize] << 2 | phase
            }));
        }
        Ok(Some(Roles(roles)))
    }

    fn role(&self, spans: &Spans, span: SpanIndex) -> Option<Role> {
        let all_hold = |parts: &[Expr<SpanField>]| {
            parts.iter().try_fold(true, |all, part| Some(holds(part, &spans.store, span)? && all))
        };
        self.0.iter().try_fold(0, |role, SpanCondition { naming, valued, .. }| {
            let is_named = all_hold(naming)?;
            Some(role << 2 | Role::from(is_named) << 1 | Role::from(all_hold(valued)? && is_named))
        })
    }
}

/// `None` if it overflows.
fn holds(condition: &Expr<SpanField>, store: &SpanStore, span: SpanIndex) -> Option<bool> {
    match (condition, condition.operands()) {
        // The usual one. All the cores would fight over the count of references to a name that is taken as a value.
        (Expr::Apply(Operator::Matches(pattern), _), [Expr::Leaf(SpanField::Name)]) => {
            Some(pattern.is_match(store.name(store[span].name), &[]))
        }
        _ => condition.evaluate(&[], &|field| store.field(span, field)).ok().map(|value| value.is_true()),
    }
}

/// Whether it reads nothing itself, but for a span that is at hand.
fn is_plain(kind: &Kind) -> bool {
    match kind {
        Kind::Literal(_) | Kind::Implies(_) | Kind::SpanField(_) => true,
        Kind::Apply(operator, _) => !operator.uses_keys(),
        _ => false,
    }
}

fn if_plain(condition: &Node) -> Option<&Node> {
    condition.find(&|kind| !is_plain(kind)).is_none().then_some(condition)
}

fn gather_counted<'a>(node: &'a Node, conditions: &mut Vec<&'a Node>) -> Option<()> {
    match &node.kind {
        Kind::Spans(None, usage, condition) if usage.is_count() => {
            if_plain(condition).map(|condition| conditions.push(condition))
        }
        kind if is_plain(kind) => {
            node.children().iter().try_for_each(|child| gather_counted(child, conditions))
        }
        _ => None,
    }
}

/// The condition of a local predicate that picks out one end of some spans, on every process.
fn picked_on_all<'a>(root: &'a Node, each: &Binding) -> Option<&'a Node> {
    let Kind::Spans(Some(Subject { who: Who::Bound(_), .. }), usage, condition) = &root.kind else {
        return None;
    };
    if_plain(condition).filter(|_| !usage.is_count() && each.filter.is_none() && each.reads.is_empty())
}
