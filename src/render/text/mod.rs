//! Answers for people, in a terminal.

mod checks;
pub mod diagnostic;
pub mod diagram;
pub mod diff;
mod evidence;
pub mod intervals;
pub mod page;
pub mod protocol;
pub mod relations;
pub mod slow;
pub mod summary;
pub mod verdict;
pub mod watch;
