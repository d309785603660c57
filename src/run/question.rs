//! What every question with a short answer provides. Each folder of `analyses/` has its own.

use std::fmt::Debug;

use super::answer::Outcome;
use super::case::Case;
use super::sighting::Sighting;
use super::solver::Solver;
use crate::base::problem::Problem;
use crate::base::stopped::Stopped;
use crate::base::words::clip;
use crate::engine::detect::Work;
use crate::execution::Execution;
use crate::predicate::syntax::{Kind, Node, Predicate};
use crate::predicate::{Binder, Expr, KeySource, Reads, Sense, TermId};

/// A question that has a verdict, or a short measure, for each execution and key.
pub trait Question: Debug + Send + Sync {
    /// As in `Possibly`.
    fn title(&self) -> &'static str;

    /// They are searched for typos over all the executions, before the question is bound to any.
    fn predicates(&self) -> Vec<&Predicate>;

    /// Those of them that apply to spans, or to other logs.
    fn predicates_on(&self, _has_spans: bool) -> Vec<&Predicate> {
        self.predicates()
    }

    fn bind<'a>(&'a self, binder: &mut Binder, execution: &Execution) -> Result<Bound<'a>, Stopped>;

    /// What follows its title.
    fn wording(&self) -> String {
        as_written(&self.predicates(), ", ")
    }

    /// What it could have seen of a record that is left out.
    fn reads<'a>(&'a self, keys: &'a [KeySource]) -> Option<Reads<'a>> {
        Some(Reads::new(&self.predicates(), keys))
    }

    /// The JSON keys of its answer, if that is a measure and not a verdict.
    fn measures(&self) -> &'static [&'static str] {
        &[]
    }

    fn has_verdict(&self) -> bool {
        self.measures().is_empty()
    }

    /// What it goes through, if that is not global states: "message", "pair".
    fn unit(&self) -> Option<&'static str> {
        None
    }

    /// The error of a command that has none of those to go through, if that is one.
    fn refusal_of_nothing(&self) -> Option<Problem> {
        None
    }

    fn order_use(&self) -> OrderUse {
        OrderUse::Decides
    }

    /// The verdict that still stands when order is taken away, because one cut or observation proves it.
    fn lasting_verdict(&self) -> Option<bool> {
        None
    }

    /// Whether it gives no verdict that a wait which was not recorded could change.
    fn weighs_unseen_waits(&self) -> bool {
        false
    }

    /// Whether it is true when something is found. Other questions are then false.
    fn seeks_witness(&self) -> bool {
        false
    }

    /// What a search that ran out of budget did establish, as a sentence.
    fn ruled_out(&self, _work: &Work) -> Option<String> {
        None
    }

    /// Whether its verdict rests only on its predicate being neither true nor false, in any cut.
    fn is_unset_throughout(&self, _probe: &UnsetProbe) -> bool {
        false
    }
}

/// A bound question of any kind.
pub type Bound<'a> = Box<dyn BoundQuestion + 'a>;

/// A question that is bound to one execution.
pub trait BoundQuestion: Send + Sync {
    /// For the key that `solver` has.
    fn decide(&self, solver: &mut Solver) -> Result<Outcome, Stopped>;

    /// The expression whose terms, with the order, are all that decides it.
    fn expression(&self) -> Option<&Expr<TermId>> {
        None
    }

    /// Its verdict, if that follows from the conditions that are `settled` whatever is logged.
    fn foregone(&self, settled: &Settled) -> Option<bool> {
        self.expression().and_then(settled)
    }

    /// On spans: whether what `outcome` found also held as the run went.
    fn sighting(&self, _case: &Case, outcome: &Outcome) -> Option<Sighting> {
        outcome.evidence().sighting()
    }

    /// Whether the answer changes at most once as the skew grows.
    fn changes_at_most_once(&self) -> bool {
        true
    }
}

/// Gives the truth of a condition that has the same one in every state.
pub type Settled<'a> = dyn Fn(&Expr<TermId>) -> Option<bool> + 'a;

/// What the order between processes means to an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrderUse {
    Decides,
    /// It reads causes, and compares the times themselves, so no skew matters.
    CausesOnly,
    Ignored,
}

/// Tells [`Question::is_unset_throughout`] about one execution.
pub struct UnsetProbe<'a> {
    pub verdict: bool,
    /// The verdict is the same whatever is logged, which is the better explanation.
    pub is_foregone: bool,
    /// Whether a condition is surely as the sense says in no cut.
    pub is_nowhere: &'a dyn Fn(&Node, Sense) -> bool,
}

impl UnsetProbe<'_> {
    /// Whether every largest part of a formula that has no temporal operator is unset throughout.
    pub fn finds_parts_unset(&self, formula: &Node) -> bool {
        match formula.kind {
            _ if self.is_foregone => false,
            _ if !formula.is_temporal() => {
                [Sense::True, Sense::False].into_iter().all(|sense| (self.is_nowhere)(formula, sense))
            }
            Kind::Quantified(..) => false,
            _ => formula.children().iter().all(|part| self.finds_parts_unset(part)),
        }
    }
}

/// The predicates as the user wrote them, on one line.
pub fn as_written(predicates: &[&Predicate], separator: &str) -> String {
    let one_line =
        |predicate: &&Predicate| predicate.span.as_str().split_whitespace().collect::<Vec<_>>().join(" ");
    clip(&predicates.iter().map(one_line).collect::<Vec<_>>().join(separator), 200).into_owned()
}
