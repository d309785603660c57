//! A spec's results, for CI servers.

mod github;
pub mod junit;
