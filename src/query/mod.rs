//! Puts a question to every execution and key of a run, and gathers the answers with their evidence.

mod answer;
mod answers;
mod asker;
mod fine_grain;
mod foregone;
mod inquiry;
mod intervals;
mod question;
mod recheck;
mod settings;
mod snapshot;
mod steps;
mod summary;

pub use self::answer::{Answer, Evidence, FineGrain, Match, Miss, Observation, Outcome, Status};
pub use self::answers::Answers;
pub use self::inquiry::{Case, Inquiry};
pub use self::intervals::{EveryPair, Matching, Selector, Semantics};
pub use self::question::Question;
pub use self::settings::Settings;
pub use self::snapshot::{Local, Reading, Snapshot, Unset};
pub use self::steps::{BoundProtocol, Locals};
pub use self::summary::Summary;
