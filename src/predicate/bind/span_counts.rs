//! Binds `open(…)` and its like: a counter on each process that has such spans.

use std::ops::Range;

use super::binder::{Binder, SlotOf};
use crate::base::budget::Halt;
use crate::base::stopped::Stopped;
use crate::base::value::{Types, Value};
use crate::execution::order::ProcessId;
use crate::execution::{DROPPED_ATTRIBUTES, Omission, Phase, SpanField};
use crate::predicate::eval::{Comparison, History, Loosely, Sense, TermId};
use crate::predicate::syntax::{Node, Subject};
use crate::predicate::{Expr, Input, Kind, Operator, SpanUse};

type ByProcess<Leaf> = Vec<(ProcessId, Expr<Leaf>)>;

/// A condition on a span, as its conjuncts.
#[derive(Default)]
pub(super) struct SpanCondition {
    /// Those that say which spans are meant: by name, service or kind.
    pub naming: Vec<Expr<SpanField>>,
    pub valued: Vec<Expr<SpanField>>,
    keyed: Vec<Expr<SpanField>>,
}

impl SpanCondition {
    pub fn new(whole: &Expr<SpanField>) -> Self {
        let mut condition = Self::default();
        for part in whole.parts(&Operator::All) {
            let names =
                |field: &&SpanField| matches!(field, SpanField::Name | SpanField::Service | SpanField::Kind);
            match part {
                _ if reads_keys(part) => &mut condition.keyed,
                _ if part.leaves().iter().all(names) => &mut condition.naming,
                _ => &mut condition.valued,
            }
            .push(part.clone());
        }
        condition
    }
}

fn reads_keys(expr: &Expr<SpanField>) -> bool {
    match expr {
        Expr::Apply(operator, operands) => operator.uses_keys() || operands.iter().any(reads_keys),
        other => matches!(other, Expr::Key(_)),
    }
}

