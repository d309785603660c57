//! The executions and keys that one question is asked of.

use arcstr::ArcStr;

use super::case::{Case, Cases, LazyClocks, Store, are_dear};
use super::flows;
use super::flows::Flows;
use super::missing::Missing;
use super::task::Task;
use crate::base::budget::{Account, Allowance, Halt, Resource};
use crate::base::problem::Problem;
use crate::base::stopped::Stopped;
use crate::base::value::Types;
use crate::base::words::listed;
use crate::engine::detect::{Detector, SharedTerms};
use crate::engine::lattice::Search;
use crate::execution::Execution;
use crate::input::{Corpus, Share, explain_in};
use crate::predicate::{
    Binder, Facts, Key, KeyIndex, KeySource, KeyTable, LikelyMistakes, MAX_KEY_NAMES, Machine, Node,
    Operator, Pick, Predicate, RegexSearch, Remarks, Sense, columns,
};

use rayon::prelude::*;

/// Captures looked at to learn their types. All are looked at before a type error is reported.
const SAMPLED_CAPTURES: usize = 100;

/// Executions, with the combinations of keys that each has and the budget that each has left.
pub struct KeyedCorpus<'a> {
    pub corpus: &'a Corpus,
    pub key_names: Vec<String>,
    pub key_sources: Vec<KeySource>,
    /// By execution. An unreadable one has no keys.
    tables: Vec<KeyTable>,
    /// The keys of the executions that are passed over.
    other_tables: Vec<KeyTable>,
    /// By execution.
    pub accounts: Vec<Account>,
    /// By key name: the one spelling that is wanted, if any.
    picks: Vec<Option<&'a str>>,
}

impl<'a> KeyedCorpus<'a> {
    pub fn new(
        corpus: &'a Corpus,
        sources: &[KeySource],
        picks: &'a [Pick],
        accounts: Vec<Account>,
    ) -> Result<Self, Problem> {
        let key_names = KeySource::names(sources)?;
        let table = |(read, account): (&Result<Execution, _>, &Account)| {
            let Ok(execution) = read else { return Ok(KeyTable::default()) };
            if execution.gaps.is_stub {
                _ = account.exhausted.set(Resource::Memory);
            }
            if sources.is_empty() {
                return Ok(KeyTable::of_no_keys());
            }
            match account.charge(|allowance| KeyTable::new(sources, execution, allowance)) {
                Ok(table) => Ok(table),
                Err(Stopped::Error(problem)) => Err(problem),
                Err(Stopped::Spent(resource)) => {
                    _ = account.exhausted.set(resource);
                    Ok(KeyTable::default())
                }
            }
        };
        let tables: Vec<_> =
            corpus.executions.par_iter().zip(&accounts).map(table).collect::<Result<_, _>>()?;
        let pick =
            |name: &String| picks.iter().rfind(|pick| pick.name == *name).map(|pick| pick.spelling.as_str());
        let other_tables = corpus
            .others
            .iter()
            .map(|execution| KeyTable::new(sources, execution, &Allowance::unlimited()))
            .collect::<Result<_, _>>()?;
        let keyed = Self {
            corpus,
            other_tables,
            picks: key_names.iter().map(pick).collect(),
            key_names,
            key_sources: sources.to_vec(),
            tables,
            accounts,
        };
        if keyed.is_cut_short() || corpus.share == Share::Part {
            return Ok(keyed);
        }
        let others = keyed.other_tables.iter().filter(|_| corpus.share == Share::Shard);
        let mut known = keyed.tables.iter().chain(others).flat_map(|table| &table.combinations).peekable();
        if known.peek().is_none() {
            return Err(KeySource::explain_none(sources, &corpus.catalog));
        }
        if !known.clone().any(|keys| keyed.is_picked(keys)) {
            let known = known.map(|keys| keyed.describe(keys));
            return Err(Problem::new("no key has the value that --only asks for").help(format!(
                "the keys {} {}",
                if corpus.are_traces { "include" } else { "are" },
                listed(known)
            )));
        }
        Ok(keyed)
    }

    /// Whether the budget of some execution ran out before all its keys or regexes were looked at.
    fn is_cut_short(&self) -> bool {
        self.corpus.is_incomplete || self.accounts.iter().any(|account| account.exhausted.get().is_some())
    }

    /// `t=42 u=red`.
    pub fn describe(&self, keys: &[Key]) -> String {
        Key::describe(&self.key_names, keys)
    }

    pub fn is_picked(&self, keys: &[Key]) -> bool {
        keys.iter().zip(&self.picks).all(|(key, pick)| pick.is_none_or(|pick| key.spelling == pick))
    }

