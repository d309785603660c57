//! Gathers batches of records, and validates them into an execution.

use foldhash::HashMap;

use super::ordering::{self, Logged, OrderOptions};
use super::process_records::ProcessRecords;
use super::ranks::{ClockColumn, Ranking};
use super::{file_order, sparse};
use crate::base::limits;
use crate::base::value::{Nanoseconds, TimeNotation, TimeUnit};
use crate::base::words::natural_order;
use crate::execution::batch::{Batch, NamedBy, Tick};
use crate::execution::fault::{LogProblem, WarningKind, Warnings};
use crate::execution::names::{Names, VariableId, Variables};
use crate::execution::omission::Omission;
use crate::execution::order::{Graph, Incoming, Order, Rank};
use crate::execution::record::{Entry, FailedAssertion, Origin, Reading, Write};
use crate::execution::recorded::Execution;
use crate::execution::stamps::Stamps;

use rayon::prelude::*;

/// Gathers the records of one execution, and validates them.
#[derive(Clone, Debug, Default)]
pub struct Builder {
    /// Every name seen, as a record's process or in a clock. Each has a lane.
    names: Names,
    lanes: Vec<ProcessRecords>,
    variables: Variables,
    stamps: Stamps,
    failed_assertions: Vec<FailedAssertion>,
    records: usize,
    /// Of those, the ones with a clock, each of which takes an entry for every process.
    clocked_records: usize,
    /// The nonzero entries of those clocks.
    ticks: usize,
    /// The lanes keep only those entries.
    is_sparse: bool,
    has_message_fields: bool,
    is_history: bool,
    /// By file.
    named_by: HashMap<u32, NamedBy>,
    time_unit: Option<TimeUnit>,
    skew: Option<Nanoseconds>,
    /// An estimate of the memory held, without the clocks.
    bytes: usize,
    pub warnings: Warnings,
    pub skipped_lines: usize,
    pub readings: Vec<Reading>,
}

impl Builder {
    pub fn absorb(&mut self, mut batch: Batch) -> Result<(), LogProblem> {
        self.failed_assertions.append(&mut batch.failed_assertions);
        self.skew = self.skew.max(batch.skew);
        self.is_history |= batch.is_history;
        let Some(first) = batch.records.first() else { return Ok(()) };
        let positions: Vec<_> =
            batch.processes.list().iter().map(|name| self.names.number(name) as usize).collect();
        self.measure(&batch);
        self.time_unit = self.time_unit.or(batch.time_unit);
        self.named_by.insert(first.origin.file, batch.named_by);
        let width = self.names.list().len();
        let known = if self.is_sparse { self.lanes.len() } else { 0 };
        self.lanes.extend(self.names.list()[self.lanes.len()..].iter().cloned().map(ProcessRecords::new));
        self.is_sparse |= self.are_clocks_mostly_zeros();
        if self.is_sparse {
            self.lanes[known..].iter_mut().for_each(ProcessRecords::make_sparse);
        }
        self.check_size(first.origin)?;
        let variables = self.variables.adopt(&batch.variables);
        if !batch.stamps.are_plain() {
            batch
                .ticks
                .iter_mut()
                .for_each(|tick| tick.stamp = self.stamps.pack(batch.stamps.unpack(tick.stamp)));
        }
        let mut writes = batch.writes.into_iter();
        for record in batch.records {
            let position = positions[record.process as usize];
            let lane = &mut self.lanes[position];
            let first_write = lane.process.writes.len() as u32;
            let renamed = |write: Write| Write { variable: variables[write.variable.index()], ..write };
            lane.process.writes.extend(writes.by_ref().take(record.writes.len()).map(renamed));
            let writes = first_write..lane.process.writes.len() as u32;
            let mut entry = Entry { counter: 0, text: record.text, origin: record.origin, writes };
            lane.process.moved.extend(record.is_moved.then(|| entry.key()));
            lane.process.resets.extend(record.resets.then(|| entry.key()));
            match record.ticks {
                None => lane.clockless.push(entry),
                Some(ticks) if ticks.is_empty() => lane.initials.push(entry),
                Some(ticks) if self.is_sparse => {
                    let renumbered =
                        |tick: &Tick| Tick { process: positions[tick.process as usize] as u32, ..*tick };
                    let row = batch.ticks[ticks.start as usize..ticks.end as usize].iter().map(renumbered);
                    let own = row.clone().find(|tick| tick.process as usize == position);
                    entry.counter = own.map_or(0, |tick| self.stamps.unpack(tick.stamp));
                    lane.sparse.push(row);
                    lane.process.entries.push(entry);
                }
                Some(ticks) => {
                    if lane.stride < width {
                        lane.widen(width.max(lane.stride * 5 / 4));
                    }
                    let start = lane.rows.len();
                    lane.rows.resize(start + lane.stride, 0);
                    let row = &mut lane.rows[start..];
                    let mut overwritten = 0;
                    for tick in &batch.ticks[ticks.start as usize..ticks.end as usize] {
                        overwritten |=
                            std::mem::replace(&mut row[positions[tick.process as usize]], tick.stamp);
                    }
                    entry.counter = self.stamps.unpack(row[position]);
                    if overwritten != 0 {
                        return Err(lane.process.cite(&entry).bad_clock());
                    }
                    if !lane.takes_back_repeat(&entry, &mut self.warnings) {
                        lane.process.entries.push(entry);
                    }
                }
            }
        }
        Ok(())
    }

