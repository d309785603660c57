//! Wall-clock times of events.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::Trace;
use super::event::{EventId, ProcessId, Rank};
use super::fault::Fault;
use super::names::VariableId;
use super::value::Value;

/// A duration, or an instant since the epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Nanoseconds(pub i128);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TimeUnit {
    S,
    Ms,
    Us,
    Ns,
}

impl TimeUnit {
    fn nanoseconds(self) -> i128 {
        1000_i128.pow(Self::Ns as u32 - self as u32)
    }
}

/// Scales a decimal number by its digits, since a float would round an epoch time.
fn scaled(decimal: &str, unit: i128) -> Option<Nanoseconds> {
    let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
    let fraction = fraction.get(..fraction.len().min(12))?;
    let digits: i128 =
        format!("{whole}{fraction}").parse().ok().filter(|digits: &i128| digits.unsigned_abs() < 1 << 80)?;
    Some(Nanoseconds(digits * unit / 10_i128.pow(fraction.len() as u32)))
}

impl FromStr for Nanoseconds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected a number and a unit (ns, us, ms, s, m or h), as in 5ms";
        let (number, unit) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let unit = match unit.trim() {
            "ns" => 1,
            "us" | "µs" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" | "min" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            "" if number == "0" => 1,
            _ => return Err(EXPECTED),
        };
        scaled(number, unit).ok_or(EXPECTED)
    }
}

/// Exact, and in a form that parses again.
impl Display for Nanoseconds {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let size = self.0.unsigned_abs();
        let step = (1..=3).rev().find(|&step| size >= 1000_u128.pow(step)).unwrap_or(0);
        let scale = 1000_u128.pow(step);
        let decimal = format!("{}.{:02$}", size / scale, size % scale, 3 * step as usize);
        let sign = if self.0 < 0 { "-" } else { "" };
        let unit = ["ns", "us", "ms", "s"][step as usize];
        write!(out, "{sign}{}{unit}", decimal.trim_end_matches('0').trim_end_matches('.'))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Zone {
    Stated,
    Unstated,
}

/// The time of each event that has one, by process and rank.
pub struct Times(Vec<Vec<Option<Nanoseconds>>>);

impl Times {
    pub fn read(trace: &Trace) -> Result<Self, Fault> {
        let mut times: Vec<_> =
            trace.processes.iter().map(|process| vec![None; process.entries.len()]).collect();
        let mut first: Option<(EventId, Zone)> = None;
        let events = trace.processes.iter().zip(ProcessId::all(trace.processes.len()));
        for event in
            events.flat_map(|(log, process)| (1..log.entries.len()).map(move |rank| process.at(rank as Rank)))
        {
            let written = trace.processes[event.process].written(trace.entry(event), VariableId::TIME);
            let Some(value) = written.filter(|value| value.is_set()) else { continue };
            let (time, zone) =
                instant(value, trace.time_unit).map_err(|fault| trace.mark(fault, event, "this time"))?;
            let (other, other_zone) = *first.get_or_insert((event, zone));
            if zone != other_zone {
                let fault = Fault::new("some times state their zone and some do not");
                let fault = fault.help("add Z or an offset such as +01:00 to each time");
                return Err(trace.mark(trace.mark(fault, other, "one form"), event, "the other"));
            }
            times[event.process][event.rank as usize] = Some(time);
        }
        match first {
            Some(_) => Ok(Self(times)),
            None => Err(Fault::new("no event has a `time` field").help("name it with --field time=NAME")),
        }
    }

    pub fn of(&self, event: EventId) -> Option<Nanoseconds> {
        self.0[event.process][event.rank as usize]
    }
}

fn instant(value: &Value, unit: Option<TimeUnit>) -> Result<(Nanoseconds, Zone), Fault> {
    let text = match value {
        Value::Float(number) => number.to_string().into(),
        other => other.spelling(),
    };
    let text = text.trim();
    if let Some(number) = scaled(text, unit.map_or(1, TimeUnit::nanoseconds)) {
        let no_unit = || {
            Fault::new(format!("the time {text} has no unit")).help("state it: --time-unit s, ms, us or ns")
        };
        return unit.map(|_| (number, Zone::Stated)).ok_or_else(no_unit);
    }
    let stated = text.parse::<jiff::Timestamp>().map(|time| (time, Zone::Stated));
    let unstated = || jiff::tz::Offset::UTC.to_timestamp(text.parse()?).map(|time| (time, Zone::Unstated));
    match stated.or_else(|_| unstated()) {
        Ok((time, zone)) => Ok((Nanoseconds(time.as_nanosecond()), zone)),
        Err(_) => Err(Fault::new(format!("cannot read the time `{text}`"))
            .help("write it as RFC 3339, like 2026-01-05T10:00:00.120Z, or as a number with --time-unit")),
    }
}
