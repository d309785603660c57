//! The start of a line of text: its time, and the level and the logger around that.

use crate::base::value::{Date, Stamp, TimeNotation, TimeUnit};

const LEVELS: [&str; 34] = [
    "INFO",
    "DEBUG",
    "WARN",
    "WARNING",
    "ERROR",
    "TRACE",
    "FATAL",
    "CRITICAL",
    "NOTICE",
    "SEVERE",
    "CONFIG",
    "FINE",
    "FINER",
    "FINEST",
    "PANIC",
    "DPANIC",
    "CRIT",
    "ALERT",
    "EMERG",
    "VERBOSE",
    "SUCCESS",
    "INFORMATION",
    "LOG",
    "NOTE",
    "INF",
    "DBG",
    "WRN",
    "ERR",
    "FTL",
    "TRC",
    "VRB",
    "DEBU",
    "ERRO",
    "FATA",
];
/// The letters of klog, Ruby and others, and the signs of Redis.
const SHORT_LEVELS: [(&str, &str); 12] = [
    ("I", "INFO"),
    ("W", "WARNING"),
    ("E", "ERROR"),
    ("F", "FATAL"),
    ("D", "DEBUG"),
    ("T", "TRACE"),
    ("N", "NOTICE"),
    ("C", "CRITICAL"),
    (".", "DEBUG"),
    ("-", "VERBOSE"),
    ("*", "NOTICE"),
    ("#", "WARNING"),
];
/// Words that may stand before a time, between it and the level, or between that and the message.
const MOST_WORDS: usize = 7;

/// Which times start a record.
#[derive(Clone, Debug, Default)]
pub struct Starts {
    pub notation: TimeNotation,
    /// In other logs, such a number is more likely an id.
    pub are_numbers: bool,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Heading<'a> {
    pub time: &'a str,
    pub level: Option<&'a str>,
    pub logger: Option<&'a str>,
    /// All else that is in brackets, such as a thread.
    pub context: Option<&'a str>,
    /// The rest of the line.
    pub message: &'a str,
}

pub fn is_level(word: &str) -> bool {
    LEVELS.iter().any(|level| level.eq_ignore_ascii_case(word))
}

fn short_level(word: &str) -> Option<&'static str> {
    SHORT_LEVELS.iter().find(|(short, _)| *short == word).map(|&(_, level)| level)
}

fn is_separator(word: &str) -> bool {
    matches!(word, "-" | "--" | "---" | "|" | ":" | ">")
}

fn is_number(word: &str) -> bool {
    let digits = word.trim_matches(['#', '(', ')', '[', ']', ':']);
    digits.starts_with(|first: char| first.is_ascii_digit())
        && digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'#' | b':'))
}

/// As in `app.raft`, `app::raft` or `main.go:42`, and unlike a word of a sentence or an exception.
fn is_qualified(word: &str) -> bool {
    let is_other = |rest: &[u8]| {
        rest.starts_with(b"Exception") || rest.starts_with(b"Error") || rest.starts_with(b"://")
    };
    let (bytes, mut has_mark, mut has_inner_mark) = (word.as_bytes(), false, false);
    for (at, byte) in bytes.iter().enumerate() {
        match byte {
            b'E' | b':' if is_other(&bytes[at..]) => return false,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => has_inner_mark = has_mark,
            _ if at == 0 => return false,
            b'.' | b':' => has_mark = true,
            b'0'..=b'9' | b'-' | b'/' | b'$' | b'<' | b'>' | b'[' | b']' | b'@' => has_inner_mark = has_mark,
            _ => return false,
        }
    }
    has_inner_mark
}

/// The next word, or all that is in the next square brackets, and what follows it.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    let end = || text.bytes().position(|byte| byte.is_ascii_whitespace() || byte == b'|');
    let length = match text.as_bytes().first() {
        Some(b'|') => Some(1),
        Some(b'[') => text.find(']').map(|at| at + 1).or_else(end),
        _ => end(),
    };
    text.split_at(length.unwrap_or(text.len()))
}

fn bracketed(word: &str) -> Option<&str> {
    word.strip_prefix('[')?.strip_suffix(']').map(str::trim)
}

/// In small letters it could be the first word of a message, unless something sets it apart.
fn level_in<'a>(word: &'a str, after: &str) -> Option<&'a str> {
    let bare = word.trim_matches(['[', ']', ':', ',', ' ']);
    let is_apart = word.starts_with('[') || after.starts_with('\t') || word.ends_with(':') && bare != "panic";
    if bare.len() == 1 && bare.as_bytes()[0].is_ascii_uppercase() && (is_apart || after.starts_with(" |")) {
        return short_level(bare);
    }
    ((is_apart || bare.bytes().all(|byte| byte.is_ascii_uppercase())) && is_level(bare)).then_some(bare)
}