    /// For a file that is skipped: all its records, with this fault.
    pub fn into_omissions(self, fault: &str) -> Vec<Omission> {
        let lists = self.lanes.iter().flat_map(|lane| {
            [&lane.process.entries[1..], &lane.clockless]
                .map(|entries| lane.as_omissions(entries, &self.variables))
        });
        lists.flatten().map(|omission| Omission { fault: fault.into(), ..omission }).collect()
    }

    pub fn process_count(&self) -> usize {
        self.lanes.len()
    }

    pub fn record_count(&self) -> usize {
        self.records
    }

    fn measure(&mut self, batch: &Batch) {
        self.ticks += batch.ticks.len();
        self.records += batch.records.len();
        self.clocked_records += batch
            .records
            .iter()
            .filter(|record| record.ticks.as_ref().is_some_and(|ticks| !ticks.is_empty()))
            .count();
        self.has_message_fields |= batch.writes.iter().any(|write| write.variable == VariableId::RECV);
        self.bytes +=
            batch.records.iter().map(|record| size_of::<Entry>() + record.text.len()).sum::<usize>();
        self.bytes +=
            batch.writes.iter().map(|write| size_of::<Write>() + write.value.text_len()).sum::<usize>();
    }

    /// What the clocks take with a column for each process.
    fn dense_bytes(&self) -> usize {
        self.clocked_records * self.names.list().len() * size_of::<Rank>()
    }

    fn are_clocks_mostly_zeros(&self) -> bool {
        const FEW_BYTES: usize = 32 << 20;
        self.dense_bytes() > FEW_BYTES.max(8 * self.ticks * size_of::<Tick>())
    }

    fn check_size(&self, origin: Origin) -> Result<(), LogProblem> {
        let clocks = if self.is_sparse { self.ticks * size_of::<Tick>() } else { self.dense_bytes() };
        let excess = if self.names.list().len() > limits::PROCESSES {
            LogProblem::too_many_processes()
        } else if self.bytes + clocks > limits::EXECUTION_BYTES {
            too_large()
        } else {
            return Ok(());
        };
        Err(excess.at(origin, "", "the limit is passed soon after this line"))
    }

    /// The edges, if the clocks are sparse and sound. Otherwise the lanes get full rows. `logged` has the positions of
    /// the processes, in order.
    fn sparse_edges(&mut self, logged: &[usize]) -> Result<Option<Vec<Vec<Incoming>>>, LogProblem> {
        if !self.is_sparse {
            return Ok(None);
        }
        if self.are_clocks_mostly_zeros()
            && !self.has_message_fields
            && self.lanes.par_iter_mut().all(ProcessRecords::sort_sparse)
        {
            let lanes: Vec<_> = logged.iter().map(|&position| &self.lanes[position]).collect();
            if let Some(edges) = sparse::edges(&lanes, logged, &self.stamps) {
                return Ok(Some(edges));
            }
        }
        if self.bytes + self.dense_bytes() > limits::EXECUTION_BYTES {
            return Err(too_large().help(
                "clocks this wide are read only if they are sound, name only logged events, and have no ids beside them",
            ));
        }
        let width = self.lanes.len();
        self.lanes.iter_mut().try_for_each(|lane| lane.make_dense(width)).map(|()| None)
    }

