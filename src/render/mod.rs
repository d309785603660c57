//! Turns answers into text, JSON and reports. Nothing here prints.

pub mod check;
pub mod diagnostic;
pub mod evidence;
pub mod json;
pub mod page;
pub mod roff;
pub mod summary;
pub mod verdict;
