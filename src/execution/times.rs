//! Wall-clock times of events.

use std::borrow::Cow;

use foldhash::HashMap;
use jiff::tz::TimeZone;

use super::assembly::Cited;
use super::calendar::{LocalTime, Period, Surroundings, both_readings, supply_dates, unfold};
use super::fault::LogProblem;
use super::names::VariableId;
use super::record::{Entry, Origin, Process};
use crate::base::value::{
    Date, Lacks, Moment, Nanoseconds, Stamp, TimeNotation, Value, WrittenTime, Zone, scaled,
};
use crate::base::words::shell_word;
use crate::execution::order::{EventId, ProcessId};

use rayon::prelude::*;

/// A time that may be absent, in the space of one that is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MaybeTime(i128);

impl MaybeTime {
    /// It is less than any time.
    pub const NONE: Self = Self(i128::MIN);

    pub fn get(self) -> Option<Nanoseconds> {
        (self != Self::NONE).then_some(Nanoseconds(self.0))
    }
}

impl From<Option<Nanoseconds>> for MaybeTime {
    fn from(time: Option<Nanoseconds>) -> Self {
        time.map_or(Self::NONE, |time| Self(time.0))
    }
}

/// If a short date does not start with its year, then two days of a log seem at least this far apart.
const SHORTEST_MONTH: Nanoseconds = Nanoseconds(27 * 86_400 * 1_000_000_000);

pub(super) const AMBIGUOUS_DATE: &str =
    "a date does not show which of its numbers are the day, the month and the year";

/// For a file with no times.
const NO_STEP: Nanoseconds = Nanoseconds(i128::MAX);

/// The time of each event that has one. It stands for any instant from there up to its next step.
#[derive(Clone, Debug, Default)]
pub struct Times {
    /// By process and rank.
    pub(super) starts: Vec<Vec<MaybeTime>>,
    /// By file: what the finest digit that it writes is worth.
    steps: Vec<Nanoseconds>,
    /// The lines that stand for a longer stretch, and by how much: those of a logger that writes fewer digits, and those
    /// in a repeated hour that may be of either pass.
    pub(super) undetermined: HashMap<Origin, Nanoseconds>,
}

impl Process {
    /// The time of a record, as it was written.
    pub fn time_text<'a>(&'a self, entry: &Entry) -> Option<Cow<'a, str>> {
        match self
            .written(entry, VariableId::TIME_DIGITS)
            .or_else(|| self.written(entry, VariableId::TIME))?
        {
            Value::Unset => None,
            Value::Text(text) | Value::Whole(text) => Some(text.trim().into()),
            Value::Float(number) => Some(number.to_string().into()),
            other => Some(other.to_string().into()),
        }
    }
}

impl Times {
    /// For times whose steps are kept elsewhere.
    pub(super) fn of_starts(starts: Vec<Vec<MaybeTime>>) -> Self {
        Self { starts, ..Self::default() }
    }

    /// `None` if no event has a time.
    pub(super) fn read(processes: &[Process], notation: &TimeNotation) -> Result<Option<Self>, LogProblem> {
        if !processes.iter().flat_map(Process::all_writes).any(|write| write.variable == VariableId::TIME) {
            return Ok(None);
        }
        let read_one = |(index, process)| ProcessTimes::read(process, ProcessId(index as u32), notation);
        let read: Vec<_> = processes.par_iter().enumerate().map(read_one).collect();
        let read = read.into_iter().collect::<Result<Vec<_>, _>>()?;
        match (read.iter().find_map(|own| own.zoned), read.iter().find_map(|own| own.unzoned)) {
            (None, None) => return Ok(None),
            (Some(zoned), Some(unzoned)) => return Err(mixed_zones(zoned, unzoned, processes, notation)),
            _ => {}
        }
        let (mut times, mut waiting, mut steps) = (Self::default(), Vec::new(), Vec::new());
        let short = read.iter().find_map(|own| own.short);
        for own in read {
            for (&Spelling { file, .. }, &step) in &own.steps {
                times.steps.resize(times.steps.len().max(file as usize + 1), NO_STEP);
                times.steps[file as usize] = times.steps[file as usize].min(step);
            }
            times.starts.push(own.starts);
            waiting.extend(own.waiting);
            steps.push(own.steps);
        }
        if !waiting.is_empty() {
            times.place(waiting, processes)?;
        }
        times.widen_coarse_lines(processes, &steps, notation);
        match short.filter(|_| times.length() >= SHORTEST_MONTH) {
            Some(short) => Err(short.mark(ambiguous_date(), "this time")),
            None => Ok(Some(times)),
        }
    }

    fn length(&self) -> Nanoseconds {
        let all = Period::around(self.starts.iter().flatten().filter_map(|time| time.get()));
        Nanoseconds(all.map_or(0, |all| all.end.0 - all.start.0))
    }

