//! Puts a question to every execution and key of a run, and gathers the answers with their evidence.

mod answer;
mod inquiry;
mod question;
mod snapshot;
mod summary;

pub use answer::{Answer, Evidence, Miss, Outcome, Status};
pub use inquiry::{Case, Cases, Inquiry};
pub use question::{Answers, Detail, Question, Settings};
pub use snapshot::{Local, Reading, Snapshot, Unset};
pub use summary::Summary;
