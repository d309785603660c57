//! Which field of a record plays which part, and a record being put together from its fields.

use std::str::FromStr;

use arcstr::ArcStr;

use super::part::Part;
use crate::base::value::{Nanoseconds, Nested, Value};
use crate::execution::{Batch, Content, LogProblem, Omission, Origin, VariableId, WarningKind, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Process,
    Clock,
    Event,
    Time,
    Send,
    Recv,
    // The parts of an operation in a history. Each is a variable of that name.
    Client,
    Op,
    Key,
    Value,
    Result,
    Start,
    End,
    Type,
}

impl Role {
    pub const ALL: [Self; 6] = [Self::Process, Self::Clock, Self::Event, Self::Time, Self::Send, Self::Recv];
    pub const OF_OPERATIONS: [Self; 8] =
        [Self::Client, Self::Op, Self::Key, Self::Value, Self::Result, Self::Start, Self::End, Self::Type];

    pub fn native_name(self) -> &'static str {
        [
            "process", "clock", "event", "time", "send", "recv", "client", "op", "key", "value", "result",
            "start", "end", "type",
        ][self as usize]
    }

    pub fn variable(self) -> Option<VariableId> {
        match self {
            Self::Time => Some(VariableId::TIME),
            Self::Send => Some(VariableId::SEND),
            Self::Recv => Some(VariableId::RECV),
            _ => None,
        }
    }
}

/// `--field ROLE=PATH`.
#[derive(Clone, Debug)]
pub struct Mapping {
    pub role: Role,
    pub path: String,
}

impl FromStr for Mapping {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected ROLE=FIELD, where ROLE is process, clock, event, time, send or recv; or in a history client, op, key, value, result, start, end or type";
        let (role, path) = text.split_once('=').ok_or(EXPECTED)?;
        Ok(Self {
            role: Role::ALL
                .into_iter()
                .chain(Role::OF_OPERATIONS)
                .find(|known| known.native_name().eq_ignore_ascii_case(role.trim()))
                .ok_or(EXPECTED)?,
            path: path.trim().to_owned(),
        })
    }
}

/// Which fields of a record hold its process, clock, text, time and ids.
#[derive(Clone, Debug, Default)]
pub struct Fields {
    pub mappings: Vec<Mapping>,
    /// Further names that play a role.
    pub aliases: Vec<(&'static str, Role)>,
    /// The process of each position in a clock that is a list.
    pub slots: Vec<String>,
    /// The process of all the records of the file being read, if its name gives one.
    pub process: Option<ArcStr>,
    /// The variables whose names start with this also go without it.
    pub lifted: Option<&'static str>,
    /// Its records are operations, whose order no time or clock of theirs gives.
    pub is_history: bool,
}

/// `--field process=@file` and `@folder`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    File,
    Folder,
}

/// What services call the text and the time, the best first.
pub const USUAL_TEXTS: [&str; 3] = ["event", "msg", "message"];
pub const USUAL_TIMES: [&str; 4] = ["time", "ts", "timestamp", "@timestamp"];

impl Fields {
    pub fn naming(&self) -> Option<Naming> {
        match self.mapped(Role::Process)? {
            "@file" => Some(Naming::File),
            "@folder" => Some(Naming::Folder),
            _ => None,
        }
    }

    /// Also takes the usual names for text and time. `records` has the field names of some records. Where one of them
    /// has two such names, the lesser is a variable.
    pub fn with_usual_names(&self, records: &[Vec<String>]) -> Self {
        self.with_names(records, &USUAL_TEXTS, &USUAL_TIMES)
    }

