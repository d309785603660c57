//! The predicate language: from text to a formula over the states of one execution.
//!
//! A [`Predicate`] is parsed and linted once. A [`Binder`] turns it, for one execution, into a [`Machine`] for
//! each process and an expression over their terms. Running the machines gives [`Columns`], and with those the
//! expression becomes a [`Formula`].

mod bind;
mod bounds;
mod closeness;
mod column;
mod expr;
mod formula;
mod index;
mod keys;
mod lint;
mod machine;
mod operand;
mod parser;
mod pattern;
mod scanner;
mod sense;
mod sightings;
mod slips;
mod syntax;
mod template;

pub use self::bind::{Binder, TermId};
pub use self::bounds::{Bounds, Surveyor};
pub use self::column::{Column, NEVER, Run};
pub use self::expr::{Comparison, Expr, Operator, Sign};
pub use self::formula::{Columns, Formula, Term, Terms, changes, columns};
pub use self::index::{KeyIndex, KeyedTerms};
pub use self::keys::{Key, KeySource, KeyTable, MAX_KEY_NAMES, Pick};
pub use self::lint::{Facts, Remarks};
pub use self::machine::{Input, Machine, Running, Slot, SlotId, Step};
pub use self::parser::Vocabulary;
pub use self::scanner::is_identifier;
pub use self::sense::Sense;
pub use self::sightings::Sightings;
pub use self::slips::Slips;
pub use self::syntax::{
    Binding, Grammar, History, Kind, Node, Predicate, Quantifier, Span, Temporal, Text, Who,
};
