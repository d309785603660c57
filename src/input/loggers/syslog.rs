//! Syslog by RFC 5424 and RFC 3164, and the files that rsyslog and `journalctl` write.

use std::borrow::Cow;

use super::envelope::Opened;
use super::heading::is_level;
use crate::base::value::{Date, Stamp};

const SEVERITIES: [&str; 8] = ["emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"];

/// A priority is eight times the facility, plus the severity.
pub fn level(priority: &str) -> Option<(Cow<'static, str>, Cow<'static, str>)> {
    Some(("level".into(), SEVERITIES[usize::from(priority.parse::<u8>().ok()? % 8)].into()))
}

fn word(text: &str) -> (&str, &str) {
    text.bytes().position(|byte| byte == b' ').map_or((text, ""), |at| (&text[..at], &text[at + 1..]))
}

pub fn open(line: &str) -> Option<Opened<'_>> {
    let (priority, rest) = line.strip_prefix('<').and_then(|rest| rest.split_once('>')).unwrap_or(("", line));
    let mut opened = match rest.strip_prefix("1 ").filter(|_| !priority.is_empty()) {
        Some(rest) => structured(rest)?,
        None => traditional(rest)?,
    };
    opened.variables.extend(level(priority));
    // rsyslog writes control characters in octal.
    if opened.content.contains("#01") {
        opened.content = opened.content.replace("#012", "\n").replace("#011", "\t").into();
    }
    Some(opened)
}

/// `TIME HOST TAG[PID]: MESSAGE`, where the tag may be missing.
fn traditional(text: &str) -> Option<Opened<'_>> {
    let time = Stamp::scan(text).filter(|stamp| matches!(stamp.date, Date::Known { .. }))?.text;
    let (host, rest) = word(text[time.len()..].strip_prefix(' ')?);
    let is_host =
        host.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'_' | b':'));
    (is_host && host.ends_with(|last: char| last.is_ascii_alphanumeric()) && !is_level(host)).then_some(())?;
    let (tag, content) = word(rest);
    let (tag, content) = tag.strip_suffix(':').map_or(("", rest), |tag| (tag, content));
    let (program, pid) = tag.strip_suffix(']').and_then(|tag| tag.split_once('[')).unwrap_or((tag, ""));
    Some(from(host, [program, pid, ""], Some(time), content))
}

/// `TIME HOST APP PID ID [DATA]… MESSAGE`, where a dash stands for nothing.
fn structured(text: &str) -> Option<Opened<'_>> {
    let mut parts = text.splitn(6, ' ');
    let mut next = || parts.next().map(|part| if part == "-" { "" } else { part });
    let (time, host, names) = (next()?, next()?, [next()?, next()?, next()?]);
    let (mut rest, mut data) = (parts.next()?, Vec::new());
    while let Some(element) = rest.strip_prefix('[') {
        rest = &element[element.find([' ', ']'])?..];
        while let Some(parameter) = rest.strip_prefix(' ') {
            let (name, value) = parameter.split_once("=\"")?;
            let (value, after) = quoted(value)?;
            data.push((name.into(), value.into()));
            rest = after;
        }
        rest = rest.strip_prefix(']')?;
    }
    let content = word(rest).1.trim_start_matches('\u{feff}');
    let mut opened = from(host, names, Some(time).filter(|time| !time.is_empty()), content);
    opened.variables.extend(data);
    Some(opened)
}

/// A value up to its closing quote, and what follows. A backslash escapes only a quote, a bracket or itself.
fn quoted(text: &str) -> Option<(String, &str)> {
    let (mut value, mut rest) = (String::new(), text.chars());
    loop {
        match rest.next()? {
            '"' => return Some((value, rest.as_str())),
            '\\' if rest.as_str().starts_with(['"', '\\', ']']) => value.extend(rest.next()),
            other => value.push(other),
        }
    }
}

fn from<'a>(host: &'a str, names: [&'a str; 3], time: Option<&'a str>, content: &'a str) -> Opened<'a> {
    let variables = ["program", "pid", "msgid"].into_iter().zip(names).filter(|(_, value)| !value.is_empty());
    Opened {
        process: (!host.is_empty()).then(|| host.into()),
        writer: Some(names[0].into()).filter(|_| !names[0].is_empty()),
        time: time.map(Cow::from),
        variables: variables.map(|(name, value)| (name.into(), value.into())).collect(),
        ..Opened::bare(content)
    }
}
