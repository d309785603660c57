//! Decides Possibly and Definitely. `possibly.rs` and `definitely.rs` plan; each algorithm has its own file.

mod avoid;
mod causes;
mod composite;
mod confine;
mod conjunction;
mod decisive;
mod definitely;
mod enumerate;
mod extremes;
mod flow;
mod linear;
mod near_miss;
mod on_graph;
mod possibly;
mod range;
mod shared;
mod sums;

pub use self::composite::Composite;
pub use self::decisive::Swerve;
pub use self::definitely::{Ending, Inevitability, Proof};
pub use self::near_miss::{Obstacle, near_miss};
pub use self::on_graph::GraphDetector;
pub use self::range::Extreme;
pub use self::shared::SharedTerms;
use crate::budget::{Budget, Halt};
use crate::lattice::Reduction;
use crate::order::{Cut, EventId, Order};
use crate::predicate::Formula;

/// Later methods are heavier. An answer is credited to the heaviest one that it needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// The predicate is constant, or the first or last cut decides
    #[default]
    #[value(skip)]
    Direct,
    /// Garg and Waldecker's queues, for conjunctions of local conditions
    Conjunction,
    /// Bisect the lattice, and bound the predicate over each box (possibly, range)
    Boxes,
    /// A minimum cut, for sums of local integer terms (possibly, range)
    MinCut,
    /// Search for an observation that avoids the predicate (definitely)
    Reachability,
    /// As reachability, with proofs that look at one stretch of the log only (definitely)
    LocalProof,
    /// Compare intervals by their clocks
    #[value(skip)]
    Intervals,
    /// Search the product of the lattice and the formula's automaton (ltl)
    Automaton,
    /// Visit every cut of the reduced lattice, with no pruning
    Enumerate,
}

/// What the algorithms did, for `--explain` and for an undecided answer.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Work {
    pub method: Method,
    /// The independent questions that the predicate was split into, and how many were settled.
    pub parts: usize,
    pub parts_settled: usize,
    /// The size of the largest reduction.
    pub reduced_processes: usize,
    pub reduced_events: usize,
    pub boxes: u64,
    pub min_cuts: u64,
    pub cuts_visited: u64,
    /// Orderings that local proofs showed every avoiding observation to have.
    pub orderings_learnt: u64,
    /// Some observation avoids the predicate for this many of the reduced events.
    pub avoided_events: usize,
}

impl Work {
    pub fn used(&mut self, method: Method) {
        self.method = self.method.max(method);
    }
}

/// An observation, given by the events that it hurries to in turn. Each is taken with whatever it needs.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    pub goals: Vec<EventId>,
    /// Whether the observation stops after the goals, instead of running to the full cut.
    pub stops: bool,
}

impl Schedule {
    pub fn through(goals: Vec<EventId>) -> Self {
        Self { goals, stops: false }
    }

    pub fn all_goals(&self, order: &Order) -> impl Iterator<Item = EventId> {
        let ends =
            order.processes().filter(|_| !self.stops).map(|process| process.at(order.last_rank(process)));
        self.goals.iter().copied().chain(ends)
    }

    pub fn events(&self, order: &Order) -> Vec<EventId> {
        let (mut cut, mut events) = (order.bottom(), Vec::new());
        self.all_goals(order).for_each(|goal| order.advance(&mut cut, goal, |event| events.push(event)));
        events
    }
}

/// Answers questions about one execution, within one budget.
pub struct Detector<'a> {
    pub order: &'a Order,
    pub budget: &'a Budget<'a>,
    pub forced: Option<Method>,
    /// Set if this is one of many keys.
    pub shared: Option<&'a SharedTerms>,
    pub work: Work,
    /// A cut that came closest to a bound, if a minimum cut found one.
    pub closest: Option<Cut>,
}

impl<'a> Detector<'a> {
    pub fn new(order: &'a Order, budget: &'a Budget<'a>, forced: Option<Method>) -> Self {
        Self { order, budget, forced, shared: None, work: Work::default(), closest: None }
    }

    pub fn reduce(&mut self, formulas: &[&Formula], also: &[EventId]) -> Result<Reduction, Halt> {
        let reduction = Reduction::new(self.order, formulas, also, self.budget)?;
        self.work.reduced_processes = self.work.reduced_processes.max(reduction.order.width());
        self.work.reduced_events = self.work.reduced_events.max(reduction.order.event_count());
        Ok(reduction)
    }
}