    pub fn with_names(
        &self,
        records: &[Vec<String>],
        texts: &[&'static str],
        times: &[&'static str],
    ) -> Self {
        let mut fields = self.clone();
        for (role, usual) in [(Role::Event, texts), (Role::Time, times)] {
            let has = |record: &Vec<String>, name: &&str| {
                record.iter().any(|field| field.eq_ignore_ascii_case(name))
            };
            let mut taken: Vec<&str> = Vec::new();
            for name in usual
                .iter()
                .filter(|name| self.mapped(role).is_none() && self.role(name).is_none_or(|own| own == role))
            {
                if !records.iter().any(|record| {
                    has(record, name)
                        && taken
                            .iter()
                            .any(|better| has(record, better) && !better.eq_ignore_ascii_case(name))
                }) {
                    taken.push(name);
                }
            }
            fields.aliases.extend(taken.into_iter().map(|name| (name, role)));
        }
        fields
    }

    /// Whether records with these fields can be placed among those of other files.
    pub fn has_time_or_clock(&self, records: &[Vec<String>]) -> bool {
        let places = |field: &String| {
            matches!(self.role_where(|path| path.eq_ignore_ascii_case(field)), Some(Role::Time | Role::Clock))
        };
        records.iter().flatten().any(places)
    }

    /// Gives the parts of operations their native names. What had such a name is then under `vars`.
    pub fn rename_operations(&self, batch: &mut Batch) {
        let (mut displaced, mut named) = (Vec::new(), Vec::new());
        for (name, path) in
            Role::OF_OPERATIONS.into_iter().filter_map(|role| Some((role.native_name(), self.mapped(role)?)))
        {
            let names = &mut batch.variables;
            displaced.extend(names.find(name).map(|old| (old, names.id(&format!("vars.{name}")))));
            named.push((names.id(path), names.id(name)));
        }
        for write in batch.writes.iter_mut().take_while(|_| !named.is_empty()) {
            let renamed = named.iter().chain(&displaced).find(|(old, _)| *old == write.variable);
            write.variable = renamed.map_or(write.variable, |&(_, new)| new);
        }
    }

    pub fn mapped(&self, role: Role) -> Option<&str> {
        self.mappings.iter().rev().find(|mapping| mapping.role == role).map(|mapping| mapping.path.as_str())
    }

    pub fn path(&self, role: Role) -> &str {
        self.mapped(role).unwrap_or(role.native_name())
    }

    #[inline]
    pub fn role(&self, path: &str) -> Option<Role> {
        match path {
            _ if !self.mappings.is_empty() => self.role_where(|name| name == path),
            "process" => Some(Role::Process),
            "clock" => Some(Role::Clock),
            "event" => Some(Role::Event),
            "time" => Some(Role::Time),
            "send" => Some(Role::Send),
            "recv" => Some(Role::Recv),
            _ => self.aliases.iter().find(|(name, _)| *name == path).map(|&(_, role)| role),
        }
    }

    /// A field that `--field` names plays that role, even if it has another role's native name.
    pub fn role_where(&self, is_path: impl Fn(&str) -> bool) -> Option<Role> {
        let mut roles = self.mappings.iter().map(|mapping| mapping.role).chain(Role::ALL);
        // Most fields play none, which is quicker to see than which one a field plays.
        let may_play = self.mappings.iter().any(|mapping| is_path(&mapping.path))
            || Role::ALL.iter().any(|role| is_path(role.native_name()));
        let alias = || self.aliases.iter().find(|(name, _)| is_path(name)).map(|&(_, role)| role);
        may_play.then(|| roles.find(|&role| is_path(self.path(role)))).flatten().or_else(alias)
    }
}

/// A record that has only this key gives the log a skew, unless the user does.
pub const SKEW_KEY: &str = "cutline.skew";

fn stated_skew(batch: &Batch) -> Option<Nanoseconds> {
    let [only] = batch.open_writes() else { return None };
    (batch.variables.name(only.variable) == SKEW_KEY).then(|| only.value.spelling().parse().ok())?
}

/// Log4j and protobuf keep the seconds and the nanoseconds apart. The zeros at the end say nothing of the clock.
fn time_in_two_parts(members: &indexmap::IndexMap<String, Nested>) -> Option<String> {
    let part = |names: [&str; 2]| {
        names.iter().find_map(|&name| members.get(name)?.value.spelling().parse::<u64>().ok())
    };
    let time =
        format!("{}.{:09}", part(["epochSecond", "seconds"])?, part(["nanoOfSecond", "nanos"]).unwrap_or(0));
    Some(time.trim_end_matches('0').trim_end_matches('.').to_owned())
}

pub struct Draft<'a> {
    pub part: &'a mut Part,
    pub fields: &'a Fields,
    pub process: Option<u32>,
    pub has_clock: bool,
    pub is_clock_a_list: bool,
    pub text: ArcStr,
    /// The first thing found wrong with the record.
    pub fault: Option<LogProblem>,
}

impl<'a> Draft<'a> {
    pub fn new(part: &'a mut Part, fields: &'a Fields) -> Self {
        let process = fields.process.as_ref().map(|name| part.batch.processes.number(name));
        Self {
            part,
            fields,
            process,
            has_clock: false,
            is_clock_a_list: false,
            text: ArcStr::new(),
            fault: None,
        }
    }

    /// Forgets all that was read of the record.
    pub fn restart(&mut self) {
        self.part.batch.abandon();
        self.process = self.fields.process.as_ref().map(|name| self.part.batch.processes.number(name));
        (self.has_clock, self.text, self.fault) = (false, ArcStr::new(), None);
    }

    pub fn name_process(&mut self, name: &str) {
        self.process = (!name.is_empty()).then(|| self.part.batch.processes.number(name)).or(self.process);
    }

    pub fn take_clock(&mut self, read: Result<(), LogProblem>) {
        self.has_clock = true;
        self.fault = self.fault.take().or(read.err());
    }

