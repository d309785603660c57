//! The deadline, memory allowance and progress, as the algorithms see them.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Reading the system clock costs as much as dozens of steps, so it is read once in this many.
const STEPS_BETWEEN_CHECKS: u64 = 4096;

/// What one question may spend on one execution.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    pub memory: usize,
    /// A cap on the thresholds at which one method gives way to the next. Tests lower it, to reach every method on
    /// logs that are small enough for brute force.
    pub effort: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(60), memory: 2 << 30, effort: u64::MAX }
    }
}

/// Why an algorithm ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Spent(Resource),
    Overflow,
    /// The method that the user forced cannot answer this question.
    Unsuited,
    /// A search returned evidence that plain evaluation refutes.
    Unsound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Resource {
    Time,
    Memory,
}

/// Counters that work raises and a display reads from another thread.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Counters>);

#[derive(Debug, Default)]
struct Counters {
    bytes: AtomicU64,
    steps: AtomicU64,
}

impl Progress {
    pub fn add_bytes(&self, bytes: usize) {
        self.0.bytes.fetch_add(bytes as u64, Relaxed);
    }

    pub fn bytes(&self) -> u64 {
        self.0.bytes.load(Relaxed)
    }

    pub fn steps(&self) -> u64 {
        self.0.steps.load(Relaxed)
    }
}

/// Limits whose clock is running. Threads share one of these, and each opens a [`Budget`] on it.
#[derive(Clone, Debug)]
pub struct Allowance {
    deadline: Option<Instant>,
    memory: usize,
    effort: u64,
    progress: Progress,
}

impl Allowance {
    pub fn start(limits: Limits, progress: &Progress) -> Self {
        let deadline = Instant::now().checked_add(limits.time);
        Self { deadline, memory: limits.memory, effort: limits.effort, progress: progress.clone() }
    }

    /// The same deadline, with the memory of one among `ways` searches that run at once.
    pub fn shared(&self, ways: usize) -> Self {
        Self { memory: self.memory / ways.clamp(1, rayon::current_num_threads()), ..self.clone() }
    }

    pub fn budget(&self) -> Budget<'_> {
        Budget { allowance: self, steps: Cell::new(0), checked: Cell::new(0) }
    }
}

#[derive(Debug)]
pub struct Budget<'a> {
    allowance: &'a Allowance,
    steps: Cell<u64>,
    checked: Cell<u64>,
}

impl Budget<'_> {
    /// Records work, in steps of roughly one value read or compared.
    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), Halt> {
        self.steps.set(self.steps.get() + steps as u64);
        if self.steps.get() - self.checked.get() < STEPS_BETWEEN_CHECKS {
            Ok(())
        } else {
            self.check_deadline()
        }
    }

    #[cold]
    fn check_deadline(&self) -> Result<(), Halt> {
        let fresh = self.steps.get() - self.checked.replace(self.steps.get());
        self.allowance.progress.0.steps.fetch_add(fresh, Relaxed);
        match self.allowance.deadline {
            Some(deadline) if Instant::now() >= deadline => Err(Halt::Spent(Resource::Time)),
            _ => Ok(()),
        }
    }

    /// Fails if a search may not hold this many bytes.
    pub fn hold(&self, bytes: usize) -> Result<(), Halt> {
        if bytes > self.memory() { Err(Halt::Spent(Resource::Memory)) } else { Ok(()) }
    }

    pub fn memory(&self) -> usize {
        self.allowance.memory
    }

    pub fn steps(&self) -> u64 {
        self.steps.get()
    }

    /// A threshold at which one method gives way to the next. It never changes a verdict.
    pub fn threshold(&self, usual: u64) -> u64 {
        usual.min(self.allowance.effort)
    }

    pub fn allowance(&self) -> &Allowance {
        self.allowance
    }
}
