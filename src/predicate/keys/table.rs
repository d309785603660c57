//! The combinations of keys that a log has.

use std::hash::Hash;

use arcstr::ArcStr;
use foldhash::HashMap;

use super::logged::{Combination, KEY_BYTES, combinations, span_values};
use super::source::KeySource;
use crate::base::budget::Allowance;
use crate::base::stopped::Stopped;
use crate::base::value::{Types, Value};
use crate::base::words::natural_order;
use crate::execution::Execution;
use crate::predicate::pattern::{Key, MAX_KEY_NAMES};

use rayon::prelude::*;

/// A number for a value or a spelling that some key has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub(super) u32);

/// The combinations of keys in one execution, sorted. With no `--for` there is one, and it is empty.
#[derive(Debug, Default)]
pub struct KeyTable {
    pub combinations: Vec<Vec<Key>>,
    pub types: [Types; MAX_KEY_NAMES],
    values: HashMap<Value, Symbol>,
    spellings: HashMap<ArcStr, Symbol>,
    /// The lengths that spellings have, ascending.
    lengths: Vec<usize>,
}

impl KeyTable {
    /// It has one combination, which is empty.
    pub fn of_no_keys() -> Self {
        Self { combinations: vec![Vec::new()], ..Self::default() }
    }

    pub fn new(sources: &[KeySource], execution: &Execution, allowance: &Allowance) -> Result<Self, Stopped> {
        if sources.is_empty() {
            return Ok(Self::of_no_keys());
        }
        let mut table = Self::default();
        let fields: Vec<Vec<_>> = (execution.order.processes())
            .map(|process| sources.iter().map(|source| span_values(source, execution, process)).collect())
            .collect();
        let logged = combinations(sources, execution, &fields, allowance)?;
        let budget = allowance.budget();
        budget.keep(logged.len() * sources.len() * KEY_BYTES)?;
        budget.spend(64 * logged.len() * sources.len())?;
        table.combinations = sorted(logged);
        let keys = || table.combinations.iter().flatten().zip(0..);
        let (values, spellings) = rayon::join(
            || symbols(keys().map(|(key, number)| (key.value.normal(), Symbol(2 * number)))),
            || symbols(keys().map(|(key, number)| (key.spelling.clone(), Symbol(2 * number + 1)))),
        );
        (table.values, table.spellings) = (values, spellings);
        for (index, key) in table.combinations.iter().flat_map(|keys| keys.iter().enumerate()) {
            table.types[index] |= key.value.types();
            if let Err(place) = table.lengths.binary_search(&key.spelling.len()) {
                table.lengths.insert(place, key.spelling.len());
            }
        }
        Ok(table)
    }

    pub fn symbol_of_value(&self, value: &Value) -> Option<Symbol> {
        self.values.get(&value.normal()).copied()
    }

    pub fn symbol_of_spelling(&self, spelling: &str) -> Option<Symbol> {
        self.spellings.get(spelling).copied()
    }

    /// Calls `choose` with the length of each spelling that `text` starts with.
    pub fn offer(&self, text: &str, choose: &mut dyn FnMut(usize)) {
        let fitting = self.lengths.iter().take_while(|&&length| length <= text.len());
        fitting
            .filter(|&&length| text.get(..length).is_some_and(|start| self.spellings.contains_key(start)))
            .for_each(|&length| choose(length));
    }
}

/// The list gives the map its size at once.
fn symbols<T: Hash + Eq>(numbered: impl Iterator<Item = (T, Symbol)>) -> HashMap<T, Symbol> {
    numbered.collect::<Vec<_>>().into_iter().collect()
}

/// In [`key_order`]. Keys that were logged differently may prove the same, as `2` and `2.0` do.
fn sorted(logged: Vec<Combination>) -> Vec<Vec<Key>> {
    let with_lead = |combination: Combination| {
        let keys: Vec<_> = combination.keys();
        // Most comparisons end at this, with no pointer to follow.
        (keys[0].value.as_f64().unwrap_or(f64::INFINITY) + 0.0, keys)
    };
    let mut all: Vec<_> = logged.into_par_iter().map(with_lead).collect();
    all.par_sort_unstable_by(|left, right| {
        left.0.total_cmp(&right.0).then_with(|| key_order(&left.1, &right.1))
    });
    all.dedup();
    all.into_iter().map(|(_, keys)| keys).collect()
}

/// Numbers by value, and then the rest by spelling.
pub fn key_order(left: &[Key], right: &[Key]) -> std::cmp::Ordering {
    let order = |(a, b): (&Key, &Key)| {
        match a.value.as_f64().is_some().cmp(&b.value.as_f64().is_some()).reverse() {
            std::cmp::Ordering::Equal if a.value.as_f64().is_some() => {
                a.value.compare(&b.value).unwrap_or(std::cmp::Ordering::Equal)
            }
            kinds => kinds,
        }
        .then_with(|| natural_order(&a.spelling, &b.spelling))
        .then_with(|| a.value.types().bits().cmp(&b.value.types().bits()))
    };
    left.iter().zip(right).map(order).find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
}
