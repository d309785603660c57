//! Recognises the usual layouts of GoVector and ShiViz, which are read without a regex.

use super::delimiter::Delimiter;
use super::header::HeaderGuess;
use crate::input::bytes::{lines, whole_lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// `host {clock}`, then the message.
    ClockFirst,
    /// The message, then `host {clock}`.
    MessageFirst,
    /// `host {clock} message`.
    OneLine,
}

fn is_event(line: &str) -> bool {
    HeaderGuess::of_clock_line(line).is_some_and(|reading| reading.counter > 0)
}

impl Layout {
    /// `head` is the start of a file, or all of it if `is_whole`.
    pub fn recognise(head: &str, is_whole: bool, delimiter: &Delimiter) -> Option<Self> {
        let is_text = |line: &str| !line.trim().is_empty() && delimiter.label(line).is_none();
        let lines: Vec<_> = lines(head).collect();
        let events: Vec<_> = lines
            .iter()
            .filter_map(|line| HeaderGuess::of(line))
            .filter(|reading| reading.counter > 0)
            .take(100)
            .collect();
        if 2 * events.iter().filter(|event| event.has_message).count() > events.len() {
            return Some(Self::OneLine);
        }
        // A message can end in `{}`, as an initial state does. The clock of its event is then the next line.
        let is_header = |&index: &usize| {
            HeaderGuess::of_clock_line(lines[index]).is_some_and(|reading| {
                reading.counter > 0
                    || events.iter().any(|event| event.host == reading.host)
                    || !reading.host.contains(' ') && !lines.get(index + 1).is_some_and(|next| is_event(next))
            })
        };
        let Some(first) = (0..lines.len()).find(is_header) else {
            // The clocks may lack their own entries, which deserves its own error.
            let first = HeaderGuess::of(lines.iter().find(|line| is_text(line))?)?;
            return (!first.has_message && !first.host.contains(' ')).then_some(Self::ClockFirst);
        };
        let ends_in_header = || lines.iter().rfind(|line| is_text(line)).is_some_and(|line| is_event(line));
        let message_first = lines[..first].last().is_some_and(|line| is_text(line))
            || is_whole && lines[..first].iter().any(|line| is_text(line)) && ends_in_header();
        Some(if message_first { Self::MessageFirst } else { Self::ClockFirst })
    }

    /// Where the records at the start of `bytes` most likely end. A cut within a record only costs time.
    pub fn boundary(self, bytes: &[u8]) -> usize {
        let whole = whole_lines(bytes);
        let last_start = whole_lines(&bytes[..whole.saturating_sub(1)]);
        let ends_in_header = std::str::from_utf8(&bytes[last_start..whole]).is_ok_and(is_event);
        match (self, ends_in_header) {
            (Self::ClockFirst, true) | (Self::MessageFirst, false) => last_start,
            _ => whole,
        }
    }
}