impl Starts {
    fn length_of_time(&self, text: &str) -> Option<usize> {
        let number = || {
            let digits =
                &text[..text.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count()];
            TimeUnit::of_epoch(digits.split('.').next()?.parse().ok()?).map(|_| digits.len())
        };
        (self.notation.length_by_format(text))
            .or_else(|| Stamp::scan(text).map(|stamp| stamp.text.len()))
            .or_else(|| self.are_numbers.then(number)?)
    }
}

impl<'a> Heading<'a> {
    /// `None` unless the line starts a record.
    pub fn parse(line: &'a str, starts: &Starts) -> Option<Self> {
        if line.starts_with([' ', '\t']) || line.starts_with('{') && starts.notation.format.is_none() {
            return None;
        }
        let mut heading = Self::default();
        let is_redis = heading.find_time(line, starts)?;
        heading.message = heading.message.strip_prefix([']', ')', ':', ',']).unwrap_or(heading.message);
        let (word, after) = split_word(heading.message);
        if let Some(level) = short_level(word).filter(|_| is_redis) {
            (heading.level, heading.message) = (Some(level), after);
        } else {
            let is_fenced = heading.find_level();
            heading.find_logger(is_fenced);
        }
        heading.message = heading.message.trim_ascii();
        Some(heading)
    }

    /// Returns whether Redis's pid and role came before it.
    fn find_time(&mut self, line: &'a str, starts: &Starts) -> Option<bool> {
        let (mut rest, mut is_redis) = (line, false);
        for _ in 0..MOST_WORDS {
            let inside = rest.strip_prefix(['[', '(']).unwrap_or(rest);
            let (glued, text) = inside.split_at(inside.bytes().take_while(u8::is_ascii_alphabetic).count());
            let is_pid =
                inside.len() > 4 && inside.as_bytes()[4] == b' ' && inside.as_bytes()[0].is_ascii_digit();
            let length = match starts.length_of_time(inside).filter(|_| !is_pid) {
                Some(length) => Some((inside, length)),
                // As in klog's `I0304`, or after the prefix of Go's own logger.
                None if !glued.is_empty() => Stamp::scan(text)
                    .filter(|stamp| matches!(stamp.date, Date::Known { .. }))
                    .inspect(|_| self.level = short_level(glued))
                    .map(|stamp| (text, stamp.text.len())),
                None => None,
            };
            if let Some((text, length)) = length {
                (self.time, self.message) = text.split_at(length);
                return Some(is_redis);
            }
            let (word, after) = split_word(rest);
            // Tornado opens its bracket before the level.
            let (word, after) =
                if glued.len() == 1 && text.starts_with(' ') { (glued, text) } else { (word, after) };
            let level = level_in(word, after)
                .or_else(|| short_level(word.trim_end_matches(',')).filter(|_| !glued.is_empty()));
            is_redis = word.split_once(':').is_some_and(|(pid, role)| is_number(pid) && role.len() == 1);
            if level.is_none()
                && !(is_redis || is_number(word) || is_separator(word) || word.starts_with('['))
            {
                return None;
            }
            self.context = self.context.or(bracketed(word).filter(|_| level.is_none()));
            (self.level, rest) = (self.level.or(level), after.trim_ascii_start());
        }
        None
    }

    /// Returns whether the heading sets its parts apart, by brackets or by separators.
    fn find_level(&mut self) -> bool {
        let (mut rest, mut logger, mut context, mut is_fenced) = (self.message, None, None, false);
        for _ in 0..MOST_WORDS {
            let (word, after) = split_word(rest);
            if let Some(level) = level_in(word, after) {
                let (next, beyond) = split_word(after);
                // A level that came before the time may be written again.
                (self.level, self.logger, self.context) = (Some(level), logger, self.context.or(context));
                // Ruby keeps the colon of a logger that has no name.
                let beyond = beyond.strip_prefix(" : ").unwrap_or(beyond);
                self.message = if is_separator(next) { beyond } else { after };
                return is_fenced || next == "|";
            }
            let (next, _) = split_word(after);
            match word {
                _ if is_separator(word) || is_number(word) || word.starts_with('#') => {
                    is_fenced |= is_separator(word)
                }
                _ if word.starts_with('[') => (context, is_fenced) = (context.or(bracketed(word)), true),
                _ if logger.is_none() && (is_qualified(word) || is_fenced && is_separator(next)) => {
                    logger = Some(word)
                }
                _ => break,
            }
            rest = after;
        }
        false
    }