    /// The execution has no label or files yet.
    pub fn finish(
        mut self,
        options: &OrderOptions,
        warnings: &mut Warnings,
    ) -> Result<Execution, LogProblem> {
        warnings.merge(std::mem::take(&mut self.warnings));
        let skew = options.skew.or(self.skew);
        let options = &OrderOptions { skew: skew.filter(|_| !self.is_history), ..options.clone() };
        let clocked = self.lanes.iter().any(ProcessRecords::has_events);
        if !clocked {
            self.lanes.par_iter_mut().for_each(ProcessRecords::number_clockless);
        }
        for lane in &self.lanes {
            if let Some(first) = lane.clockless.first() {
                let fault = || LogProblem::no_clock(first.origin, &first.text);
                let omissions = lane.as_omissions(&lane.clockless, &self.variables);
                warnings
                    .add_many(WarningKind::NoClock, lane.clockless.len(), fault)
                    .omissions
                    .extend(omissions);
            }
        }
        if !self.lanes.iter().any(ProcessRecords::has_events) {
            return Err(LogProblem::new("there are no events"));
        }
        let (mut logged, strangers): (Vec<_>, Vec<_>) = (0..self.lanes.len()).partition(|&position| {
            self.lanes[position].has_events() || !self.lanes[position].initials.is_empty()
        });
        logged.sort_by(|&a, &b| natural_order(&self.names.list()[a], &self.names.list()[b]));
        let edges = self.sparse_edges(&logged)?;
        each_lane(&mut self.lanes, warnings, |lane, warnings| {
            lane.sort(&self.stamps, options.repair, warnings)
        })?;
        let columns: Vec<_> =
            logged.iter().map(|&at| ClockColumn::new(at, &self.lanes[at].process)).collect();
        let mut unplaced: Vec<_> = self.lanes.into_iter().map(Some).collect();
        let mut lanes: Vec<_> = logged.iter().filter_map(|&position| unplaced[position].take()).collect();
        let clocks = if clocked && edges.is_none() {
            let (names, stamps) = (&self.names, &self.stamps);
            let ranking =
                Ranking { columns: &columns, strangers: &strangers, names, stamps, repair: options.repair };
            each_lane(&mut lanes, warnings, |lane, warnings| ranking.apply(lane, warnings))?;
            Some(Order::new(lanes.iter_mut().map(|lane| std::mem::take(&mut lane.rows)).collect()))
        } else {
            None
        };
        let mut execution = Execution {
            processes: lanes.into_iter().map(|lane| lane.process).collect(),
            variables: self.variables,
            has_clocks: clocked,
            has_message_fields: self.has_message_fields,
            time_notation: TimeNotation {
                unit: options.times.unit.or(self.time_unit),
                differs_by_process: self.named_by.values().any(|&by| by == NamedBy::Envelope),
                ..options.times.clone()
            },

            skipped_lines: self.skipped_lines,
            readings: self.readings,
            failed_assertions: self.failed_assertions,
            ..Execution::default()
        };

        if !clocked {
            file_order::arrange(&mut execution, &self.named_by, warnings)?;
        }
        let logged = match (clocks, edges) {
            (Some(clocks), _) => Logged::Clocks(clocks),
            (_, Some(edges)) => Logged::Edges(Graph::new(execution.extent(), edges)),
            _ => Logged::Ids,
        };
        ordering::settle(&mut execution, logged, options, warnings)?;
        execution.skew = skew;
        Ok(execution)
    }
}

fn too_large() -> LogProblem {
    LogProblem::new(format!("the execution needs more than {} GiB of memory", limits::EXECUTION_BYTES >> 30))
}

/// Works on the lanes in parallel, and reports in their order.
fn each_lane(
    lanes: &mut [ProcessRecords],
    warnings: &mut Warnings,
    work: impl Fn(&mut ProcessRecords, &mut Warnings) -> Result<(), LogProblem> + Sync,
) -> Result<(), LogProblem> {
    let work_alone = |lane: &mut ProcessRecords| {
        let mut warnings = Warnings::default();
        work(lane, &mut warnings).map(|()| warnings)
    };
    let results: Vec<_> = lanes.par_iter_mut().map(work_alone).collect();
    results.into_iter().try_for_each(|result| result.map(|found| warnings.merge(found)))
}
