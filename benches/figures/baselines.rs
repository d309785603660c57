//! Two ways to visit every cut. Each stops at a deadline, so that its rate can be measured on a vast lattice.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::clocks::{Clocks, Cut};

pub struct Visit {
    pub cuts: u64,
    pub seconds: f64,
}

impl Visit {
    pub fn rate(&self) -> f64 {
        self.cuts as f64 / self.seconds
    }
}

/// Cooper and Marzullo's walk, which holds one level of the lattice at a time.
pub fn by_levels(clocks: &Clocks, limit: Duration) -> Visit {
    let (started, mut cuts) = (Instant::now(), 0);
    let mut level = foldhash::HashSet::from_iter([vec![0; clocks.width()]]);
    while !level.is_empty() && started.elapsed() < limit {
        for cut in std::mem::take(&mut level) {
            cuts += 1;
            for (process, lane) in clocks.0.iter().enumerate() {
                let is_enabled =
                    |next: &&Cut| (0..cut.len()).all(|other| other == process || next[other] <= cut[other]);
                if lane.get(cut[process] as usize + 1).filter(is_enabled).is_some() {
                    let mut successor = cut.clone();
                    successor[process] += 1;
                    level.insert(successor);
                }
            }
        }
    }
    Visit { cuts, seconds: started.elapsed().as_secs_f64() }
}

/// Lexical order, in constant memory. As in QuickLex, each depth keeps what the processes before it require.
pub fn lexically(clocks: &Clocks, limit: Duration) -> Visit {
    let (started, width) = (Instant::now(), clocks.width());
    let mut walk = Lexical {
        clocks,
        cut: vec![0; width],
        required: vec![0; width * (width + 1)],
        cuts: 0,
        deadline: started + limit,
        is_late: false,
    };
    walk.vary(0);
    Visit { cuts: walk.cuts, seconds: started.elapsed().as_secs_f64() }
}

struct Lexical<'a> {
    clocks: &'a Clocks,
    cut: Cut,
    /// A row for each depth: the join of the clocks chosen above it.
    required: Vec<u32>,
    cuts: u64,
    deadline: Instant,
    is_late: bool,
}

impl Lexical<'_> {
    fn vary(&mut self, process: usize) {
        const CUTS_BETWEEN_LOOKS: u64 = 1 << 20;
        let (width, row) = (self.cut.len(), process * self.cut.len());
        for clock in &self.clocks.0[process][self.required[row + process] as usize..] {
            if self.is_late || clock.iter().zip(&self.cut[..process]).any(|(needed, chosen)| needed > chosen)
            {
                return;
            }
            self.cut[process] = clock[process];
            if process + 1 == width {
                black_box(&self.cut);
                self.cuts += 1;
                self.is_late = self.cuts.is_multiple_of(CUTS_BETWEEN_LOOKS) && Instant::now() > self.deadline;
            } else {
                for (other, &needed) in clock.iter().enumerate().skip(process + 1) {
                    self.required[row + width + other] = self.required[row + other].max(needed);
                }
                self.vary(process + 1);
            }
        }
    }
}
