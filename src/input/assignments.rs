//! The `name=value` words in the text of an event.

use super::cursor::Cursor;
use crate::trace::{Batch, Value};

/// Writes each to the open record. A value in double quotes may hold spaces.
pub fn write_all(text: &str, batch: &mut Batch) {
    let mut from = 0;
    while let Some(equals) = memchr::memchr(b'=', &text.as_bytes()[from..]).map(|at| from + at) {
        let name = text[from..equals].rsplit(char::is_whitespace).next().unwrap_or_default();
        let rest = &text[equals + 1..];
        let mut cursor = Cursor::new(rest);
        let quoted = rest.starts_with('"').then(|| cursor.string()).flatten();
        let length = match quoted {
            Some(_) => rest.len() - cursor.rest().len(),
            None => rest.find(char::is_whitespace).unwrap_or(rest.len()),
        };
        from = equals + 1 + length;
        let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.' | '-'));
        if is_name && length > 0 && !rest.starts_with('=') {
            let value = match quoted {
                Some(string) => Value::Text(batch.text(&string)),
                None => batch.captured(rest[..length].trim_end_matches([',', ';'])),
            };
            batch.write_named(name, value);
        }
    }
}
