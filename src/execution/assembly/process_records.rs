//! The records of one process while a log is being read, and their sorting by counter.

use super::sparse::SparseRows;
use crate::execution::batch::Tick;
use crate::execution::fault::{LogProblem, WarningKind, Warnings};
use crate::execution::names::Variables;
use crate::execution::omission::{Content, Omission};
use crate::execution::record::{Entry, Process};
use crate::execution::stamps::Stamps;

#[derive(Clone, Debug)]
pub struct ProcessRecords {
    /// Entry 0 is kept for the initial state; the rest are in the order read.
    pub process: Process,
    /// A row of stamps for each entry, with a column for each name in the order first seen.
    pub rows: Vec<u32>,
    pub stride: usize,
    /// In place of the rows, while the builder finds the clocks mostly zeros.
    pub sparse: SparseRows,
    /// Records whose clock is all zeros.
    pub initials: Vec<Entry>,
    pub clockless: Vec<Entry>,
}

impl ProcessRecords {
    pub fn new(name: arcstr::ArcStr) -> Self {
        let process = Process { name, entries: vec![Entry::default()], ..Process::default() };
        Self {
            process,
            rows: Vec::new(),
            stride: 0,
            sparse: SparseRows::default(),
            initials: Vec::new(),
            clockless: Vec::new(),
        }
    }

    pub fn has_events(&self) -> bool {
        self.process.entries.len() > 1
    }

    /// For a log with no clocks, whose records count in the order read. They are moved in place, to spare memory.
    pub fn number_clockless(&mut self) {
        let mut entries = std::mem::take(&mut self.clockless);
        entries.iter_mut().zip(1..).for_each(|(entry, counter)| entry.counter = counter);
        entries.insert(0, std::mem::take(&mut self.process.entries[0]));
        self.process.entries = entries;
    }

    /// For some of its records, which are left out.
    pub fn as_omissions(&self, entries: &[Entry], names: &Variables) -> Vec<Omission> {
        Omission::distinct(entries.iter().map(|entry| {
            let content = Content::of_record(&entry.text, self.process.writes_of(entry), names);
            Omission::clockless(entry.origin, &self.process.name, content)
        }))
    }

    /// Makes the rows `stride` wide.
    pub fn widen(&mut self, stride: usize) {
        let mut rows = vec![0; self.process.entries.len() * stride];
        for (old, new) in self.rows.chunks(self.stride.max(1)).zip(rows.chunks_mut(stride)) {
            new[..old.len()].copy_from_slice(old);
        }
        (self.rows, self.stride) = (rows, stride);
    }

    pub fn make_sparse(&mut self) {
        for index in 0..self.process.entries.len() {
            let row = self.rows.get(index * self.stride..(index + 1) * self.stride).unwrap_or_default();
            self.sparse.push(
                row.iter()
                    .zip(0..)
                    .filter(|&(&stamp, _)| stamp > 0)
                    .map(|(&stamp, process)| Tick { process, stamp }),
            );
        }
        (self.rows, self.stride) = (Vec::new(), 0);
    }

    pub fn make_dense(&mut self, width: usize) -> Result<(), LogProblem> {
        self.widen(width);
        let sparse = std::mem::take(&mut self.sparse);
        for ((ticks, row), entry) in sparse.rows().zip(self.rows.chunks_mut(width)).zip(&self.process.entries)
        {
            if ticks.iter().any(|tick| std::mem::replace(&mut row[tick.process as usize], tick.stamp) != 0) {
                return Err(self.process.cite(entry).bad_clock());
            }
        }
        Ok(())
    }

    /// Puts the entries in counter order, with their sparse rows. False if two share a counter, or one has none.
    pub fn sort_sparse(&mut self) -> bool {
        let entries = &self.process.entries;
        let mut by_counter: Vec<_> = (0..entries.len()).collect();
        by_counter.sort_by_key(|&index| entries[index].counter);
        let is_sound = by_counter.is_sorted_by(|&a, &b| entries[a].counter < entries[b].counter);
        if is_sound {
            self.sparse = self.sparse.picked(&by_counter);
            self.process.entries = by_counter.iter().map(|&index| entries[index].clone()).collect();
        }
        is_sound
    }

