//! Puts a question to every execution and key of a run, and gathers the answers with their evidence.

mod answer;
mod asker;
mod fine_grain;
mod foregone;
mod inquiry;
mod intervals;
mod question;
mod recheck;
mod snapshot;
mod steps;
mod summary;

pub use answer::{Answer, Evidence, Match, Miss, Observation, Outcome, Status};
pub use fine_grain::FineGrain;
pub use foregone::Footing;
pub use inquiry::{Case, Cases, Inquiry};
pub use intervals::{EveryPair, Matching, Selection, Selector, Semantics};
pub use question::{Answers, Detail, Question, Settings};
pub use snapshot::{Local, Reading, Snapshot, Unset};
pub use steps::{BoundProtocol, Locals};
pub use summary::Summary;