    /// A name is taken out of the message only if something closes it, as in `app.raft - ` or `main.go:55] `.
    fn find_logger(&mut self, is_fenced: bool) {
        let (mut rest, mut context) = (self.message, None);
        if self.level.is_none() || self.logger.is_some() {
            return;
        }
        for _ in 0..MOST_WORDS {
            let (word, after) = split_word(rest);
            let (name, (next, beyond)) = (word.trim_end_matches([':', ']']), split_word(after));
            if word.starts_with('[') || word.starts_with('(') && is_number(word) {
                context = bracketed(word).or(context);
                if word.ends_with(':') || matches!(next, ":" | "-") {
                    self.message = if word.ends_with(':') { after } else { beyond };
                    self.context = self.context.or(context);
                    return;
                }
            } else if !is_separator(word) && !is_number(word) {
                let is_closed = name.len() < word.len() || after.starts_with('\t');
                let message = match is_separator(next) {
                    true if is_qualified(name) || is_fenced || context.is_some() => beyond,
                    false if is_closed && is_qualified(name) => after,
                    // It may be a logger, or the message's own first word, as in `panic: boom`.
                    false if word.ends_with(':') && !name.contains('.') => self.message,
                    _ => return,
                };
                (self.logger, self.context, self.message) = (Some(name), self.context.or(context), message);
                return;
            }
            rest = after;
        }
    }

    /// `java.util.logging` writes the time and the source on one line, and the level and the message on the next.
    pub fn with_second_line(&self, next: &'a str) -> Option<Self> {
        if self.level.is_some() || self.message.split(' ').nth(2).is_some() {
            return None;
        }
        let (level, message) = next.split_once(": ")?;
        let logger =
            self.message.split(' ').next().filter(|&name| is_qualified(name) || self.time.ends_with('M'))?;
        (is_level(level) && level.bytes().all(|byte| byte.is_ascii_uppercase())).then_some(Self {
            level: Some(level),
            logger: Some(logger),
            message,
            ..*self
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `@` stands for the time.
    const LINES: [(&str, &str); 22] = [
        ("@ became leader", "||became leader"),
        ("@ info about it - more", "||info about it - more"),
        ("@ 3 votes: ERROR none", "||3 votes: ERROR none"),
        ("@ INFO done - 5 items", "INFO||done - 5 items"),
        ("@ INFO 3 votes", "INFO||3 votes"),
        ("@ panic: boom", "||panic: boom"),
        ("@ ERROR java.io.IOException: full", "ERROR||java.io.IOException: full"),
        ("@ INFO SparkContext: Running", "INFO|SparkContext|SparkContext: Running"),
        ("@ - root - WARNING - a - b", "WARNING|root|a - b"),
        ("@ [main] INFO com.example.Node - up", "INFO|com.example.Node|up"),
        ("@  INFO 1 --- [app] [   main] c.e.Node   : up", "INFO|c.e.Node|up"),
        ("@ | INFO     | __main__:info:31 - up", "INFO|__main__:info:31|up"),
        ("@\tinfo\tapp/main.go:42\tup", "info|app/main.go:42|up"),
        ("@  INFO app::raft: up", "INFO|app::raft|up"),
        ("[@] INFO (13742): up", "INFO||up"),
        ("[@] [812] [INFO] up", "INFO||up"),
        ("I, [@ #812]  INFO -- : up", "INFO||up"),
        ("INFO  [main] @ Node.java:12 - up", "INFO|Node.java:12|up"),
        ("I@   16371 main.go:55] up", "INFO|main.go:55|up"),
        ("raft@ INFO: 8e9e became leader", "INFO||8e9e became leader"),
        ("16639:M @ * Ready", "NOTICE||Ready"),
        ("127.0.0.1 - - [@] \"GET /\" 200", "||\"GET /\" 200"),
    ];

    #[test]
    fn the_message_loses_its_heading_and_nothing_else() {
        const TIME: &str = "2026/03/04 10:15:00.250";
        for (line, parts) in LINES {
            let line = line.replace('@', TIME);
            let Heading { time, level, logger, message, .. } =
                Heading::parse(&line, &Starts::default()).unwrap();
            assert_eq!(
                (time, &*format!("{}|{}|{message}", level.unwrap_or(""), logger.unwrap_or(""))),
                (TIME, parts)
            );
        }
        for line in ["Caused by: timeout at @", "n1 @ up", "n1: @ up", "\t@ up", "1772619300 up"] {
            assert_eq!(Heading::parse(&line.replace('@', TIME), &Starts::default()), None, "{line}");
        }
    }

    #[test]
    fn no_damage_makes_it_panic() {
        let lines = LINES.map(|(line, _)| line.replace('@', "2026-03-04 10:15:00é"));
        let starts = Starts { are_numbers: true, ..Starts::default() };
        crate::base::damage::fuzz(&lines.each_ref().map(String::as_str), 20_000, |text| {
            Heading::parse(text, &starts).is_some()
        });
    }
}
