//! Small helpers for the wording of messages.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::Display;

/// Text with its control characters written as escapes, so that it cannot drive a terminal.
pub fn inert(text: &str) -> Cow<'_, str> {
    let acts = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_plain_ascii = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if is_plain_ascii || !text.contains(acts) {
        return text.into();
    }
    text.chars().map(|c| if acts(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Text with only the characters that XML allows.
pub fn for_xml(text: &str) -> String {
    inert(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// At most `width` characters, ending in an ellipsis if some were cut.
pub fn clip(text: &str, width: usize) -> Cow<'_, str> {
    match text.chars().nth(width) {
        None => text.into(),
        Some(_) => text.chars().take(width.saturating_sub(1)).chain(['…']).collect(),
    }
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: impl Display) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 event`, `2 processes`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with(['s', 'x']) || noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(count))
}

/// The first few items, and how many more there are.
pub fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(8).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {} more", grouped(more)),
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = clip(word, 100).to_lowercase();
    let distance = |name: &str| strsim::osa_distance(&word, &clip(name, 100).to_lowercase());
    let best = candidates.into_iter().min_by_key(|name| (distance(name), *name))?;
    (distance(best) <= word.chars().count().div_ceil(3)).then_some(best)
}

/// Orders names as people do: `p2` before `p10`.
pub fn natural_order(left: &str, right: &str) -> Ordering {
    fn runs(name: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run))
    }
    runs(left).cmp(runs(right))
}

/// `text` with each number, and each hexadecimal id, written as `#`. `buffer` is used if there is any.
pub fn without_numbers<'a>(text: &'a str, buffer: &'a mut String) -> &'a str {
    if !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return text;
    }
    buffer.clear();
    let (bytes, mut copied) = (text.as_bytes(), 0);
    let length =
        |from: usize, holds: fn(&u8) -> bool| bytes[from..].iter().copied().take_while(holds).count();
    while let Some(digit) = bytes[copied..].iter().position(u8::is_ascii_digit).map(|at| copied + at) {
        let start =
            digit - bytes[..digit].iter().copied().rev().take_while(u8::is_ascii_alphanumeric).count();
        let word = &text[start..start + length(start, u8::is_ascii_alphanumeric)];
        let digits = word.strip_prefix("0x").unwrap_or(word);
        buffer.push_str(&text[copied..start]);
        if digits.len() >= 4 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            buffer.push('#');
        } else {
            for run in word.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
                buffer.push(if run[0].is_ascii_digit() { '#' } else { run[0].into() });
            }
        }
        copied = start + word.len();
    }
    buffer.push_str(&text[copied..]);
    buffer
}

/// A word as a shell must be given it, in characters that are safe to print.
pub fn shell_word(word: &[u8]) -> String {
    // `##[` is a command to some CI runners, and would be altered on its way out.
    let printable =
        std::str::from_utf8(word).ok().filter(|text| inert(text) == *text && !text.contains("##["));
    // shlex would quote `a=b`, and switch between both kinds of quotes within a regex.
    let quote = |text: &str| match shlex::try_quote(&text.replace('=', "-")).ok()? {
        Cow::Borrowed(_) if !text.starts_with('=') => Some(text.to_owned()),
        _ if !text.contains('\'') => Some(format!("'{text}'")),
        _ => shlex::try_quote(text).ok().map(Cow::into_owned),
    };
    match printable.and_then(quote) {
        Some(quoted) => quoted,
        None => {
            let spell = |&byte: &u8| match byte {
                b' '..=b'~' if !b"'\\#".contains(&byte) => char::from(byte).to_string(),
                _ => format!("\\0{byte:03o}"),
            };
            format!("\"$(printf %b '{}')\"", word.iter().map(spell).collect::<String>())
        }
    }
}

pub fn shell_words(words: impl IntoIterator<Item = String>) -> String {
    words.into_iter().map(|word| shell_word(word.as_bytes())).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_ids_are_masked_and_words_are_kept() {
        for (text, masked) in [
            ("face of node12b3, é7", "face of node#b#, é#"),
            ("1.25s 8e9e05c5 0x00ff 0xf a1b", "#.#s # # #xf a#b"),
            ("none", "none"),
        ] {
            assert_eq!(without_numbers(text, &mut String::new()), masked);
        }
    }
}
