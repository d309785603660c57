//! The two lines at the top of a ShiViz upload file: the regex for a record, and the one between executions.

use super::delimiter::Delimiter;
use super::header::HeaderGuess;
use super::javascript::JsRegex;

/// What GoVector writes on line 1. Its records are read without it, which is faster.
pub const USUAL_REGEX: &str = r"(?<host>\S*) (?<clock>{.*})\n(?<event>.*)";

#[derive(Clone, Copy, Debug)]
pub struct Preamble<'a> {
    pub regex: Option<&'a str>,
    /// Line 2, unless the records start there.
    second: Option<&'a str>,
}

/// ShiViz makes both regexes match whole lines. A file that it would refuse may be readable without that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchoring {
    AsInShiviz,
    Loose,
}

impl Anchoring {
    pub fn apply(self, pattern: &str) -> String {
        if self == Self::AsInShiviz { format!("^{pattern}$") } else { pattern.to_owned() }
    }
}

/// No record or title would start like this.
fn is_surely_delimiter(line: &str) -> bool {
    line.is_empty() || line.contains("(?<trace>") || line.starts_with(['^', '=', '-'])
}

impl<'a> Preamble<'a> {
    pub fn find(head: &'a str) -> Option<Self> {
        let (first, rest) = head.split_once('\n').unwrap_or((head, ""));
        let (first, second) = (first.trim_end(), rest.lines().next().map(str::trim));
        if first.is_empty() && second.is_some_and(|line| line.contains("(?<trace>")) {
            return Some(Self { regex: None, second });
        }
        if !first.contains("(?<host>") || !first.contains("(?<clock>") {
            return None;
        }
        // A file saved without the blank line for the delimiter starts its records on line 2.
        let second = second.filter(|line| is_surely_delimiter(line) || !starts_with_record(first, rest));
        Some(Self { regex: Some(first), second })
    }

    pub fn lines(self) -> usize {
        1 + usize::from(self.second.is_some())
    }

    /// The pattern between executions, if line 2 gives one.
    pub fn delimiter(self, anchoring: Anchoring) -> Option<String> {
        let is_pattern = |line: &&str| {
            is_surely_delimiter(line) || anchoring == Anchoring::AsInShiviz && Delimiter::custom(line).is_ok()
        };
        self.second.filter(|line| !line.is_empty()).filter(is_pattern).map(|line| anchoring.apply(line))
    }
}

fn starts_with_record(regex: &str, text: &str) -> bool {
    let (text, mut first_match) = (text.replace("\r\n", "\n"), None);
    if let Ok(regex) = JsRegex::new(regex) {
        regex.each_match(&text, |found| _ = first_match.get_or_insert(found.range.start));
    }
    let line = text.lines().next().unwrap_or_default();
    first_match.is_some_and(|start| start < line.len()) || HeaderGuess::of(line).is_some()
}
