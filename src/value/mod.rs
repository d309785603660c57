//! Values, their types, and times.

mod nested;
mod time;
mod types;
mod variants;

pub use self::nested::Nested;
pub use self::time::{Nanoseconds, TimeUnit, scaled};
pub use self::types::Types;
pub use self::variants::Value;
