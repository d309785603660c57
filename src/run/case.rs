//! One execution with a question bound to it, and one combination of its keys.

use std::sync::{Arc, OnceLock};

use super::flows::{Flows, InFlight};
use super::missing::LeftOut;
use crate::base::budget::{Account, Allowance, Budget, Halt};
use crate::base::stopped::Stopped;
use crate::engine::detect::SharedTerms;
use crate::execution::order::{Follow, HappensBefore, ProcessId, Projection};
use crate::execution::{Execution, Omission};
use crate::predicate::{Column, Columns, Expr, Formula, Key, KeyIndex, KeyedTerms, Machine, TermId, Terms};

/// Clocks of up to this size are made without a thought. For more, the methods that need none are tried first.
const CHEAP_CLOCK_BYTES: u64 = 256 << 20;

/// Whether the clocks of these processes are worth avoiding.
pub fn are_dear(order: &HappensBefore, processes: &[ProcessId], budget: &Budget) -> bool {
    order.clock_bytes(processes) as u64 > budget.threshold(CHEAP_CLOCK_BYTES)
}

/// Many answers need no clocks at all.
pub struct LazyClocks {
    wanted: Vec<ProcessId>,
    made: OnceLock<Result<Arc<Projection>, Halt>>,
    /// For an order that is not the execution's own.
    made_otherwise: OnceLock<Result<Arc<Projection>, Halt>>,
}

impl LazyClocks {
    pub fn new(wanted: Vec<ProcessId>) -> Self {
        Self { wanted, made: OnceLock::new(), made_otherwise: OnceLock::new() }
    }
}

pub enum Store<'a> {
    Plain(Arc<Columns>),
    Indexed(KeyIndex<'a>),
}

/// One execution, ready to be asked about each of its keys.
pub struct Cases<'a, Bound> {
    /// For spans, a view of the one that was `recorded`.
    pub execution: &'a Execution,
    pub recorded: &'a Execution,
    pub account: &'a Account,
    pub(super) shared: Option<SharedTerms>,
    pub(super) clocks: LazyClocks,
    pub(super) flows: Flows,
    pub bound: Arc<Bound>,
    pub combinations: Vec<&'a [Key]>,
    pub machines: Arc<[Machine]>,
    /// Some spans are not counted for their values alone.
    pub skips_by_value: bool,
    /// An attribute that is read, and that some span may have dropped.
    pub(super) dropped: Option<Omission>,
    /// What the log lacks and the question could have seen.
    pub omitted: Option<Arc<LeftOut>>,
    pub(super) store: Store<'a>,
}

impl<'a, Bound> Cases<'a, Bound> {
    /// For another execution in which all the terms have the same columns. `None` if there are keys.
    pub(super) fn for_twin(
        &self,
        execution: &'a Execution,
        recorded: &'a Execution,
        account: &'a Account,
    ) -> Option<Self> {
        let Store::Plain(columns) = &self.store else { return None };
        Some(Self {
            execution,
            recorded,
            account,
            shared: None,
            clocks: LazyClocks::new(self.clocks.wanted.clone()),
            flows: Flows::default(),
            bound: self.bound.clone(),
            combinations: self.combinations.clone(),
            machines: self.machines.clone(),
            skips_by_value: self.skips_by_value,
            dropped: None,
            omitted: None,
            store: Store::Plain(columns.clone()),
        })
    }
}