    /// Takes a field at any depth. `path` is its dotted name.
    pub fn field(&mut self, path: &str, Nested { value, members, digits }: &Nested) {
        match (self.fields.role(path), value) {
            (Some(Role::Process | Role::Clock | Role::Event), Value::Unset) => return,
            (Some(Role::Clock), _) => return self.clock(&value.to_json()),
            (Some(Role::Process), Value::Text(_) | Value::Int(_) | Value::Large(_) | Value::Huge(_)) => {
                self.name_process(&value.spelling())
            }
            (Some(Role::Process), _) => {
                self.fault.get_or_insert(LogProblem::new(format!(
                    "the process is {value}, not a string or an integer"
                )));
            }
            (Some(Role::Event), _) => {
                self.text = value.spelling();
                // Its members are variables, and go when the next object comes.
                if !members.is_empty() && path != Role::Event.native_name() {
                    self.part.batch.write_named(path, value.clone());
                }
            }
            (Some(Role::Time), _) if let Some(time) = time_in_two_parts(members) => {
                self.part.batch.write(VariableId::TIME, Value::Text(time.into()))
            }
            (role, _) => {
                if let Some(short) = self.fields.lifted.and_then(|start| path.strip_prefix(start)) {
                    self.part.batch.write_named(short, value.clone());
                }
                if let (Some(Role::Time), Some(digits)) = (role, digits) {
                    self.part.batch.write(VariableId::TIME_DIGITS, Value::Whole(digits.clone()));
                }
                self.scalar(role, path, value.clone());
            }
        }
        for (key, member) in members {
            self.field(&format!("{path}.{key}"), member);
        }
    }

    /// Takes a field that is a variable, the time or a message id.
    pub fn scalar(&mut self, role: Option<Role>, path: &str, value: Value) {
        let batch = &mut self.part.batch;
        match role.and_then(Role::variable) {
            Some(field) if batch.variables.name(field).eq_ignore_ascii_case(path) => {
                batch.write(field, value)
            }
            Some(field) => {
                batch.write(field, value.clone());
                batch.write_named(path, value);
            }
            None => batch.write_named(path, value),
        }
    }

    /// As [`Draft::scalar`], for text that has the type that it reads as.
    pub fn captured(&mut self, role: Option<Role>, path: &str, text: &str) {
        let value = self.part.batch.captured(text);
        if role == Some(Role::Time) && value.loses_digits_of(text) {
            self.part.batch.write(VariableId::TIME_DIGITS, Value::Whole(text.into()));
        }
        self.scalar(role, path, value);
    }

    /// Takes a variable and its members, whatever their names.
    pub fn variable(&mut self, name: &str, nested: &Nested) {
        self.part.batch.write_named(name, nested.value.clone());
        for (key, member) in &nested.members {
            self.variable(&format!("{name}.{key}"), member);
        }
    }

    /// `line` stands in for the record in messages, where the file cannot be read again.
    pub fn close(self, origin: Origin, line: &str) {
        let Self { part, fields, process, has_clock, is_clock_a_list, text, fault } = self;
        let ticks = part.batch.open_ticks();
        let is_unplaced = |&own: &u32| {
            is_clock_a_list
                && fields.slots.is_empty()
                && !ticks.is_empty()
                && ticks.iter().all(|tick| tick.process != own)
        };
        let fault = fault.or_else(|| {
            let name = &part.batch.processes.list()[process.filter(is_unplaced)? as usize];
            let fault = LogProblem::new(format!("an event of `{name}` is missing from its own clock"));
            Some(fault.help("a list's positions are the processes 0, 1 and so on; name others in order, as in --slots a,b,c").suspecting_layout())
        });
        let is_message = |write: &Write| matches!(write.variable, VariableId::SEND | VariableId::RECV);
        match (fault, process) {
            (Some(fault), _) => part.fail(fault.at(origin, line, "this record")),
            (None, Some(process)) => part.batch.close(process, has_clock, text, origin),
            (None, None) if has_clock || part.batch.open_writes().iter().any(is_message) => part.fail(
                LogProblem::new(format!("a record has no `{}`", fields.path(Role::Process)))
                    .help("if the field has another name, give it with --field process=NAME")
                    .at(origin, line, "this record"),
            ),
            (None, None) if let Some(skew) = stated_skew(&part.batch) => {
                part.batch.abandon();
                part.batch.skew = Some(skew);
            }
            (None, None) => {
                let content = Content::of_record(&text, part.batch.open_writes(), &part.batch.variables);
                let fault = arcstr::literal!("has no process, and is left out");
                part.batch.abandon();
                part.warnings.omit(
                    WarningKind::NoClock,
                    Omission { content, ..Omission::unknown(origin, fault) },
                    || {
                        LogProblem::new("a record has no process and no clock; it is left out").at(
                            origin,
                            line,
                            "this record",
                        )
                    },
                );
            }
        }
    }
}