    fn combinations(&self, position: usize) -> Vec<&[Key]> {
        self.tables[position]
            .combinations
            .iter()
            .map(Vec::as_slice)
            .filter(|keys| self.is_picked(keys))
            .collect()
    }

    /// Judges a predicate for typos, over all the executions and keys together.
    pub(super) fn lint(&self, predicate: &Predicate) -> Result<Remarks, Problem> {
        if self.corpus.share == Share::Part {
            return Ok(Remarks::default());
        }
        let key_types: [Types; MAX_KEY_NAMES] = std::array::from_fn(|name| {
            let unseen = if self.is_cut_short() { Types::all() } else { Types::empty() };
            self.tables
                .iter()
                .chain(&self.other_tables)
                .fold(unseen, |types, table| types | table.types[name])
        });
        let lint = |captures| {
            let mut regex_search = RegexSearch::new(&predicate.root);
            for ((read, table), account) in
                self.corpus.executions.iter().zip(&self.tables).zip(&self.accounts)
            {
                let Ok(execution) = read else { continue };
                if let Err(Halt::Spent(resource)) = account
                    .charge(|allowance| regex_search.search(execution, table, captures, &allowance.budget()))
                {
                    _ = account.exhausted.set(resource);
                }
            }
            for (execution, table) in self.corpus.others.iter().zip(&self.other_tables) {
                regex_search.search(execution, table, captures, &Allowance::unlimited().budget())?;
            }
            if self.is_cut_short() {
                regex_search.give_up();
            }
            predicate.lint(&Facts {
                catalog: &self.corpus.catalog,
                regex_search: &regex_search,
                key_types: &key_types,
            })
        };
        let mut remarks = lint(SAMPLED_CAPTURES).or_else(|_| lint(usize::MAX))?;
        remarks.mistakes = self.mistakes(predicate).unwrap_or_default();
        flows::remark(predicate, self.corpus, &mut remarks);
        Ok(remarks)
    }

    fn mistakes(&self, predicate: &Predicate) -> Result<Vec<Problem>, Halt> {
        let mut mistakes = LikelyMistakes::new(&predicate.root, &self.corpus.catalog);
        for ((read, table), account) in self.corpus.executions.iter().zip(&self.tables).zip(&self.accounts) {
            if let Ok(execution) = read {
                account.charge(|allowance| mistakes.search(execution, table, &allowance.budget()))?;
            }
        }
        for (execution, table) in self.corpus.others.iter().zip(&self.other_tables) {
            mistakes.search(execution, table, &Allowance::unlimited().budget())?;
        }
        Ok(if self.is_cut_short() { Vec::new() } else { mistakes.problems(self.corpus.catalog.processes()) })
    }

    /// For each regex of these predicates, whether it matches in one execution. Empty if the budget runs out.
    pub fn regexes_found(&self, position: usize, predicates: &[&Predicate]) -> Vec<bool> {
        let mut regex_search = RegexSearch(
            predicates.iter().flat_map(|predicate| RegexSearch::new(&predicate.root).0).collect(),
        );
        let Ok(execution) = &self.corpus.executions[position] else { return Vec::new() };
        let searched = self.accounts[position].charge(|allowance| {
            regex_search.search(execution, &self.tables[position], 1, &allowance.budget())
        });
        regex_search.0.iter().filter(|_| searched.is_ok()).map(|hits| hits.matches > 0).collect()
    }

    /// Whether an execution gets the same answers if it is read without the others.
    pub fn stands_alone(&self, position: usize, predicates: &[&Predicate]) -> bool {
        let is_typical = self.corpus.executions[position]
            .as_ref()
            .is_ok_and(|execution| !execution.provenance.needs_others);
        self.corpus.others.is_empty()
            && !self.corpus.are_traces
            && is_typical
            && (self.corpus.executions.len() == 1
                || !self.regexes_found(position, predicates).contains(&false))
    }

    /// Whether a predicate is as `sense` says in no cut, for any key. False where that would be slow to find out.
    pub fn is_surely_nowhere(&self, position: usize, predicate: &Node, sense: Sense) -> bool {
        let Ok(cases) = self.cases(position, |binder, _| binder.condition(predicate, sense)) else {
            return false;
        };
        let is_nowhere = |keys, allowance: &Allowance| {
            let (case, order) = (cases.case(keys, allowance)?, &cases.execution.order);
            let formula = case.condition(&cases.bound)?;
            if formula.holds_at(order.top())? || formula.holds_at(&order.bottom())? {
                return Ok(false);
            }
            let clocks = case.clocks()?;
            let mut detector = Detector::new(&clocks.order, &case.budget, None);
            formula.on_lanes(clocks).parts(&Operator::Any).iter().try_fold(true, |all, part| {
                Ok::<_, Stopped>(all && detector.possibly_cheaply(part)? == Search::Absent)
            })
        };
        cases.account.charge(|allowance| {
            cases.combinations.iter().all(|keys| is_nowhere(keys, allowance).unwrap_or(false))
        })
    }