impl<Bound> Cases<'_, Bound> {
    pub fn case<'a>(&'a self, keys: &'a [Key], allowance: &'a Allowance) -> Result<Case<'a>, Stopped> {
        let budget = allowance.budget();
        let terms = match &self.store {
            Store::Plain(columns) => CaseTerms::Plain(columns),
            Store::Indexed(index) => {
                // One key may take too few steps for its own budget ever to look at the clock.
                allowance.check_deadline()?;
                CaseTerms::Keyed(index.terms(keys, &budget)?)
            }
        };
        let mut case = Case {
            execution: self.execution,
            recorded: self.recorded,
            order: &self.execution.order,
            keys,
            machines: &self.machines,
            budget,
            terms,
            clocks: &self.clocks,
            shared: self.shared.as_ref(),
            in_flight: InFlight::default(),
        };
        case.in_flight = self.flows.weigh(self.execution, &case, keys, &case.budget)?;
        Ok(case)
    }

    /// The processes whose order matters.
    pub fn wanted(&self) -> &[ProcessId] {
        &self.clocks.wanted
    }

    /// Whether the cost of a key follows only the events that mention it. `None` with no keys.
    pub fn uses_index(&self) -> Option<bool> {
        if let Store::Indexed(index) = &self.store { Some(index.is_effective()) } else { None }
    }
}

enum CaseTerms<'a> {
    Plain(&'a Columns),
    Keyed(KeyedTerms<'a>),
}

/// One execution and one combination of keys.
pub struct Case<'a> {
    pub execution: &'a Execution,
    pub recorded: &'a Execution,
    /// The execution's own, unless an answer is being checked at another skew, or without its assumed replies.
    pub order: &'a HappensBefore,
    pub keys: &'a [Key],
    pub machines: &'a [Machine],
    pub budget: Budget<'a>,
    terms: CaseTerms<'a>,
    clocks: &'a LazyClocks,
    pub shared: Option<&'a SharedTerms>,
    pub in_flight: InFlight<'a>,
}

impl Terms for Case<'_> {
    fn column(&self, term: TermId) -> &Arc<Column> {
        self.in_flight.column(term).unwrap_or_else(|| match &self.terms {
            CaseTerms::Plain(columns) => columns.column(term),
            CaseTerms::Keyed(terms) => terms.column(term),
        })
    }
}

impl<'a> Case<'a> {
    /// `None` if no reply is assumed.
    pub fn without_replies(self, allowance: &'a Allowance) -> Option<Self> {
        Some(Self {
            order: self.execution.order_without_replies()?,
            budget: allowance.budget(),
            shared: None,
            ..self
        })
    }

    /// With another order between the same events.
    pub fn under(self, order: &'a HappensBefore, clocks: &'a LazyClocks) -> Self {
        Self { order, clocks, shared: None, ..self }
    }

    pub fn has_own_order(&self) -> bool {
        std::ptr::eq(self.order, &self.execution.order)
    }

    /// For the processes that the question is about.
    pub fn clocks(&self) -> Result<&Projection, Halt> {
        let make = || self.order.clocks(&self.clocks.wanted, Follow::All, &self.budget);
        let made = if self.has_own_order() { &self.clocks.made } else { &self.clocks.made_otherwise };
        made.get_or_init(make).as_deref().map_err(|&halt| halt)
    }

    /// The processes whose order matters.
    pub fn wanted(&self) -> &[ProcessId] {
        &self.clocks.wanted
    }

    pub fn are_clocks_dear(&self) -> bool {
        are_dear(&self.execution.order, &self.clocks.wanted, &self.budget)
    }

    /// For a range, whose evidence is as good without clocks, fewer are worth avoiding.
    pub fn are_clocks_large(&self) -> bool {
        self.keys.is_empty() && self.order.clock_bytes(&self.clocks.wanted) as u64 > CHEAP_CLOCK_BYTES / 4
    }

    pub fn condition(&self, expr: &Expr<TermId>) -> Result<Formula, Halt> {
        expr.condition(self, self.keys, &self.budget)
    }

    pub fn formula(&self, expr: &Expr<TermId>) -> Result<Formula, Halt> {
        expr.formula(self, self.keys, &self.budget)
    }
}

impl Expr<TermId> {
    /// The processes that this reads, in order.
    pub fn processes(&self) -> Vec<ProcessId> {
        let mut processes: Vec<_> = self.leaves().into_iter().map(|term| term.process).collect();
        processes.sort_unstable();
        processes.dedup();
        processes
    }
}
