//! The executions and keys that one question is asked of.

use std::sync::Arc;

use arcstr::ArcStr;
use rayon::prelude::*;

use crate::budget::Halt;
use crate::input::Run;
use crate::predicate::{
    Binder, Column, Columns, Expr, Facts, Formula, Key, KeyIndex, KeySource, KeyTable, KeyedTerms,
    MAX_KEY_NAMES, Machine, Pick, Predicate, Remarks, Sightings, TermId, Terms, columns,
};
use crate::problem::Problem;
use crate::trace::{ProcessId, Trace, Types};
use crate::words::listed;

/// Captures looked at to learn their types. All are looked at before a type error is reported.
const SAMPLED_CAPTURES: usize = 100;

pub struct Inquiry<'a> {
    pub run: &'a Run,
    pub key_names: Vec<String>,
    /// By execution. An unreadable one has no keys.
    tables: Vec<KeyTable>,
    /// By key name: the one spelling that is wanted, if any.
    picks: Vec<Option<&'a str>>,
}

impl<'a> Inquiry<'a> {
    pub fn new(run: &'a Run, sources: &[KeySource], picks: &'a [Pick]) -> Result<Self, Problem> {
        let key_names = KeySource::names(sources)?;
        let table = |execution: &Result<Trace, _>| {
            execution.as_ref().map_or(Ok(KeyTable::default()), |trace| KeyTable::new(sources, trace))
        };
        let tables: Vec<_> = run.executions.par_iter().map(table).collect::<Result<_, _>>()?;
        if tables.iter().all(|table| table.combinations.is_empty()) {
            return Err(KeySource::explain_none(sources, &run.catalog));
        }
        let pick =
            |name: &String| picks.iter().rfind(|pick| pick.name == *name).map(|pick| pick.spelling.as_str());
        let inquiry = Self { run, picks: key_names.iter().map(pick).collect(), key_names, tables };
        if (0..run.executions.len()).all(|execution| inquiry.combinations(execution).is_empty()) {
            let known = inquiry
                .tables
                .iter()
                .flat_map(|table| &table.combinations)
                .map(|keys| inquiry.describe(keys));
            return Err(Problem::new("no key has the value that --only asks for")
                .help(format!("the keys are {}", listed(known))));
        }
        Ok(inquiry)
    }

    /// `t=42 u=red`.
    pub fn describe(&self, keys: &[Key]) -> String {
        Key::describe(&self.key_names, keys)
    }

    fn combinations(&self, execution: usize) -> Vec<&[Key]> {
        let is_picked = |keys: &&[Key]| {
            keys.iter().zip(&self.picks).all(|(key, pick)| pick.is_none_or(|pick| key.spelling == pick))
        };
        self.tables[execution].combinations.iter().map(Vec::as_slice).filter(is_picked).collect()
    }

    /// Judges a predicate for typos, over all the executions and keys together.
    pub fn lint(&self, predicate: &Predicate) -> Result<Remarks, Problem> {
        let key_types: [Types; MAX_KEY_NAMES] = std::array::from_fn(|name| {
            self.tables.iter().fold(Types::NONE, |types, table| types | table.types[name])
        });
        let lint = |captures| {
            let mut sightings = Sightings::new(&predicate.root);
            for (execution, table) in self.run.executions.iter().zip(&self.tables) {
                execution.iter().for_each(|trace| sightings.search(trace, table, captures));
            }
            predicate.lint(&Facts {
                catalog: &self.run.catalog,
                sightings: &sightings,
                key_types: &key_types,
            })
        };
        lint(SAMPLED_CAPTURES).or_else(|_| lint(usize::MAX))
    }

    /// A warning if some executions have no keys, and so are asked nothing.
    pub fn keyless(&self) -> Option<Problem> {
        let keyless =
            self.run.executions.iter().zip(&self.tables).filter(|(_, table)| table.combinations.is_empty());
        let labels: Vec<_> =
            keyless.filter_map(|(execution, _)| execution.as_ref().ok()).map(|trace| &trace.label).collect();
        (!labels.is_empty()).then(|| {
            Problem::new(format!("there are no keys, and so nothing to check, in {}", listed(labels)))
        })
    }

    /// Binds predicates to one execution, which must be readable, and prepares their terms for each key.
    pub fn cases<Bound>(
        &'a self,
        execution: usize,
        bind: impl FnOnce(&mut Binder, &Trace) -> Result<Bound, Problem>,
    ) -> Result<Cases<'a, Bound>, Problem> {
        let trace =
            self.run.executions[execution].as_ref().map_err(|unreadable| unreadable.problem.clone())?;
        let names: Vec<ArcStr> = trace.names();
        let mut binder = Binder::new(&names, Some(&self.run.catalog));
        let bound = bind(&mut binder, trace)?;
        let machines = binder.into_machines();
        let store = match self.key_names.is_empty() {
            true => Store::Plain(columns(&machines, trace, &[])?),
            false => Store::Indexed(KeyIndex::new(&machines, trace, &self.tables[execution])?),
        };
        Ok(Cases { trace, bound, machines, store, combinations: self.combinations(execution) })
    }
}

/// For the halts that are errors wherever they happen.
impl From<Halt> for Problem {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Overflow => Self::new("arithmetic overflows in some state of the log")
                .help("integers have 64 bits; multiply by 1.0 first to compute in floating point"),
            Halt::Unsuited => Self::new("the method that --method names cannot answer this question")
                .help("leave it out, and --explain tells which method fits"),
            Halt::Unsound => Self::new(
                "the evidence that was found does not check out, so there is no verdict",
            )
            .help("this is a fault in cutline; please report it with the log, and try --method enumerate"),
            Halt::Spent(_) => Self::new("the budget ran out").help("raise --timeout or --max-memory"),
        }
    }
}

enum Store<'a> {
    Plain(Columns),
    Indexed(KeyIndex<'a>),
}

/// One execution, ready to be asked about each of its keys.
pub struct Cases<'a, Bound> {
    pub trace: &'a Trace,
    pub bound: Bound,
    pub combinations: Vec<&'a [Key]>,
    machines: Vec<Machine>,
    store: Store<'a>,
}

impl<Bound> Cases<'_, Bound> {
    pub fn case<'a>(&'a self, keys: &'a [Key]) -> Result<Case<'a>, Halt> {
        let terms = match &self.store {
            Store::Plain(columns) => CaseTerms::Plain(columns),
            Store::Indexed(index) => CaseTerms::Keyed(index.terms(keys)?),
        };
        Ok(Case { trace: self.trace, keys, machines: &self.machines, terms })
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
    pub trace: &'a Trace,
    pub keys: &'a [Key],
    pub machines: &'a [Machine],
    terms: CaseTerms<'a>,
}

impl Terms for Case<'_> {
    fn column(&self, term: TermId) -> &Arc<Column> {
        match &self.terms {
            CaseTerms::Plain(columns) => columns.column(term),
            CaseTerms::Keyed(terms) => terms.column(term),
        }
    }
}

impl Case<'_> {
    pub fn condition(&self, expr: &Expr<TermId>) -> Result<Formula, Halt> {
        expr.condition(self, self.keys)
    }

    pub fn formula(&self, expr: &Expr<TermId>) -> Result<Formula, Halt> {
        expr.formula(self, self.keys)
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
