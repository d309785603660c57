//! Spec files: named checks on a set of logs.

mod doubts;
mod file;
mod intervals;
mod run;

pub use file::{Check, Spec};
pub use run::{Checked, Checker, Finding, Verdicts};
