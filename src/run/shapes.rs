//! Most traces of a system have one of a few shapes, so a verdict that is only counted is found once for each.

use std::sync::{Arc, Mutex};

use super::answer::Answer;
use super::case::Case;
use crate::execution::order::{Edge, Rank};
use crate::predicate::{Column, Expr, TermId, Terms};

/// All that decides a question about one expression.
#[derive(PartialEq, Eq, Hash)]
pub struct Shape {
    expr: Expr<TermId>,
    /// One for each leaf.
    columns: Vec<Arc<Column>>,
    top: Vec<Rank>,
    edges: Vec<Edge>,
}

impl Shape {
    /// `None` if times, keys or messages in flight matter too.
    pub fn of(case: &Case, expr: &Expr<TermId>) -> Option<Self> {
        (case.keys.is_empty() && case.in_flight.is_empty() && !case.order.has_timeline()).then(|| Self {
            expr: expr.clone(),
            columns: expr.leaves().into_iter().map(|&term| case.column(term).clone()).collect(),
            top: case.order.top().to_vec(),
            edges: case.order.edges().collect(),
        })
    }
}

#[derive(Default)]
pub struct KnownShapes(Mutex<foldhash::HashMap<Shape, Answer>>);

impl KnownShapes {
    pub fn get(&self, shape: &Shape) -> Option<Answer> {
        self.0.lock().ok()?.get(shape).cloned()
    }

    pub fn add(&self, shape: Shape, answer: &Answer) {
        // Evidence that tells how the run went is of its own trace alone.
        let is_general = answer.status().verdict().is_some() && answer.evidence().sighting().is_none();
        if let (true, Ok(mut known)) = (is_general, self.0.lock()) {
            known.insert(shape, answer.clone());
        }
    }
}
