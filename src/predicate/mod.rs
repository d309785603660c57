//! The predicate language: from text to a formula over the states of one execution.
//!
//! A [`Predicate`] is parsed and linted once. A [`Binder`] turns it, for one execution, into a [`Machine`] for
//! each process and an expression over their terms. Running the machines gives [`Columns`], and with those the
//! expression becomes a [`Formula`].

mod bind;
mod eval;
mod keys;
mod pattern;
mod reads;
pub mod syntax;

pub use self::bind::{Binder, Facts, LikelyMistakes, RegexSearch, Remarks, Roles, SpanConditions};
pub use self::eval::{
    Bounds, Column, Columns, Comparison, Expr, Flow, Formula, History, Input, Leaning, Load, Machine, NEVER,
    Operator, Run, Running, Sense, Sheet, Sign, Slot, SlotId, Step, Surveyor, Term, TermId, Terms, changes,
    columns,
};
pub use self::keys::{KeyIndex, KeySource, KeyTable, KeyedTerms, Pick, events_by_key, key_order};
pub use self::pattern::{Key, MAX_KEY_NAMES, Pattern, invalid_regex};
pub use self::reads::Reads;
pub use self::syntax::{
    Binding, Form, Grammar, Kind, Node, Operators, Paths, Predicate, Quantifier, Scanner, SpanUse, Temporal,
    Vocabulary, Who, is_identifier,
};
