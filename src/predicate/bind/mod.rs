//! Fits a tree to the processes and variables of a log, and finds its typos.

mod binder;
mod lint;
mod mistakes;
mod regex_search;
mod span_counts;
mod span_roles;
mod span_typos;
mod strands;

pub use self::binder::Binder;
pub use self::lint::{Facts, Remarks};
pub use self::mistakes::LikelyMistakes;
pub use self::regex_search::RegexSearch;
pub use self::span_roles::{Roles, SpanConditions};
