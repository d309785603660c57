//! The usual layouts of GoVector and ShiViz, read without a regex.

use super::chunks::{lines, whole_lines};
use super::cursor::Cursor;
use super::delimiter::Delimiter;
use super::part::Part;
use super::{assignments, clock};
use crate::trace::{Blemish, Fault, Origin, Value, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// `host {clock}`, then the message.
    ClockFirst,
    /// The message, then `host {clock}`.
    MessageFirst,
    /// `host {clock} message`.
    OneLine,
}

/// A line that starts `host {clock}`, perhaps after a timestamp.
struct Header<'a> {
    timestamp: Option<&'a str>,
    host: &'a str,
    /// What follows the clock.
    message: &'a str,
    /// Set if a counter is not a whole number.
    fault: Option<Fault>,
}

impl<'a> Header<'a> {
    /// Adds the clock to the open record, which the caller must close or abandon.
    fn read(line: &'a str, part: &mut Part) -> Option<Self> {
        let bytes = line.as_bytes();
        let brace =
            memchr::memchr_iter(b'{', bytes).find(|&at| at > 0 && matches!(bytes[at - 1], b' ' | b'\t'))?;
        let mut words = line[..brace].split_ascii_whitespace().rev();
        let (host, timestamp) = (words.next()?, words.next());
        if words.next().is_some()
            || timestamp.is_some_and(|word| !word.bytes().all(|byte| byte.is_ascii_digit()))
        {
            return None;
        }
        let mut cursor = Cursor::new(&line[brace..]);
        if clock::scan(&mut cursor, part) {
            return Some(Self { timestamp, host, message: cursor.rest().trim(), fault: None });
        }
        let end = brace + line[brace..].find('}')? + 1;
        let json = clock::parse_text(&line[brace..end]).filter(|json| json.get(host).is_some())?;
        Some(Self {
            timestamp,
            host,
            message: line[end..].trim(),
            fault: clock::from_json(&json, part).err(),
        })
    }

    fn counts_itself(&self, part: &Part) -> bool {
        let own = part.batch.processes.find(self.host);
        self.fault.is_some() || part.batch.open_ticks().iter().any(|tick| Some(tick.process) == own)
    }

    fn close(self, message: &str, origin: Origin, line: &str, part: &mut Part) {
        if let Some(fault) = self.fault {
            return part.fail(fault.at(origin, line, "this clock"));
        }
        let batch = &mut part.batch;
        if let Some(timestamp) = self.timestamp {
            let time = Value::from_capture(timestamp);
            batch.write(VariableId::TIME, time.clone());
            batch.write_named("timestamp", time);
        }
        assignments::write_all(message, batch);
        let (process, text) = (batch.processes.number(self.host), batch.text(message.trim_end()));
        batch.close(process, true, text, origin);
    }
}

/// The layout that `line` would be a header in, if it can only be one: two-line layouts give `ClockFirst`.
fn certain_header(line: &str) -> Option<Layout> {
    let mut scratch = Part::default();
    let header = Header::read(line, &mut scratch)?;
    let certain =
        header.counts_itself(&scratch) || scratch.batch.ticks.is_empty() && header.message.is_empty();
    certain.then_some(if header.message.is_empty() { Layout::ClockFirst } else { Layout::OneLine })
}

impl Layout {
    /// `head` is the start of a file, or all of it if `is_whole`.
    pub fn recognise(head: &str, is_whole: bool, delimiter: &Delimiter) -> Option<Self> {
        let is_text = |line: &str| !line.trim().is_empty() && delimiter.label(line).is_none();
        let lines: Vec<_> = lines(head).collect();
        let headers =
            || lines.iter().enumerate().filter_map(|(index, line)| Some((index, certain_header(line)?)));
        let one_line = headers().take(100).map(|(_, layout)| if layout == Self::OneLine { 1 } else { -1 });
        if one_line.sum::<i32>() > 0 {
            return Some(Self::OneLine);
        }
        let Some((first, _)) = headers().find(|&(_, layout)| layout == Self::ClockFirst) else {
            // The clocks may lack their own entries, which deserves its own error.
            let first = Header::read(lines.iter().find(|line| is_text(line))?, &mut Part::default())?;
            return first.message.is_empty().then_some(Self::ClockFirst);
        };
        let ends_in_header =
            || lines.iter().rfind(|line| is_text(line)).is_some_and(|line| certain_header(line).is_some());
        let message_first = lines[..first].last().is_some_and(|line| is_text(line))
            || is_whole && lines[..first].iter().any(|line| is_text(line)) && ends_in_header();
        Some(if message_first { Self::MessageFirst } else { Self::ClockFirst })
    }

