//! Makes records of lines, and gives each the lines that continue it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::envelope::{Envelope, Opened};
use super::heading::Heading;
use super::layout::{LoggerLayout, NEAR_LINES, Style, is_indented};
use super::pieces::{Line, whole_lines};
use crate::base::value::{Moment, Nested, Stamp, TimeNotation, Value};
use crate::execution::{Origin, VariableId};
use crate::input::json::{native, not_a_record};
use crate::input::record::{Draft, Fields, Mapping, Part, Role, assignments};
use crate::input::text::logfmt;

/// Lines that continue nothing are a banner this near the top of a file. Further down each is an event with no time.
const BANNER_LINES: u32 = 200;
/// A line that the envelope stamped more nanoseconds than this after the one before it is no part of that one's record.
const LONGEST_PAUSE: i128 = 1_000_000_000;

/// One writer's latest record.
struct Latest<'a> {
    process: Option<Cow<'a, str>>,
    writer: Option<Cow<'a, str>>,
    record: usize,
    has_own_time: bool,
    /// Those of its last line.
    line: u32,
    time: Option<Cow<'a, str>>,
}

struct Records<'a> {
    layout: &'a LoggerLayout,
    fields: &'a Fields,
    part: Part,
    /// The latest comes last.
    writers: Vec<Latest<'a>>,
    /// By record: what continues its text.
    tails: BTreeMap<usize, String>,
}

impl LoggerLayout {
    pub fn read(&self, text: &str, start: Origin, fields: &Fields) -> Vec<Part> {
        let mut fields = fields.clone();
        if self.envelope != Envelope::None && !self.names_itself && fields.mapped(Role::Process).is_none() {
            // No key has this name, so a pid that is called `process` is a variable.
            fields.mappings.push(Mapping { role: Role::Process, path: "@envelope".to_owned() });
        }
        let (mut parts, mut records) = (Vec::new(), Records::new(self, &fields, Part::default()));
        let mut all = whole_lines(text, start, self.envelope).peekable();
        while let Some(Line { raw: line, origin, opened, later_pieces }) =
            all.next().filter(|_| records.part.error.is_none())
        {
            if !line.trim_ascii_start().is_empty()
                && let Some(broken) = records.part.unfinished.take()
            {
                records.part.fail(broken);
            }
            records.part.continued_lines += later_pieces;
            match opened {
                Some(own) => {
                    let next = all
                        .peek()
                        .and_then(|next| next.opened.as_ref())
                        .filter(|next| next.process == own.process);
                    if records.take(own, origin, next.map_or("", |next| &next.content)) {
                        records.part.continued_lines += all.next().map_or(0, |next| 1 + next.later_pieces);
                    }
                }
                None if self.has_runs() && line.starts_with("Attaching to ") => {
                    parts.push(
                        std::mem::replace(
                            &mut records,
                            Records::new(self, &fields, Part::after_delimiter("")),
                        )
                        .finish(),
                    );
                }
                None => records.take_unopened(line, origin),
            }
        }
        parts.push(records.finish());
        parts
    }
}

fn is_soon_after(earlier: &str, later: &str) -> bool {
    let read = |text| match TimeNotation::default().read(text)?.moment {
        Moment::Absolute(time) => Some(time.0),
        Moment::Civil { time, .. } => Some(time.duration_since(jiff::civil::DateTime::ZERO).as_nanos()),
    };
    earlier == later
        || read(earlier).zip(read(later)).is_some_and(|(earlier, later)| later - earlier <= LONGEST_PAUSE)
}

fn has_zone(time: &str) -> bool {
    Stamp::scan(time).is_none_or(|stamp| !stamp.zone.is_empty())
}

/// Whether it is what is left of a JSON record.
fn is_broken_json(content: &str) -> bool {
    content.starts_with("{\"")
        || !is_indented(content)
            && content.ends_with('}')
            && content.contains("\":")
            && !content.contains('{')
}