    /// A warning if some executions have no keys, and so are asked nothing.
    pub fn keyless(&self) -> Option<Problem> {
        let keyless = self
            .corpus
            .executions
            .iter()
            .zip(&self.tables)
            .filter(|(_, table)| table.combinations.is_empty());
        let labels: Vec<_> =
            keyless.filter_map(|(read, _)| read.as_ref().ok()).map(|execution| &execution.label).collect();
        (!labels.is_empty() && !self.is_cut_short() && !self.corpus.are_traces).then(|| {
            Problem::new(format!("there are no keys, and so nothing to check, in {}", listed(labels)))
        })
    }

    /// Does a task for each key of one readable execution in turn, for commands that stream their output.
    pub fn each_case<T: Task + ?Sized>(
        &'a self,
        position: usize,
        task: &T,
        mut work: impl FnMut(&Case, &T::Bound) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        let cases = self.cases(position, |binder, execution| task.bind(binder, execution))?;
        cases.account.charge(|allowance| {
            cases.combinations.iter().try_for_each(|keys| work(&cases.case(keys, allowance)?, &cases.bound))
        })
    }

    /// What a task's verdict needs that one execution lacks.
    pub fn missing<T: Task + ?Sized>(&'a self, position: usize, task: &T) -> Option<Missing> {
        let mut cases = self.cases(position, |binder, execution| task.bind(binder, execution)).ok()?;
        cases.omitted = cases.left_out(&task.reads(&self.key_sources));
        cases.missing()
    }

    /// One execution and its account, unless it is unreadable or nothing is left to spend on it.
    pub(super) fn with_budget_left(&self, position: usize) -> Result<(&'a Execution, &Account), Stopped> {
        let recorded =
            self.corpus.executions[position].as_ref().map_err(|unreadable| unreadable.problem.clone())?;
        let account = &self.accounts[position];
        account.exhausted.get().map_or(Ok(()), |&resource| Err(Stopped::Spent(resource)))?;
        if account.is_overdue() { Err(Stopped::Spent(Resource::Time)) } else { Ok((recorded, account)) }
    }

    /// Binds predicates to one execution, which must be readable, and prepares their terms for each key.
    pub fn cases<Bound>(
        &'a self,
        position: usize,
        bind: impl Fn(&mut Binder, &Execution) -> Result<Bound, Stopped>,
    ) -> Result<Cases<'a, Bound>, Stopped> {
        let (recorded, account) = self.with_budget_left(position)?;
        account.charge(|allowance| {
            let (budget, mut whole) = (allowance.budget(), Vec::new());
            let mut names: Vec<ArcStr>;
            // Binding shows which instances are read as a whole. It is then done again, with those left as they ran.
            let (execution, mut binder, bound) = loop {
                let execution = recorded.stranded(&whole, allowance)?;
                names = execution.names();
                let mut binder = Binder::new(&names, Some(&self.corpus.catalog), &budget);
                (binder.spans, binder.strands) = (execution.spans.as_ref(), execution.strands.as_ref());
                let bound = bind(&mut binder, execution);
                if binder.whole.is_empty() {
                    break (execution, binder, bound?);
                }
                whole.extend(binder.whole);
            };
            let (skips_by_value, dropped) = (binder.skips_by_value, binder.dropped.take());
            let (mut wanted, everyone): (_, Vec<_>) =
                (binder.wanted(), execution.order.processes().collect());
            // The cut of each of many keys would otherwise take a walk through the graph.
            if !self.key_names.is_empty() && !are_dear(&execution.order, &everyone, &budget) {
                wanted = everyone;
            }
            let flows = Flows::new(std::mem::take(&mut binder.flows), execution)?;
            let (machines, clocks) = (binder.into_machines(), LazyClocks::new(wanted));
            if machines.iter().any(Machine::reads_time) {
                execution.needed_times().map_err(|fault| explain_in(fault, execution))?;
            }
            let store = match self.key_names.is_empty() {
                true => Store::Plain(columns(&machines, execution, allowance)?.into()),
                false => {
                    Store::Indexed(KeyIndex::new(&machines, execution, &self.tables[position], allowance)?)
                }
            };
            let shared = match &store {
                Store::Indexed(index) => Some(SharedTerms::new(index.shared_columns())),
                Store::Plain(_) => None,
            };
            Ok(Cases {
                execution,
                recorded,
                skips_by_value,
                dropped,
                account,
                shared,
                clocks,
                flows,
                bound: bound.into(),
                machines: machines.into(),
                store,
                omitted: None,
                combinations: self.combinations(position),
            })
        })
    }
}