impl Binder<'_> {
    pub(super) fn span_count(
        &mut self,
        node: &Node,
        subject: Option<&Subject>,
        usage: SpanUse,
        condition: &Node,
    ) -> Result<Expr<SlotOf>, Stopped> {
        let mut parts = Vec::new();
        for (process, part) in self.span_parts(node, subject, usage, condition)? {
            if self.is_local || !usage.is_count() {
                self.take_whole(process);
            }
            parts.push(part);
        }
        Ok(match parts.len() {
            0 if usage.is_count() => Expr::Const(Value::Int(0)),
            0 => Expr::Const(Value::Bool(false)),
            1 => parts.remove(0),
            count => Expr::apply(Operator::sum(count), parts),
        })
    }

    /// For `spans(C)` alone: its condition on each process that has such spans.
    pub(super) fn span_family(&mut self, node: &Node) -> Result<Option<ByProcess<TermId>>, Stopped> {
        let (Kind::Spans(subject, usage @ (SpanUse::Starts | SpanUse::Ends), condition), Some(_)) =
            (&node.kind, self.spans)
        else {
            return Ok(None);
        };
        let parts = self.span_parts(node, subject.as_ref(), *usage, condition)?;
        Ok(Some(
            parts
                .into_iter()
                .map(|(process, part)| (process, self.split(part.in_sense(Sense::True))))
                .collect(),
        ))
    }

    fn span_parts(
        &mut self,
        node: &Node,
        subject: Option<&Subject>,
        usage: SpanUse,
        condition: &Node,
    ) -> Result<ByProcess<SlotOf>, Stopped> {
        let condition = SpanCondition::new(&self.on_span(condition)?);
        let candidates = match subject {
            Some(subject) => self.process(subject).map_or(0..0, |process| self.namesakes(process)),
            None => 0..self.names.len() as u32,
        };
        let own = subject.and_then(|subject| node.span.as_str().strip_prefix(subject.span.as_str()));
        let label = own.and_then(|rest| rest.trim_start().strip_prefix('.')).unwrap_or(node.span.as_str());
        self.note_dropped(&candidates, &condition);
        let processes = self.meeting(candidates, &condition)?;
        Ok(processes
            .into_iter()
            .map(|process| (process, self.counter(process, usage, &condition, label)))
            .collect())
    }

    pub(super) fn on_span(&mut self, node: &Node) -> Result<Expr<SpanField>, Stopped> {
        Ok(match &node.kind {
            Kind::SpanField(name) => Expr::Leaf(SpanField::named(name)),
            Kind::Apply(operator, operands) => {
                let operands =
                    operands.iter().map(|operand| self.on_span(operand)).collect::<Result<_, _>>()?;
                self.loosely(operator, operands)
            }
            Kind::Implies(sides) => Expr::apply(
                Operator::Any,
                vec![self.on_span(&sides[0])?.under(Operator::Not), self.on_span(&sides[1])?],
            ),
            _ => self.lower(node)?.map(&mut |_| unreachable!("the parser lets it read nothing else")),
        })
    }

    /// An attribute that has one plain type everywhere needs no conversion, and its key can then be indexed.
    fn loosely(&self, operator: &Operator, operands: Vec<Expr<SpanField>>) -> Expr<SpanField> {
        let types = |operand: &Expr<SpanField>| match operand {
            Expr::Leaf(SpanField::Attribute(key)) => {
                self.catalog?.span_fields.get(key).map(|types| types.logged)
            }
            _ => None,
        };
        let has =
            |operand: &Expr<SpanField>, wanted| types(operand).is_some_and(|types| types.intersects(wanted));
        let taken_for = |view, other_type, operands: Vec<Expr<SpanField>>| {
            let convert = |it: Expr<SpanField>| {
                if has(&it, other_type) { it.under(Operator::Loosely(view)) } else { it }
            };
            Expr::apply(operator.clone(), operands.into_iter().map(convert).collect())
        };
        let is_words = |operand: &Expr<SpanField>| matches!(operand, Expr::Const(text @ Value::Text(_)) if text.number_in_text().is_none());
        match operator {
            _ if operands.iter().all(|operand| types(operand).is_none()) => {
                Expr::apply(operator.clone(), operands)
            }
            Operator::Compare(comparison) if comparison.is_equality() => {
                let is_exact = operands.iter().any(|it| is_words(it) || matches!(it, Expr::Key(_)));
                if is_exact && !operands.iter().any(|operand| has(operand, Types::WHOLE)) {
                    return Expr::apply(operator.clone(), operands);
                }
                let equal = Expr::apply(Operator::Loosely(Loosely::Equal), operands);
                if *comparison == Comparison::Equal { equal } else { equal.under(Operator::Not) }
            }
            Operator::Compare(_) if operands.iter().any(is_words) => Expr::apply(operator.clone(), operands),
            Operator::Compare(_) => {
                let number = |operand: Expr<SpanField>| operand.under(Operator::Loosely(Loosely::Number));
                Expr::apply(operator.clone(), operands.into_iter().map(number).collect())
            }
            Operator::Matches(_) | Operator::Capture(_) => taken_for(Loosely::Text, Types::NUMBER, operands),
            _ => taken_for(Loosely::Number, Types::TEXT, operands),
        }
    }

    /// Notes the first span that the condition is about, and that lacks an attribute which it may have dropped.
    fn note_dropped(&mut self, candidates: &Range<u32>, condition: &SpanCondition) {
        let Some(spans) = self.spans.filter(|spans| spans.store.keys().find(DROPPED_ATTRIBUTES).is_some())
        else {
            return;
        };
        let fields: Vec<_> = condition.valued.iter().chain(&condition.keyed).flat_map(Expr::leaves).collect();
        let lacked = |span| {
            let read = |field: &SpanField| spans.store.field(span, field);
            let is_ruled_out = |part: &Expr<SpanField>| part.evaluate(&[], &read) == Ok(Value::Bool(false));
            let is_meant = spans.store.has_dropped(span, DROPPED_ATTRIBUTES)
                && candidates.contains(&spans.life(span).start.process.0)
                && !condition.naming.iter().chain(&condition.valued).any(is_ruled_out);
            let is_lacked =
                |field: &&&SpanField| matches!(field, SpanField::Attribute(_)) && !read(field).is_set();
            let field = is_meant.then(|| fields.iter().find(is_lacked))??;
            let fault = format!(
                "has a span, {}, that dropped some attributes and lacks `{}`",
                spans.store[span].id,
                field.name()
            );
            Some(Omission::unknown(spans.store[span].origin, fault))
        };
        self.dropped = self.dropped.take().or_else(|| spans.range.spans().find_map(lacked));
    }

    /// The candidates that have a span which meets the condition, keys apart.
    fn meeting(&mut self, candidates: Range<u32>, condition: &SpanCondition) -> Result<Vec<ProcessId>, Halt> {
        #[derive(Clone, Copy, PartialEq, PartialOrd)]
        enum Met {
            Nothing,
            Naming,
            All,
        }
        let Some(spans) = self.spans else { return Ok(Vec::new()) };
        let mut best = vec![Met::Nothing; self.names.len()];
        let mut look = |span, process: ProcessId| {
            // An overflow is left for the machine to report.
            let holds = |part: &Expr<SpanField>| {
                part.evaluate(&[], &|field| spans.store.field(span, field))
                    .ok()
                    .is_none_or(|value| value.is_true())
            };
            if best[process] < Met::All && condition.naming.iter().all(holds) {
                best[process] = if condition.valued.iter().all(holds) { Met::All } else { Met::Naming };
            }
            self.budget.spend(16)
        };
        // All of them are quicker to go through in the order that they are kept in.
        if candidates.len() == self.names.len() {
            spans.range.spans().try_for_each(|span| look(span, spans.life(span).start.process))?;
        } else {
            candidates
                .clone()
                .map(ProcessId)
                .try_for_each(|process| spans.of_process(process).try_for_each(|span| look(span, process)))?;
        }
        self.skips_by_value |= best.contains(&Met::Naming);
        Ok(candidates.map(ProcessId).filter(|&process| best[process] == Met::All).collect())
    }

    fn counter(
        &mut self,
        process: ProcessId,
        usage: SpanUse,
        condition: &SpanCondition,
        label: &str,
    ) -> Expr<SlotOf> {
        let mut tests: Vec<_> = condition
            .naming
            .iter()
            .chain(&condition.valued)
            .map(|part| self.of_latest(process, part))
            .collect();
        tests.extend(condition.keyed.iter().map(|part| self.key_test(process, part)));
        let mut at = |phase| {
            let is_there = self.slot(process, Input::Phase(phase), || label.into());
            Expr::apply(Operator::All, [is_there].into_iter().chain(tests.iter().cloned()).collect())
        };
        let (history, operands) = match usage {
            SpanUse::Starts => return at(Phase::Start),
            SpanUse::Ends => return at(Phase::End),
            SpanUse::Open => (History::Open, vec![at(Phase::Start), at(Phase::End)]),
            SpanUse::Started => (History::Times, vec![at(Phase::Start)]),
            SpanUse::Finished => (History::Times, vec![at(Phase::End)]),
        };
        let count = self.history(process, history, &operands, label);
        self.note_span_count(count.clone());
        count
    }

    fn history(
        &mut self,
        process: ProcessId,
        history: History,
        operands: &[Expr<SlotOf>],
        label: &str,
    ) -> Expr<SlotOf> {
        let operands = operands.iter().map(|operand| operand.map(&mut |reading| reading.slot)).collect();
        self.slot(process, Input::History(history, operands), || label.into())
    }

    /// As a test of the span of the latest event.
    fn of_latest(&mut self, process: ProcessId, expr: &Expr<SpanField>) -> Expr<SlotOf> {
        expr.map(&mut |field| {
            *self
                .slot(process, Input::Span(field.clone()), || arcstr::format!("span.{}", field.name()))
                .leaves()[0]
        })
    }

    /// A key's machine jumps over events only while its test is false, and an attribute is unset on most spans. So the
    /// test is of the last value that was set.
    fn key_test(&mut self, process: ProcessId, part: &Expr<SpanField>) -> Expr<SlotOf> {
        let test = self.of_latest(process, part);
        let is_plain = matches!(test, Expr::Apply(Operator::Matches(_) | Operator::Compare(_), _))
            && test.operands().iter().all(|operand| operand.operands().is_empty());
        let (&[&field], true) = (&test.leaves()[..], is_plain) else { return test };
        let is_set = Expr::Leaf(field).under(Operator::Defined);
        let last =
            *self.history(process, History::Last, &[Expr::Leaf(field), is_set.clone()], "span").leaves()[0];
        Expr::apply(Operator::All, vec![test.map(&mut |_| last), is_set])
    }
}
