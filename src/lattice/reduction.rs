//! An execution cut down to the processes that formulas read, and the events that change their terms.
//!
//! Clocks are transitive, so the events that are kept are ordered as before. Every cut and observation of the
//! reduction is that of a full one, with the same values.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Region;
use crate::budget::{Budget, Halt};
use crate::predicate::{Bounds, Expr, Formula, Term, changes};
use crate::trace::{Cut, EventId, Order, ProcessId, Rank, Value};

/// A value in a table, and the two nodes that it has in the tree of a box search.
const BYTES_PER_VALUE: usize = size_of::<Value>() + 2 * size_of::<Bounds>();

/// A term of a reduction. `lane` is a process of the reduced order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub lane: ProcessId,
    pub table: usize,
}

#[derive(Debug)]
pub struct Reduction<'a> {
    pub full: &'a Order,
    pub order: Order,
    /// By lane: the process that it stands for.
    pub processes: Vec<ProcessId>,
    /// By lane and reduced rank: the full rank.
    ranks: Vec<Vec<Rank>>,
    /// By cell and reduced rank: the term's value.
    pub tables: Vec<Vec<Value>>,
    /// The formulas, over cells.
    pub exprs: Vec<Expr<Cell>>,
}

impl<'a> Reduction<'a> {
    /// The events of `also` are kept whether or not they change a term.
    pub fn new(
        full: &'a Order,
        formulas: &[&Formula],
        also: &[EventId],
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let mut terms: BTreeMap<ProcessId, Vec<&Term>> =
            also.iter().map(|event| (event.process, Vec::new())).collect();
        let mut tables_by_term: HashMap<usize, usize> = HashMap::default();
        let mut distinct = Vec::new();
        for term in formulas.iter().flat_map(|formula| formula.leaves()) {
            tables_by_term.entry(term.identity()).or_insert_with(|| {
                terms.entry(term.process).or_default().push(term);
                distinct.push(term);
                distinct.len() - 1
            });
        }
        let processes: Vec<_> = terms.keys().copied().collect();
        let lane = |process| ProcessId(processes.partition_point(|&other| other < process) as u32);
        let mut ranks: Vec<_> = terms.into_values().map(changes).collect();
        if !also.is_empty() {
            also.iter().for_each(|event| ranks[lane(event.process)].push(event.rank));
            for ranks in &mut ranks {
                ranks.push(0);
                ranks.sort();
                ranks.dedup();
            }
        }
        let cells = ranks.iter().map(Vec::len).sum::<usize>() * processes.len();
        let values = distinct.iter().map(|term| ranks[lane(term.process)].len()).sum::<usize>();
        budget.hold(cells * size_of::<Rank>() + values * BYTES_PER_VALUE)?;
        budget.spend(8 * values + formulas.iter().map(|formula| formula.size()).sum::<usize>())?;

        let tabulate = |term: &&Term| {
            let mut run = 0;
            let value = |&rank: &Rank| {
                run += usize::from(term.column.run(run).end <= rank);
                term.column.values[run].clone()
            };
            ranks[lane(term.process)].iter().map(value).collect()
        };
        let tables = distinct.iter().map(tabulate).collect();
        let mut cell =
            |term: &Term| Cell { lane: lane(term.process), table: tables_by_term[&term.identity()] };
        let exprs = formulas.iter().map(|formula| formula.map(&mut cell)).collect();
        Ok(Self {
            full,
            order: reduced_order(full, &processes, &ranks, budget)?,
            processes,
            ranks,
            tables,
            exprs,
        })
    }

    /// With a summary for a box search.
    pub fn bytes(&self) -> usize {
        let cells = (self.order.event_count() + self.order.width()) * self.order.width();
        cells * size_of::<Rank>() + self.tables.iter().map(Vec::len).sum::<usize>() * BYTES_PER_VALUE
    }

    #[inline]
    pub fn value(&self, cell: Cell, cut: &[Rank]) -> Value {
        self.tables[cell.table][cut[cell.lane] as usize].clone()
    }

    pub fn evaluate(&self, expr: &Expr<Cell>, cut: &[Rank]) -> Result<Value, Halt> {
        expr.evaluate(&[], &|&cell| self.value(cell, cut))
    }

    pub fn full_event(&self, event: EventId) -> EventId {
        self.processes[event.process].at(self.ranks[event.process][event.rank as usize])
    }

    /// The last full state that a reduced state stands for.
    pub fn full_end(&self, state: EventId) -> EventId {
        let (process, next) =
            (self.processes[state.process], self.ranks[state.process].get(state.rank as usize + 1));
        process.at(next.map_or(self.full.last_rank(process), |next| next - 1))
    }

    /// The least full cut that a reduced cut stands for.
    pub fn full_cut(&self, cut: &[Rank]) -> Cut {
        let mut full = self.full.bottom();
        self.order
            .processes()
            .for_each(|lane| full.join(self.full.clock(self.full_event(lane.at(cut[lane])))));
        full
    }

    /// The reduced cut that a full one has.
    pub fn reduced_cut(&self, full: &Cut) -> Cut {
        let state = |(&process, ranks): (&ProcessId, &Vec<Rank>)| {
            ranks.partition_point(|&rank| rank <= full[process]) as Rank - 1
        };
        Cut(self.processes.iter().zip(&self.ranks).map(state).collect())
    }

    /// All the full cuts that a reduced region stands for.
    pub fn full_region(&self, region: &Region) -> Region {
        let mut full = Region { low: self.full_cut(&region.low), high: self.full.top().clone() };
        self.order
            .processes()
            .for_each(|lane| full.cap(self.full, self.full_end(lane.at(region.high[lane]))));
        full
    }

    /// The events of a path through the reduced lattice, given by the lane of each step.
    pub fn full_events(&self, path: &[ProcessId]) -> Vec<EventId> {
        self.order.path_events(path).into_iter().map(|event| self.full_event(event)).collect()
    }
}

fn reduced_order(
    full: &Order,
    processes: &[ProcessId],
    ranks: &[Vec<Rank>],
    budget: &Budget,
) -> Result<Order, Halt> {
    let clocks_of = |(&process, own): (&ProcessId, &Vec<Rank>)| {
        budget.spend(own.len() * processes.len() / 4)?;
        let mut rows = Vec::with_capacity(own.len() * processes.len());
        let mut row: Vec<Rank> = vec![0; processes.len()];
        for &rank in own {
            let clock = full.clock(process.at(rank));
            for ((known, &other), kept) in row.iter_mut().zip(processes).zip(ranks) {
                while kept.get(*known as usize + 1).is_some_and(|&next| next <= clock[other]) {
                    *known += 1;
                }
            }
            rows.extend_from_slice(&row);
        }
        Ok(rows)
    };
    processes.iter().zip(ranks).map(clocks_of).collect::<Result<_, _>>().map(Order::new)
}