impl<'a> Records<'a> {
    fn new(layout: &'a LoggerLayout, fields: &'a Fields, part: Part) -> Self {
        Self { layout, fields, part, writers: Vec::new(), tails: BTreeMap::new() }
    }

    fn finish(mut self) -> Part {
        for (record, tail) in self.tails {
            let text = &mut self.part.batch.records[record].text;
            *text = format!("{text}{}", tail.trim_end()).into();
        }
        self.part
    }

    fn take_unopened(&mut self, line: &str, origin: Origin) {
        match (self.layout.envelope, self.writers.last()) {
            (Envelope::Docker | Envelope::Journal, _) if line.starts_with('{') => {
                self.part.unfinished = Some(not_a_record(line, origin));
            }
            (Envelope::Syslog | Envelope::Stamped, Some(latest)) if is_indented(line) => {
                self.extend(latest.record, line)
            }
            // Compose and journalctl have remarks of their own.
            (Envelope::Compose, _) => self.part.pass_banner(line, origin),
            _ if line.starts_with("-- ") => self.part.pass_banner(line, origin),
            _ => self.part.leave_out(line, origin),
        }
    }

    fn extend(&mut self, record: usize, content: &str) {
        self.tails.entry(record).or_default().extend(["\n", content]);
        self.part.continued_lines += usize::from(!content.trim_ascii_start().is_empty());
    }

    /// Returns whether the record took the `next` line too.
    fn take(&mut self, opened: Opened<'a>, origin: Origin, next: &str) -> bool {
        let (layout, content, count) = (self.layout, &*opened.content, self.part.batch.records.len());
        let known = self
            .writers
            .iter()
            .rposition(|own| (&own.process, &own.writer) == (&opened.process, &opened.writer));
        let is_near = |own: &Latest| {
            layout.envelope.owner().is_none() || origin.line.saturating_sub(own.line) as usize <= NEAR_LINES
        };
        let latest = known.map(|at| self.writers.remove(at)).filter(is_near);
        let mut draft = Draft::new(&mut self.part, self.fields);
        let mut takes_next = false;
        if let Some(heading) = Heading::parse(content, &layout.starts) {
            let longer = heading.with_second_line(next);
            takes_next = longer.is_some();
            write_heading(&longer.unwrap_or(heading), &mut draft);
        } else if !read_structured(&opened, layout.style, &mut draft) {
            let is_soon = |own: &Latest| {
                own.time
                    .as_ref()
                    .zip(opened.time.as_ref())
                    .is_none_or(|(a, b)| own.has_own_time && layout.has_own_times && is_soon_after(a, b))
            };
            match latest.filter(|own| is_indented(content) || is_soon(own)) {
                _ if layout.style == Style::Json && is_broken_json(content) => {
                    self.part.unfinished = Some(not_a_record(content, origin))
                }
                Some(latest) => {
                    self.extend(latest.record, content);
                    self.writers.push(Latest { line: origin.line, time: opened.time, ..latest });
                }
                None if content.trim().is_empty() => {}
                None if opened.time.is_none()
                    && origin.line <= BANNER_LINES
                    && (known.is_none() || layout.envelope == Envelope::None) =>
                {
                    self.part.pass_banner(content, origin);
                }
                None => {
                    write_message(content, &mut draft);
                    close(draft, &opened, layout, origin);
                    self.note(opened, origin, count, false);
                }
            }
            return false;
        }
        close(draft, &opened, layout, origin);
        self.note(opened, origin, count, true);
        takes_next
    }

    fn note(&mut self, opened: Opened<'a>, origin: Origin, record: usize, has_own_time: bool) {
        // It is not there if it was left out.
        if record < self.part.batch.records.len() {
            let Opened { process, writer, time, .. } = opened;
            self.writers.push(Latest { process, writer, record, has_own_time, line: origin.line, time });
        }
    }
}

fn open_value<'a>(draft: &'a Draft, variable: VariableId) -> Option<&'a Value> {
    draft.part.batch.open_writes().iter().rfind(|write| write.variable == variable).map(|write| &write.value)
}