    /// Several loggers may share a file, as etcd's own and Raft's do. `steps` is by process.
    fn widen_coarse_lines(&mut self, processes: &[Process], steps: &[Steps], notation: &TimeNotation) {
        let mut shared = Steps::default();
        steps.iter().flatten().for_each(|(&spelling, &step)| refine(&mut shared, spelling, step));
        for (log, own) in processes.iter().zip(steps) {
            let finest = if notation.differs_by_process { own } else { &shared };
            let excess = |spelling: &Spelling| finest[spelling].0 - self.steps[spelling.file as usize].0;
            for entry in
                log.entries.iter().skip(1).take_while(|_| own.keys().any(|spelling| excess(spelling) > 0))
            {
                let excess =
                    log.time_text(entry).map_or(0, |text| excess(&Spelling::of(&text, entry.origin)));
                if excess > 0 {
                    self.undetermined.entry(entry.origin).or_default().0 += excess;
                }
            }
        }
    }

    fn place(&mut self, mut waiting: Vec<LocalTime>, processes: &[Process]) -> Result<(), LogProblem> {
        waiting.par_sort_by_key(|line| line.origin);
        let dated = waiting.iter().filter(|line| line.lacks == Lacks::Nothing).flat_map(both_readings);
        let known = Period::around(self.starts.iter().flatten().filter_map(|time| time.get()).chain(dated));
        // With no date to go by, a zone's offset is unknown. That is harmless only if all the times share the zone.
        if known.is_none()
            && let Some(line) = waiting.iter().find(|line| line.zone.to_fixed_offset().is_err())
        {
            if waiting.iter().any(|other| other.zone != line.zone) {
                let fault = LogProblem::new(
                    "the times have no full date, so it is not known whether summer time applies",
                );
                let (log, help) =
                    (&processes[line.event.process], "give --time-zone an offset, as in +01:00");
                return Err(log
                    .cite(&log.entries[line.event.rank as usize])
                    .mark(fault.help(help), "this time"));
            }
            waiting.iter_mut().for_each(|line| line.zone = TimeZone::UTC);
        }
        supply_dates(&mut waiting, known);
        let mut repeated = Vec::new();
        for line in waiting {
            match both_readings(&line) {
                [first, second] if first == second => self.set(line.event, first),
                _ => repeated.push(line),
            }
        }
        let night = |line: &LocalTime| (line.event.process, line.origin.file, line.time.date());
        repeated.sort_by_key(night);
        for lines in repeated.chunk_by(|a, b| night(a) == night(b)) {
            let around = self.surroundings(lines, &processes[lines[0].event.process]);
            for (line, Period { start, end }) in lines.iter().zip(unfold(lines, around)) {
                self.set(line.event, start);
                self.undetermined
                    .extend((start < end).then_some((line.origin, Nanoseconds(end.0 - start.0))));
            }
        }
        Ok(())
    }

    fn set(&mut self, event: EventId, time: Nanoseconds) {
        self.starts[event.process][event.rank as usize] = Some(time).into();
    }

    fn surroundings(&self, lines: &[LocalTime], log: &Process) -> Surroundings {
        let ([first, repeated], [_, last]) =
            (both_readings(&lines[0]), both_readings(&lines[lines.len() - 1]));
        let own = log.entries.iter().zip(&self.starts[lines[0].event.process]);
        let others = own
            .filter(|(entry, _)| entry.origin.file == lines[0].origin.file)
            .filter_map(|(_, time)| time.get());
        let change = repeated.0 - first.0;
        Surroundings {
            has_line_just_before: others.clone().any(|time| (first.0 - change..first.0).contains(&time.0)),
            has_line_just_after: others.clone().any(|time| (last.0..last.0 + change).contains(&time.0)),
        }
    }

    #[inline]
    pub fn of(&self, event: EventId) -> Option<Nanoseconds> {
        self.starts[event.process][event.rank as usize].get()
    }

    /// The step of every file, if they all have the same.
    pub fn common_step(&self) -> Option<Nanoseconds> {
        let mut steps = self.steps.iter().copied().filter(|&step| step != NO_STEP);
        steps.next().filter(|&first| self.undetermined.is_empty() && steps.all(|step| step == first))
    }

    /// How long the stretch is that the time of a line stands for.
    pub(super) fn step_at(&self, origin: Origin) -> Nanoseconds {
        let doubt = if self.undetermined.is_empty() { None } else { self.undetermined.get(&origin) };
        Nanoseconds(self.steps[origin.file as usize].0 + doubt.map_or(0, |doubt| doubt.0))
    }
}

/// One way of writing the times in a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Spelling {
    file: u32,
    /// The first marks in its date.
    marks: u32,
}

impl Spelling {
    fn of(text: &str, origin: Origin) -> Self {
        let marks = text
            .bytes()
            .take_while(|&byte| byte != b':')
            .filter(|byte| matches!(byte, b'-' | b'/' | b'T' | b' '))
            .take(3);
        Self { file: origin.file, marks: marks.fold(0, |all, mark| all << 8 | u32::from(mark)) }
    }
}

/// What the finest digit of each is worth.
type Steps = HashMap<Spelling, Nanoseconds>;

