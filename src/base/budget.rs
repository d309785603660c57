//! The deadline, memory allowance and progress, as the algorithms see them.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// Reading the system clock costs as much as dozens of steps, so it is read once in this many.
const STEPS_BETWEEN_CHECKS: u64 = 4096;

/// What may be spent on one execution, after it is read.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// When the whole run must end, however many executions it has.
    pub deadline: Option<Instant>,
    pub memory: usize,
    /// A cap on the thresholds at which one method gives way to the next. Tests lower it, to reach every method on
    /// logs that are small enough for brute force.
    pub effort: u64,
}

impl Limits {
    pub const NONE: Self = Self { time: Duration::MAX, deadline: None, memory: usize::MAX, effort: u64::MAX };

    /// What one execution may take from now on.
    pub fn time_left(&self) -> Duration {
        self.deadline
            .map_or(self.time, |deadline| self.time.min(deadline.saturating_duration_since(Instant::now())))
    }

    /// For showing what has been found, which may go a little past the deadline.
    pub fn with_grace(self) -> Self {
        let grace = Instant::now().checked_add(self.time / 8 + Duration::from_millis(200));
        Self { deadline: self.deadline.zip(grace).map(|(deadline, grace)| deadline.max(grace)), ..self }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(60), deadline: None, memory: 2 << 30, effort: u64::MAX }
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
    /// The question needs the clocks of so many processes, and they would take this much.
    TooWide {
        processes: usize,
        bytes: usize,
    },
}

/// What a budget can run out of.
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

/// The limits of one execution, and what has been used of them. Its clock runs only while it is being worked on,
/// since many executions take turns on the cores.
#[derive(Debug)]
pub struct Account {
    limits: Limits,
    spent_nanoseconds: AtomicU64,
    ledger: Arc<Ledger>,
    /// What ran out during work that every answer needs.
    pub exhausted: OnceLock<Resource>,
}

/// What an account shares with its allowances.
#[derive(Debug)]
struct Ledger {
    kept_bytes: AtomicUsize,
    progress: Progress,
}

impl Account {
    pub fn new(limits: Limits, progress: &Progress) -> Self {
        let (spent_nanoseconds, kept_bytes, exhausted) = Default::default();
        let ledger = Arc::new(Ledger { kept_bytes, progress: progress.clone() });
        Self { limits, spent_nanoseconds, ledger, exhausted }
    }

    pub fn spent(&self) -> Duration {
        Duration::from_nanos(self.spent_nanoseconds.load(Relaxed))
    }

    /// Whether the whole run should have ended.
    pub fn is_overdue(&self) -> bool {
        self.limits.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Does `work` within the time that is left.
    pub fn charge<T>(&self, work: impl FnOnce(&Allowance) -> T) -> T {
        self.charge_keeping_back(Duration::ZERO, work)
    }

    /// The same, but it leaves a little time for evidence.
    pub fn charge_most<T>(&self, work: impl FnOnce(&Allowance) -> T) -> T {
        self.charge_keeping_back(self.limits.time / 16, work)
    }

    fn charge_keeping_back<T>(&self, reserve: Duration, work: impl FnOnce(&Allowance) -> T) -> T {
        let (started, Limits { time, memory, effort, .. }) = (Instant::now(), self.limits);
        let left = time.saturating_sub(self.spent()).min(self.limits.time_left());
        let deadline = started.checked_add(left.saturating_sub(reserve));
        let done = work(&Allowance { deadline, memory, ways: 1, effort, ledger: self.ledger.clone() });
        self.spent_nanoseconds.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
        done
    }
}

/// Limits whose clock is running. Threads share one of these, and each opens a [`Budget`] on it.
#[derive(Clone, Debug)]
pub struct Allowance {
    deadline: Option<Instant>,
    memory: usize,
    /// How many searches share the memory that is not kept.
    ways: usize,
    effort: u64,
    ledger: Arc<Ledger>,
}

impl Allowance {
    /// For work that no flag limits.
    pub fn unlimited() -> Self {
        Account::new(Limits::NONE, &Progress::default()).charge(Self::clone)
    }

    /// The same deadline, with the memory of one among `ways` searches that run at once.
    pub fn shared(&self, ways: usize) -> Self {
        Self { ways: self.ways.saturating_mul(ways).clamp(1, rayon::current_num_threads()), ..self.clone() }
    }

    /// For work that is not worth all the time that is left.
    pub fn at_most(&self, time: Duration) -> Self {
        let end = Instant::now() + time;
        Self { deadline: Some(self.deadline.map_or(end, |deadline| deadline.min(end))), ..self.clone() }
    }

    /// One of so many parts of the time that is left.
    pub fn share_of_time(&self, parts: u32) -> Self {
        self.deadline.map_or_else(
            || self.clone(),
            |deadline| self.at_most(deadline.saturating_duration_since(Instant::now()) / parts),
        )
    }

    pub fn budget(&self) -> Budget<'_> {
        Budget { allowance: self, steps: Cell::new(0), checked: Cell::new(0), held: Cell::new(0) }
    }

    pub fn check_deadline(&self) -> Result<(), Halt> {
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline => Err(Halt::Spent(Resource::Time)),
            _ => Ok(()),
        }
    }
}

/// Counts one thread's work, and stops it when time or memory has run out.
#[derive(Debug)]
pub struct Budget<'a> {
    allowance: &'a Allowance,
    steps: Cell<u64>,
    checked: Cell<u64>,
    /// Bytes that stay taken for as long as this budget is used.
    held: Cell<usize>,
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
        self.allowance.ledger.progress.0.steps.fetch_add(fresh, Relaxed);
        self.allowance.check_deadline()
    }

    /// Fails if a search may not hold this many bytes.
    pub fn hold(&self, bytes: usize) -> Result<(), Halt> {
        if bytes > self.memory() { Err(Halt::Spent(Resource::Memory)) } else { Ok(()) }
    }

    /// Records bytes that stay taken until this budget's answer is found.
    pub fn hold_more(&self, bytes: usize) -> Result<(), Halt> {
        self.hold(bytes).map(|()| self.held.set(self.held.get() + bytes))
    }

    /// Records bytes that stay taken while the execution is worked on.
    pub fn keep(&self, bytes: usize) -> Result<(), Halt> {
        let before = self.allowance.ledger.kept_bytes.fetch_add(bytes, Relaxed);
        if before + bytes > self.allowance.memory { Err(Halt::Spent(Resource::Memory)) } else { Ok(()) }
    }

    /// What one search may hold.
    pub fn memory(&self) -> usize {
        let Allowance { memory, ways, ledger, .. } = self.allowance;
        (memory.saturating_sub(ledger.kept_bytes.load(Relaxed)) / ways).saturating_sub(self.held.get())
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
