//! Text for a terminal. It always carries colours, which are stripped on the way out if they are not wanted.

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::words::{clip, inert};
use crate::base::value::Value;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const NAME: Style = AnsiColor::Cyan.on_default();
pub const MARK: Style = AnsiColor::Magenta.on_default().bold();

/// Characters shown of an event's text, or of a value.
pub const TEXT_WIDTH: usize = 64;

/// Styles text that may come from a user, and keeps it from acting on the terminal.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", inert(&text.to_string()))
}

pub fn plain(text: impl Display) -> String {
    inert(&text.to_string()).into_owned()
}

pub fn unstyled(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

pub fn short_value(value: &Value) -> String {
    plain(clip(&value.to_string(), TEXT_WIDTH))
}

/// Styled text, built up in lines, paragraphs and tables.
#[derive(Debug, Default)]
pub struct Page(String);

impl Page {
    pub fn line(&mut self, text: impl Display) {
        let start = self.0.len();
        _ = write!(self.0, "{text}");
        self.0.truncate(start + self.0[start..].trim_end().len());
        self.0.push('\n');
    }

    /// One empty line, unless there is one already or nothing above it.
    pub fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn paragraph(&mut self, text: impl Display) {
        self.gap();
        self.line(text);
    }

    /// Indented rows, with their cells aligned. A column that is all numbers is aligned on the right.
    pub fn table(&mut self, rows: impl IntoIterator<Item = Vec<String>>) {
        let rows: Vec<_> = rows.into_iter().collect();
        let bare: Vec<Vec<_>> =
            rows.iter().map(|row| row.iter().map(|cell| unstyled(cell)).collect()).collect();
        let column = |index: usize| bare.iter().filter_map(move |row| row.get(index));
        let is_number = |cell: &String| cell.bytes().all(|byte| byte.is_ascii_digit() || byte == b',');
        let columns = bare.iter().map(Vec::len).max().unwrap_or(0);
        let widths: Vec<_> =
            (0..columns).map(|index| column(index).map(|cell| cell.width()).max().unwrap_or(0)).collect();
        let numeric: Vec<_> = (0..columns).map(|index| column(index).all(is_number)).collect();
        for (row, bare) in rows.iter().zip(&bare) {
            let padded = |index: usize| {
                let padding = " ".repeat(widths[index] - bare[index].width());
                if numeric[index] {
                    format!("  {padding}{}", row[index])
                } else {
                    format!("  {}{padding}", row[index])
                }
            };
            self.line((0..row.len()).filter(|&index| widths[index] > 0).map(padded).collect::<String>());
        }
    }

    pub fn append(&mut self, other: &Self, indent: usize) {
        other.0.lines().for_each(|line| self.line(format!("{:indent$}{line}", "")));
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