    /// The length of the whole records at the start of `bytes`.
    pub fn boundary(self, bytes: &[u8]) -> usize {
        let whole = whole_lines(bytes);
        let mut end = whole;
        while end > 0 && self != Self::OneLine {
            let start = whole_lines(&bytes[..end - 1]);
            if std::str::from_utf8(&bytes[start..end])
                .is_ok_and(|line| certain_header(line) == Some(Self::ClockFirst))
            {
                let has_message = !bytes[end..whole].trim_ascii().is_empty();
                return match self {
                    Self::MessageFirst => end,
                    _ if has_message => whole,
                    _ => start,
                };
            }
            end = start;
        }
        if self == Self::MessageFirst { 0 } else { whole }
    }

    pub fn read(self, text: &str, start: Origin, delimiter: &Delimiter) -> Vec<Part> {
        let mut reader = Reader { layout: self, part: Part::default(), header: None, message: None };
        reader.part.batch.ticks.reserve(text.len() / 8);
        let mut parts = Vec::new();
        for (index, text) in lines(text).enumerate().filter(|(_, text)| !text.trim_start().is_empty()) {
            match delimiter.label(text) {
                Some(label) => parts.push(reader.finish(Part::after_delimiter(label))),
                None => reader.take(Line { text, origin: start.down(index) }),
            }
        }
        parts.push(reader.finish(Part::default()));
        parts
    }
}

#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    origin: Origin,
}

struct Reader<'a> {
    layout: Layout,
    part: Part,
    /// A header that waits for its message.
    header: Option<(Header<'a>, Line<'a>)>,
    /// A line that may be the message of the next header.
    message: Option<Line<'a>>,
}

impl<'a> Reader<'a> {
    fn take(&mut self, line: Line<'a>) {
        if let Some((header, at)) = self.header.take() {
            // A message may look like a header, as `state {"x":1}` does, but it will not count itself.
            if !line.text.contains('{') || certain_header(line.text) != Some(Layout::ClockFirst) {
                return header.close(line.text, at.origin, at.text, &mut self.part);
            }
            header.close("", at.origin, at.text, &mut self.part);
        }
        let may_be_message = self.layout == Layout::MessageFirst && self.message.is_none();
        let header = Header::read(line.text, &mut self.part)
            .filter(|header| self.layout == Layout::OneLine || header.message.is_empty())
            .filter(|header| !may_be_message || header.counts_itself(&self.part));
        let Some(header) = header else {
            self.part.batch.abandon();
            if let Some(stray) = self.message.replace(line) {
                self.part.skip(stray.text, stray.origin);
            }
            return;
        };
        let before = self.message.take();
        if let Some(stray) = before.filter(|_| self.layout != Layout::MessageFirst) {
            self.part.skip(stray.text, stray.origin);
        }
        let message = match self.layout {
            Layout::ClockFirst => return self.header = Some((header, line)),
            Layout::MessageFirst => before.map_or("", |before| before.text),
            Layout::OneLine => header.message,
        };
        header.close(message, line.origin, line.text, &mut self.part);
    }

    fn finish(&mut self, next: Part) -> Part {
        if let Some((header, at)) = self.header.take() {
            header.close("", at.origin, at.text, &mut self.part);
        }
        if let Some(stray) = self.message.take() {
            let cut_off = self.layout == Layout::MessageFirst && !self.part.batch.records.is_empty();
            if cut_off || stray.text.contains(" {") && !stray.text.contains('}') {
                self.part.warnings.add(Blemish::CutOff, || {
                    let fault = Fault::new("the last line is part of no whole record, and is left out");
                    fault.at(stray.origin, stray.text, "this line").help(match cut_off {
                        true => "each message was read with the clock below it; if the first line is a title, use --format clock-first",
                        false => "was the log cut off?",
                    })
                });
            } else {
                self.part.skip(stray.text, stray.origin);
            }
        }
        std::mem::replace(&mut self.part, next)
    }
}