fn refine(steps: &mut Steps, spelling: Spelling, step: Nanoseconds) {
    steps.entry(spelling).and_modify(|finest| *finest = step.min(*finest)).or_insert(step);
}

#[derive(Default)]
struct ProcessTimes<'a> {
    starts: Vec<MaybeTime>,
    steps: Steps,
    /// A record whose date is taken to start with a short year.
    short: Option<Cited<'a>>,
    /// The times that mean an instant only among their neighbours.
    waiting: Vec<LocalTime>,
    /// A record whose zone is known, and one whose zone is not.
    zoned: Option<Cited<'a>>,
    unzoned: Option<Cited<'a>>,
}

impl<'a> ProcessTimes<'a> {
    fn read(log: &'a Process, process: ProcessId, notation: &TimeNotation) -> Result<Self, LogProblem> {
        let mut own = Self { starts: vec![MaybeTime::NONE; log.entries.len()], ..Self::default() };
        let (given, mut noted) = (notation.zone_of(&log.name), None);
        for (entry, rank) in log.entries.iter().zip(0..).skip(1) {
            let Some(text) = log.time_text(entry) else { continue };
            let refuse = |fault| log.cite(entry).mark(fault, "this time");
            let WrittenTime { moment, step } =
                notation.read(&text).ok_or_else(|| refuse(unreadable(&text, notation)))?;
            let spelling = Spelling::of(&text, entry.origin);
            if noted.replace((spelling, step)) != Some((spelling, step)) {
                refine(&mut own.steps, spelling, step);
            }
            if own.short.is_none() && notation.format.is_none() && has_short_date(&text) {
                own.short = Some(log.cite(entry));
            }
            let (time, lacks, zone) = match moment {
                Moment::Civil { time, lacks, zone } => (time, lacks, zone),
                Moment::Absolute(time) => {
                    own.starts[rank as usize] = Some(time).into();
                    own.zoned.get_or_insert_with(|| log.cite(entry));
                    continue;
                }
            };
            let zone = match (zone, given) {
                (Zone::Stated(zone), _) => Some(zone),
                (Zone::Ambiguous(name), None) => return Err(refuse(ambiguous_zone(&name))),
                (_, given) => given.cloned(),
            };
            (if zone.is_some() { &mut own.zoned } else { &mut own.unzoned })
                .get_or_insert_with(|| log.cite(entry));
            let line = LocalTime {
                origin: entry.origin,
                event: process.at(rank),
                time,
                lacks,
                zone: zone.unwrap_or(TimeZone::UTC),
            };
            match (lacks == Lacks::Nothing).then(|| both_readings(&line)) {
                Some([first, second]) if first == second => own.starts[rank as usize] = Some(first).into(),
                _ => own.waiting.push(line),
            }
        }
        Ok(own)
    }
}

fn has_short_date(text: &str) -> bool {
    text.bytes().take(3).any(|byte| matches!(byte, b'-' | b'/' | b'.'))
        && Stamp::scan(text).is_some_and(|stamp| matches!(stamp.date, Date::Short { .. }))
}

fn ambiguous_date() -> LogProblem {
    LogProblem::new(AMBIGUOUS_DATE)
        .help("say so with a strptime pattern, as in --time-format '%d/%m/%Y %H:%M:%S%.f' or '%m/%d/%y %H:%M:%S%.f'")
}

fn ambiguous_zone(name: &str) -> LogProblem {
    LogProblem::new(format!("the zone `{name}` does not tell its offset"))
        .help("say which it is with --time-zone, as in America/Chicago or +08:00")
}

fn mixed_zones(zoned: Cited, unzoned: Cited, processes: &[Process], notation: &TimeNotation) -> LogProblem {
    let named = notation.zones.iter().filter_map(|given| given.process.as_deref());
    let help = match named.into_iter().find(|&name| processes.iter().all(|process| process.name != name)) {
        Some(stranger) => format!("--time-zone names `{stranger}`, which is no process"),
        None => format!(
            "give the missing one, as in --time-zone Europe/Berlin, or for one process --time-zone {}",
            shell_word(format!("{}=+01:00", unzoned.process).as_bytes())
        ),
    };
    let fault = LogProblem::new("some times have a zone and some do not").help(help);
    unzoned.mark(zoned.mark(fault, "this one has"), "this one has none")
}

fn unreadable(text: &str, notation: &TimeNotation) -> LogProblem {
    let (message, help) = match &notation.format {
        Some(format) => (
            format!("the time `{text}` does not fit `{format}`"),
            "--time-format takes a strptime pattern, with %.f for a fraction",
        ),
        None if Stamp::scan(text).is_some_and(|stamp| stamp.date == Date::Ambiguous) => {
            return ambiguous_date();
        }
        None if scaled(text, 1).is_some() => {
            (format!("the time {text} has no unit"), "state it: --time-unit s, ms, us or ns")
        }
        None => (
            format!("cannot read the time `{text}`"),
            "describe it with a strptime pattern, as in --time-format '%d.%m.%Y %H:%M:%S%.f'",
        ),
    };
    LogProblem::new(message).help(help)
}
