//! Holds each record until everything that it refers to has arrived, and validates it against its recent causes.

use std::collections::VecDeque;
use std::rc::Rc;

use arcstr::ArcStr;

use crate::limits;
use crate::trace::{Batch, Blemish, Fault, Names, Origin, Variables, Warnings, Write};

/// The latest records of each process that a new one is checked against.
pub const VALIDATION_WINDOW: usize = 1024;

#[derive(Clone, Debug, Default)]
pub struct Arrival {
    /// A number in the gate's `names`.
    pub process: usize,
    /// Counters by those numbers. It may be shorter than there are names, and is all zeros for an initial state.
    pub clock: Vec<u64>,
    pub text: ArcStr,
    pub writes: Vec<Write>,
    pub origin: Origin,
}

impl Arrival {
    pub fn knows(&self, process: usize) -> u64 {
        self.clock.get(process).copied().unwrap_or(0)
    }

    pub fn counter(&self) -> u64 {
        self.knows(self.process)
    }

    fn mark(&self, fault: Fault, label: &str) -> Fault {
        fault.at(self.origin, &self.text, label)
    }
}

#[derive(Default)]
struct Lane {
    held: VecDeque<Arrival>,
    recent: VecDeque<Rc<Arrival>>,
    /// The counter of the latest record, once there is one.
    arrived: Option<u64>,
    has_forgotten: bool,
}

#[derive(Default)]
pub struct Gate {
    pub names: Names,
    pub variables: Variables,
    pub warnings: Warnings,
    lanes: Vec<Lane>,
    repairs: bool,
    has_ended: bool,
}

impl Gate {
    /// `names` get the first numbers.
    pub fn new(names: &[ArcStr], repairs: bool) -> Self {
        let mut gate = Self { repairs, ..Self::default() };
        names.iter().for_each(|name| _ = gate.names.number(name));
        gate
    }

    pub fn has_logged(&self, process: usize) -> bool {
        self.lanes.get(process).is_some_and(|lane| lane.arrived.is_some())
    }

    pub fn has_events(&self) -> bool {
        self.lanes.iter().any(|lane| lane.arrived > Some(0))
    }

    /// Takes the records that have clocks.
    pub fn admit(&mut self, batch: &Batch) -> Result<(), Fault> {
        let numbers: Vec<_> =
            batch.processes.list().iter().map(|name| self.names.number(name) as usize).collect();
        let (variables, width) = (self.variables.adopt(&batch.variables), self.names.list().len());
        if width > limits::PROCESSES {
            return Err(Fault::new(format!("the log names more than {} processes", limits::PROCESSES)));
        }
        self.lanes.resize_with(width, Lane::default);
        for record in &batch.records {
            let Some(ticks) = batch.ticks_of(record) else { continue };
            let mut clock = vec![0; width];
            ticks.iter().for_each(|tick| clock[numbers[tick.process as usize]] = tick.counter);
            let writes = batch.writes_of(record).iter().map(|write| Write {
                variable: variables[write.variable.index()],
                value: write.value.clone(),
            });
            let arrival = Arrival {
                process: numbers[record.process as usize],
                clock,
                text: record.text.clone(),
                writes: writes.collect(),
                origin: record.origin,
            };
            if arrival.counter() == 0 && !ticks.is_empty() {
                return Err(arrival
                    .mark(Fault::missing_own_entry(&self.names.list()[arrival.process]), "this record"));
            }
            self.hold(arrival)?;
        }
        Ok(())
    }

    fn hold(&mut self, arrival: Arrival) -> Result<(), Fault> {
        let (lane, counter) = (&mut self.lanes[arrival.process], arrival.counter());
        if lane.arrived < Some(counter) {
            lane.arrived = Some(counter);
            lane.held.push_back(arrival);
            return Ok(());
        }
        let name = format!("{}:{counter}", self.names.list()[arrival.process]);
        let mut known = lane.held.iter().chain(lane.recent.iter().map(Rc::as_ref));
        match known.find(|other| other.counter() == counter) {
            Some(first)
                if first.text == arrival.text
                    && first.writes == arrival.writes
                    && (0..arrival.clock.len()).all(|at| first.knows(at) <= arrival.knows(at)) =>
            {
                let fault = || {
                    arrival.mark(
                        Fault::new(format!("the record of {name} is repeated; it is read once")),
                        "again here",
                    )
                };
                self.warnings.add(Blemish::Repeated, fault);
                Ok(())
            }
            Some(first) => Err(arrival.mark(
                first.mark(Fault::new(format!("two different records claim to be {name}")), "first here"),
                "and differently here",
            )),
            None => {
                let fault = Fault::new(format!("{name} arrives after a later record of its process"));
                Err(arrival.mark(fault.help("`watch` needs each process's records in counter order; the other commands take any order"), "too late"))
            }
        }
    }

