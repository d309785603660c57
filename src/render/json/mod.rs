//! The schema of `--json`. Its keys are a promise: they may be added to, and not changed.

mod answers;
mod checks;

pub use self::answers::{Extras, answer, cut, event, heading, interval, merged, messages, named_keys};
