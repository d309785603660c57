//! What a container runtime or a system logger puts around each line of a program.

use std::borrow::Cow;

use super::heading::is_level;
use super::{journal, syslog};
use crate::base::value::{Date, Stamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Envelope {
    None,
    /// `{"log":"…\n","stream":"stderr","time":"…"}`
    Docker,
    /// `journalctl -o json`
    Journal,
    /// `TIME stderr F …`
    Cri,
    /// `[pod/NAME/CONTAINER] …`
    Kubectl,
    /// `web-1  | …`
    Compose,
    Syslog,
    /// `TIME …`, from `docker logs -t` or `kubectl logs --timestamps`.
    Stamped,
}

/// One line, out of its envelope.
#[derive(Debug, Default)]
pub struct Opened<'a> {
    pub process: Option<Cow<'a, str>>,
    /// The container or program that wrote it, where a process has several.
    pub writer: Option<Cow<'a, str>>,
    pub is_stderr: bool,
    pub time: Option<Cow<'a, str>>,
    /// The next line from the same pipe has more of it.
    pub is_partial: bool,
    pub content: Cow<'a, str>,
    pub variables: Vec<(Cow<'a, str>, Cow<'a, str>)>,
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct DockerLine<'a> {
    #[serde(borrow)]
    log: Cow<'a, str>,
    stream: &'a str,
    time: &'a str,
    #[serde(default, borrow)]
    attrs: std::collections::BTreeMap<Cow<'a, str>, Cow<'a, str>>,
}

fn without_colours(text: Cow<'_, str>) -> Cow<'_, str> {
    const ESCAPE: u8 = 0x1b;
    match memchr::memchr(ESCAPE, text.as_bytes()) {
        Some(_) => anstream::adapter::strip_str(&text).to_string().into(),
        None => text,
    }
}

/// The time that a runtime puts first, in RFC 3339, and what follows its space.
fn split_stamp(text: &str) -> Option<(&str, &str)> {
    let (time, rest) = text.split_once(' ').unwrap_or((text, ""));
    let is_whole = |stamp: Stamp| {
        stamp.text == time && matches!(stamp.date, Date::Known { .. }) && !stamp.zone.is_empty()
    };
    Stamp::scan(time).is_some_and(is_whole).then_some((time, rest))
}

impl<'a> Opened<'a> {
    pub fn bare(content: &'a str) -> Self {
        Self { content: content.into(), ..Self::default() }
    }

    /// Docker and the kubelet write all nine digits, which tells their time from the logger's.
    fn perhaps_stamped(text: &'a str) -> Self {
        let is_runtimes = |(time, _): &(&str, &str)| {
            time.len() >= "2026-03-04T10:15:00.250087413Z".len()
                && time.as_bytes()[28].is_ascii_digit()
                && time.as_bytes()[26].is_ascii_digit()
        };
        match split_stamp(text).filter(is_runtimes) {
            Some((time, content)) => Self { time: Some(time.into()), ..Self::bare(content) },
            None => Self::bare(text),
        }
    }

    fn into_owned(self) -> Opened<'static> {
        let own = |text: Cow<str>| Cow::Owned(text.into_owned());
        Opened {
            process: self.process.map(own),
            writer: self.writer.map(own),
            is_stderr: self.is_stderr,
            time: self.time.map(own),
            is_partial: self.is_partial,
            content: own(self.content),
            variables: self.variables.into_iter().map(|(name, value)| (own(name), own(value))).collect(),
        }
    }
}

impl Envelope {
    /// In the order that they are tried.
    pub const ALL: [Self; 7] =
        [Self::Docker, Self::Journal, Self::Cri, Self::Kubectl, Self::Compose, Self::Syslog, Self::Stamped];

    pub fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::None => return None,
            Self::Docker => "Docker's json-file",
            Self::Journal => "journald's JSON",
            Self::Cri => "CRI",
            Self::Kubectl => "kubectl's prefix",
            Self::Compose => "Compose's prefix",
            Self::Syslog => "syslog",
            Self::Stamped => "a runtime's timestamps",
        })
    }

    /// What it calls the process, if it names one. The lines of several are then mixed.
    pub fn owner(self) -> Option<&'static str> {
        match self {
            Self::Journal | Self::Syslog => Some("the host"),
            Self::Kubectl => Some("the pod"),
            Self::Compose => Some("the container"),
            Self::None | Self::Docker | Self::Cri | Self::Stamped => None,
        }
    }

    /// `None` if the line is not in such an envelope. Colour codes are taken out.
    #[inline]
    pub fn open(self, line: &str) -> Option<Opened<'_>> {
        match without_colours(line.into()) {
            Cow::Borrowed(line) => self.open_plain(line),
            Cow::Owned(line) => self.open_plain(&line).map(Opened::into_owned),
        }
    }

    fn open_plain(self, line: &str) -> Option<Opened<'_>> {
        let opened = match self {
            Self::None => return Some(Opened::bare(line)),
            Self::Docker => docker(line)?,
            Self::Journal => journal::open(line)?,
            Self::Cri => cri(line)?,
            Self::Kubectl => kubectl(line)?,
            Self::Compose => compose(line)?,
            Self::Syslog => syslog::open(line)?,
            Self::Stamped => Some(Opened::perhaps_stamped(line)).filter(|opened| opened.time.is_some())?,
        };
        Some(Opened { content: without_colours(opened.content), ..opened })
    }
}

/// Docker cuts a line at 16 KB, and only its last piece ends in a newline.
fn docker(line: &str) -> Option<Opened<'_>> {
    let DockerLine { log, stream, time, attrs } = serde_json::from_str(line).ok()?;
    let is_partial = !log.ends_with('\n');
    Some(Opened {
        is_stderr: stream == "stderr",
        time: Some(time.into()),
        is_partial,
        content: if is_partial { log } else { log.trim_end_matches(['\n', '\r']).to_owned().into() },
        variables: attrs.into_iter().collect(),
        ..Opened::default()
    })
}

/// The tags stand apart by colons. The first is `P` for a piece of a line, and `F` for its end.
fn cri(line: &str) -> Option<Opened<'_>> {
    let (time, rest) = split_stamp(line)?;
    let (stream, rest) = rest.split_once(' ').filter(|(stream, _)| matches!(*stream, "stdout" | "stderr"))?;
    let (tags, content) = rest.split_once(' ').unwrap_or((rest, ""));
    let tag = tags.split(':').next().filter(|tag| matches!(*tag, "P" | "F"))?;
    Some(Opened {
        is_stderr: stream == "stderr",
        time: Some(time.into()),
        is_partial: tag == "P",
        ..Opened::bare(content)
    })
}

fn kubectl(line: &str) -> Option<Opened<'_>> {
    let (names, rest) = line.strip_prefix("[pod/")?.split_once(']')?;
    let (pod, container) = names.split_once('/')?;
    let opened = Opened::perhaps_stamped(rest.strip_prefix(' ').unwrap_or(rest));
    Some(Opened { process: Some(pod.into()), writer: Some(container.into()), ..opened })
}

fn compose(line: &str) -> Option<Opened<'_>> {
    let (name, rest) = line.split_at(
        line.bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-'))
            .count(),
    );
    let rest = rest.strip_prefix(' ')?.trim_start_matches(' ').strip_prefix('|')?;
    let is_name = name.contains(|letter: char| letter.is_ascii_lowercase()) && !is_level(name);
    is_name.then(|| Opened {
        process: Some(name.into()),
        ..Opened::perhaps_stamped(rest.strip_prefix(' ').unwrap_or(rest))
    })
}