    /// After this, records no longer wait for what was never logged.
    pub fn end(&mut self) {
        self.has_ended = true;
    }

    /// A process whose records `arrival` must wait for.
    fn awaited(&self, arrival: &Arrival) -> Option<usize> {
        let is_awaited = |&(other, &known): &(usize, &u64)| {
            let lane = &self.lanes[other];
            let is_unheard = !self.has_ended && lane.arrived < Some(known);
            other != arrival.process
                && known > 0
                && (is_unheard || lane.held.front().is_some_and(|first| first.counter() <= known))
        };
        arrival.clock.iter().enumerate().find(is_awaited).map(|(other, _)| other)
    }

    /// Lets through every record that is ready, in causal order.
    pub fn release<E: From<Fault>>(
        &mut self,
        mut visit: impl FnMut(&Self, &Rc<Arrival>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for process in 0..self.lanes.len() {
                while self.lanes[process].held.front().is_some_and(|first| self.awaited(first).is_none())
                    && let Some(arrival) = self.lanes[process].held.pop_front()
                {
                    let arrival = Rc::new(self.validated(arrival)?);
                    let lane = &mut self.lanes[process];
                    lane.has_forgotten |=
                        lane.recent.len() == VALIDATION_WINDOW && lane.recent.pop_front().is_some();
                    lane.recent.push_back(arrival.clone());
                    visit(self, &arrival)?;
                    has_moved = true;
                }
            }
        }
        let stuck = self.lanes.iter().filter_map(|lane| lane.held.front()).filter(|_| self.has_ended);
        match stuck.take(2).collect::<Vec<_>>()[..] {
            [one, other] => Err(other
                .mark(one.mark(Fault::new("the clocks form a cycle"), "waits for ever"), "and so does this")
                .into()),
            _ => Ok(()),
        }
    }

    /// Brings each entry of the clock down to a logged event, and checks that it covers what its causes knew.
    fn validated(&mut self, mut arrival: Arrival) -> Result<Arrival, Fault> {
        let previous = self.lanes[arrival.process].recent.back().cloned();
        let mut causes: Vec<_> = previous.iter().cloned().collect();
        for other in (0..arrival.clock.len()).filter(|&other| other != arrival.process) {
            let (lane, known) = (&self.lanes[other], arrival.clock[other]);
            if known == previous.as_ref().map_or(0, |previous| previous.knows(other)) {
                continue;
            }
            if lane.arrived < Some(known) && known > 0 {
                let message = || {
                    format!(
                        "a clock names {}:{known}, which is beyond what was logged",
                        self.names.list()[other]
                    )
                };
                self.warnings
                    .add(Blemish::UnloggedEvent, || arrival.mark(Fault::new(message()), "this clock"));
            }
            match lane
                .recent
                .partition_point(|record| record.counter() <= known)
                .checked_sub(1)
                .map(|index| &lane.recent[index])
            {
                Some(cause) => {
                    arrival.clock[other] = cause.counter();
                    causes.push(cause.clone());
                }
                None if !lane.has_forgotten => arrival.clock[other] = 0,
                None => {}
            }
        }
        for cause in causes
            .iter()
            .filter(|cause| cause.clock.iter().enumerate().any(|(at, &known)| known > arrival.knows(at)))
            .collect::<Vec<_>>()
        {
            let fault = Fault::new("a clock lacks what one of its causes knew")
                .help("--repair fills in what such clocks must have known");
            let fault = arrival.mark(cause.mark(fault, "the cause"), "knows less");
            if !self.repairs {
                return Err(fault);
            }
            self.warnings.add(Blemish::Repaired, || Fault { help: None, ..fault });
            arrival.clock.resize(arrival.clock.len().max(cause.clock.len()), 0);
            arrival
                .clock
                .iter_mut()
                .zip(&cause.clock)
                .for_each(|(known, &theirs)| *known = theirs.max(*known));
        }
        Ok(arrival)
    }

    /// Adds a record that has been let through to a batch whose names are this gate's.
    pub fn restate(&self, arrival: &Arrival, batch: &mut Batch) {
        self.names.list()[batch.processes.list().len()..]
            .iter()
            .for_each(|name| _ = batch.processes.number(name));
        if batch.variables.ids().len() < self.variables.ids().len() {
            batch.variables = self.variables.clone();
        }
        arrival.clock.iter().zip(0..).for_each(|(&counter, process)| batch.tick(process, counter));
        batch.writes.extend_from_slice(&arrival.writes);
        batch.close(arrival.process as u32, true, arrival.text.clone(), arrival.origin);
    }
}