    /// Whether the last row, which is that of `entry`, and all else in it repeat the entry before. If so the row is
    /// taken back, so that a record which is repeated without end takes no memory.
    pub fn takes_back_repeat(&mut self, entry: &Entry, warnings: &mut Warnings) -> bool {
        let (count, last) =
            (self.process.entries.len(), &self.process.entries[self.process.entries.len() - 1]);
        if entry.counter != last.counter || count == 1 {
            return false;
        }
        let has_same_clock = self.row(count - 1) == self.row(count);
        let Ok(repeat) = self.process.cite(last).claimed_again(self.process.cite(entry), has_same_clock)
        else {
            return false;
        };
        warnings.add(WarningKind::Repeated, || repeat);
        self.rows.truncate(count * self.stride);
        self.process.writes.truncate(entry.writes.start as usize);
        true
    }

    fn row(&self, index: usize) -> &[u32] {
        &self.rows[index * self.stride..][..self.stride]
    }

    /// Puts the entries in counter order, without the ones that repeat another. Under `repair`, records may share a
    /// counter while the rest of the clock grows.
    pub fn sort(&mut self, stamps: &Stamps, repair: bool, warnings: &mut Warnings) -> Result<(), LogProblem> {
        if let Some((first, repeats)) = self.initials.split_first() {
            repeats.iter().try_for_each(|repeat| self.expect_repeat(first, repeat, true, warnings))?;
            self.process.entries[0] = Entry { text: arcstr::ArcStr::new(), ..first.clone() };
        }
        let entries = &self.process.entries;
        if let Some(unticked) = entries[1..].iter().find(|entry| entry.counter == 0)
            && (!repair || entries.iter().all(|entry| entry.counter == 0))
        {
            return Err(self.process.cite(unticked).bad_clock());
        }
        if entries.is_sorted_by(|a, b| a.counter < b.counter) {
            return Ok(());
        }
        let mut by_counter: Vec<usize> = (0..entries.len()).collect();
        by_counter.sort_by_key(|&index| entries[index].counter);
        let clock = |index| self.row(index).iter().map(|&stamp| stamps.unpack(stamp));
        let mut kept = Vec::with_capacity(entries.len());
        for alike in by_counter.chunk_by(|&a, &b| entries[a].counter == entries[b].counter) {
            let first = kept.len();
            kept.push(alike[0]);
            for &next in &alike[1..] {
                let (twin, last) = (
                    kept[first..].iter().copied().find(|&other| clock(other).eq(clock(next))),
                    kept[kept.len() - 1],
                );
                if twin.is_some() || clock(last).zip(clock(next)).any(|(before, now)| now < before) {
                    self.expect_repeat(
                        &entries[twin.unwrap_or(last)],
                        &entries[next],
                        twin.is_some(),
                        warnings,
                    )?;
                    continue;
                }
                let [before, now] = [last, next].map(|index| self.process.cite(&entries[index]));
                if !repair {
                    let fault = self.expect_repeat(&entries[last], &entries[next], false, warnings);
                    let help =
                        "if a receive does not raise its own counter, --repair numbers the events anew";
                    return fault
                        .map_err(|fault| if self.restart().is_none() { fault.help(help) } else { fault });
                }
                warnings.add(WarningKind::Renumbered, || {
                    let fault = LogProblem::new(format!(
                        "records of {} share a counter, so its events are numbered anew from 1",
                        now.process
                    ));
                    now.mark(fault, format!("knows more than {before}, but does not tick"))
                });
                kept.push(next);
            }
        }
        self.rows = kept.iter().flat_map(|&index| self.row(index)).copied().collect();
        self.process.entries = kept.iter().map(|&index| entries[index].clone()).collect();
        Ok(())
    }

    fn expect_repeat(
        &self,
        first: &Entry,
        second: &Entry,
        same_clock: bool,
        warnings: &mut Warnings,
    ) -> Result<(), LogProblem> {
        let process = &self.process;
        let fault = match process.cite(first).claimed_again(process.cite(second), same_clock) {
            Ok(repeat) => {
                warnings.add(WarningKind::Repeated, || repeat);
                return Ok(());
            }
            Err(fault) => fault,
        };
        let Some(restart) = self.restart().or((first.counter == 0).then_some(second)) else {
            return Err(fault);
        };
        let fault = fault.help(format!(
            "{} seems to restart at line {}; put a line such as `=== run 2 ===` between runs of a text log, or \
             pass each run's files separately with --each",
            process.name, restart.origin.line
        ));
        Err(if restart.origin == second.origin {
            fault
        } else {
            process.cite(restart).mark(fault, "the likely restart")
        })
    }

    /// Where the counter falls back to where it began.
    fn restart(&self) -> Option<&Entry> {
        let events = &self.process.entries[1..];
        let starts_again =
            |pair: &&[Entry]| pair[1].counter <= events[0].counter && pair[1].counter < pair[0].counter;
        events.windows(2).find(starts_again).map(|pair| &pair[1])
    }
}
