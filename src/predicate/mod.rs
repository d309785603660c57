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

pub use bind::{Binder, TermId};
pub use bounds::{Bounds, Surveyor};
pub use column::{Column, NEVER, Run};
pub use expr::{Comparison, Expr, Operator, Sign};
pub use formula::{Columns, Formula, Term, Terms, changes, columns};
pub use index::{KeyIndex, KeyedTerms};
pub use keys::{Key, KeySource, KeyTable, MAX_KEY_NAMES, Pick};
pub use lint::{Facts, Remarks};
pub use machine::{Input, Machine, Running, Slot, SlotId, Step};
pub use parser::Vocabulary;
pub use scanner::is_identifier;
pub use sense::Sense;
pub use sightings::Sightings;
pub use slips::Slips;
pub use syntax::{Binding, Grammar, History, Kind, Node, Predicate, Quantifier, Span, Temporal, Text, Who};
