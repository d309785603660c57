//! The least and greatest value of a number over all cuts.

use std::ops::ControlFlow;

use super::detector::Detector;
use super::linear::Linear;
use super::work::Method;
use super::{extremes, sums};
use crate::budget::Halt;
use crate::lattice::{Boxes, Reduction, Region, each_cut};
use crate::order::Cut;
use crate::predicate::{Formula, Operator};
use crate::value::Value;

/// Boxes tried on a plain sum before a minimum cut takes over.
const BOXES_BEFORE_FLOW: u64 = 5_000;

#[derive(Clone, Debug)]
pub struct Extreme {
    pub value: Value,
    pub cut: Cut,
}

impl Detector<'_> {
    /// `None` if the number is unset in every cut.
    pub fn least(&mut self, number: &Formula) -> Result<Option<Extreme>, Halt> {
        let cut = self.greatest(&number.clone().under(Operator::Opposite))?.map(|extreme| extreme.cut);
        cut.map(|cut| Ok(Extreme { value: number.value_at(&cut)?, cut })).transpose()
    }

    pub fn greatest(&mut self, number: &Formula) -> Result<Option<Extreme>, Halt> {
        let alternatives = match self.forced {
            None | Some(Method::MinCut) => extremes::alternatives(number, self.budget)?,
            _ => vec![number.clone()],
        };
        self.work.parts += alternatives.len();
        let (mut best, mut best_cut) = (Value::Unset, None);
        for alternative in &alternatives {
            let reduction = self.reduce(&[alternative], &[])?;
            best_cut = self
                .improve(&reduction, &mut best)?
                .map(|cut| reduction.full_cut(self.order, &cut))
                .or(best_cut);
            self.work.parts_settled += 1;
        }
        best_cut.map(|cut| Ok(Extreme { value: number.value_at(&cut)?, cut })).transpose()
    }

    /// Raises `best` to the greatest value of the reduction's number. Returns its cut, if that is an improvement.
    fn improve(&mut self, reduction: &Reduction, best: &mut Value) -> Result<Option<Cut>, Halt> {
        let (expr, order) = (&reduction.exprs[0], &reduction.order);
        let (linear, mut found) = (Linear::of(expr, reduction), None);
        if matches!(self.forced, None | Some(Method::Boxes)) {
            self.work.used(Method::Boxes);
            let mut boxes = Boxes::new(reduction, expr);
            let allowed = if linear.is_some() && self.forced.is_none() {
                self.budget.threshold(BOXES_BEFORE_FLOW)
            } else {
                u64::MAX
            };
            let maximum = boxes.maximise(best, allowed, self.budget);
            self.work.boxes += boxes.examined;
            match maximum? {
                maximum if maximum.is_certain => return Ok(maximum.cut),
                maximum => found = maximum.cut,
            }
        }
        let mut offer = |cut: &Cut| {
            let value = reduction.evaluate(expr, cut)?;
            if value.as_f64().is_some() && value.compare(best).is_none_or(|ordering| ordering.is_gt()) {
                (*best, found) = (value, Some(cut.clone()));
            }
            Ok(ControlFlow::<()>::Continue(()))
        };
        _ = match (self.forced, linear) {
            (None | Some(Method::MinCut), Some(linear)) => {
                offer(&sums::heaviest(order, &linear, &mut self.work, self.budget)?)?
            }
            (Some(Method::Enumerate), _) => {
                self.work.used(Method::Enumerate);
                each_cut(order, &Region::whole(order), self.budget, offer)?
            }
            _ => return Err(Halt::Unsuited),
        };
        Ok(found)
    }
}
