//! Seeded executions, for trying the tool and for benchmarks.

mod bank;
mod election;
mod mutex;
mod network;
pub mod office;
mod walk;

use std::io;

pub use self::network::Logged;
use self::network::Sink;
pub use self::office::{Office, Overlaps};

#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub processes: usize,
    pub events: usize,
    pub seed: u64,
    /// Plant the protocol's fault, late in the run.
    pub has_bug: bool,
}

pub type Simulation = fn(Scale, &mut Sink) -> io::Result<()>;

pub const MUTEX: Simulation = mutex::run;
pub const ELECTION: Simulation = election::run;
pub const BANK: Simulation = bank::run;
pub const WALK: Simulation = walk::run;
