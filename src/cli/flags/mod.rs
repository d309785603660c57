//! The groups of flags that commands share, and what they resolve to.

mod budget;
mod input;
mod intervals;
mod keys;
mod pictures;

pub use budget::BudgetFlags;
pub use input::{InputFlags, Logs, load, load_leniently};
pub use intervals::{IntervalFlags, RelationFlags};
pub use keys::KeyFlags;
pub use pictures::PictureFlags;
