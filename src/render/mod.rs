//! Turns answers into text, JSON and reports. Nothing here prints.

pub mod check;
pub mod convert;
pub mod diagnostic;
pub mod diagram;
pub mod diff;
mod evidence;
pub mod focus;
pub mod graph;
pub mod hasse;
pub mod html;
pub mod intervals;
pub mod json;
pub mod page;
pub mod protocol;
pub mod relations;
pub mod roff;
pub mod simulated;
pub mod slow;
pub mod summary;
mod svg;
pub mod verdict;
pub mod watch;