/// A line in a style other than the file's is a record only if it has a time.
fn read_structured(opened: &Opened, style: Style, draft: &mut Draft) -> bool {
    let content = &*opened.content;
    let (own, is_read) = match content.trim_ascii_start().starts_with('{') {
        true => (Style::Json, native::read(content, draft).is_some()),
        false => (Style::Logfmt, !is_indented(content) && logfmt::read_line(content, draft).is_some()),
    };
    let is_record = is_read && (own == style || open_value(draft, VariableId::TIME).is_some());
    if !is_record {
        draft.restart();
    }
    is_record
}

fn write_heading(&Heading { time, level, logger, context, message }: &Heading, draft: &mut Draft) {
    draft.part.batch.write(VariableId::TIME, Value::Text(time.into()));
    for (name, value) in [("level", level), ("logger", logger), ("context", context)] {
        value.into_iter().for_each(|value| write_word(name, value, draft));
    }
    write_message(message, draft);
}

/// In text, a name plays a role only if `--field` says so.
fn write_word(name: &str, value: &str, draft: &mut Draft) {
    let value = draft.part.batch.captured(value);
    write_value(name, value, draft);
}

fn write_value(name: &str, value: Value, draft: &mut Draft) {
    match draft.fields.mappings.iter().rfind(|mapping| mapping.path == name).map(|mapping| mapping.role) {
        Some(Role::Process) => draft.name_process(&value.spelling()),
        Some(Role::Clock) => draft.clock_text(&value.spelling()),
        role => draft.scalar(role, name, value),
    }
}

fn write_message(message: &str, draft: &mut Draft) {
    let first_line = &message[..memchr::memchr(b'\n', message.as_bytes()).unwrap_or(message.len())];
    let starts =
        first_line.ends_with('}').then(|| first_line.match_indices("{\"")).into_iter().flatten().take(4);
    let trailing =
        starts.filter_map(|(at, _)| Some((&first_line[..at], Nested::parse(&first_line[at..])?))).next();
    let words = trailing.as_ref().map_or(first_line, |(words, _)| words);
    for assignment in assignments::find_all(words) {
        let value = assignment.typed(&mut draft.part.batch);
        write_value(assignment.name, value, draft);
    }
    for (name, member) in trailing.iter().flat_map(|(_, object)| &object.members) {
        match member.members.is_empty() {
            true => write_value(name, member.value.clone(), draft),
            false => draft.variable(name, member),
        }
    }
    // zap sets its fields apart with a tab. Any other object may be part of the sentence.
    let text = words.strip_suffix('\t').filter(|_| first_line.len() == message.len()).unwrap_or(message);
    draft.text = draft.part.batch.text(text);
}

fn close(mut draft: Draft, opened: &Opened, layout: &LoggerLayout, origin: Origin) {
    for (name, value) in &opened.variables {
        let is_own = draft
            .part
            .batch
            .variables
            .find(name)
            .is_some_and(|variable| open_value(&draft, variable).is_some());
        if !is_own {
            write_word(name, value, &mut draft);
        }
    }
    // The logger's own time is nearer to the event, but is of use only if it can stand beside the envelope's.
    if let Some(outer) = &opened.time
        && !open_value(&draft, VariableId::TIME)
            .is_some_and(|own| has_zone(outer) && has_zone(&own.spelling()))
    {
        draft.part.batch.drop_open_time();
        draft.part.batch.write(VariableId::TIME, Value::Text(outer.as_ref().into()));
    }
    let is_named = draft.process.is_some() && (layout.names_itself || draft.fields.process.is_none());
    if let Some(process) = opened.process.as_ref().filter(|_| !is_named && draft.fields.naming().is_none()) {
        draft.name_process(process);
    } else if let Some(hosts) = &layout.hosts {
        let host = draft.part.batch.variables.find(hosts.key).and_then(|key| open_value(&draft, key));
        if let Some(host) = host.filter(|&host| Some(host) != hosts.only.as_ref()).map(Value::spelling) {
            draft.name_process(&host);
        }
    }
    draft.close(origin, &opened.content);
}
