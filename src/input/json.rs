//! Finds the records in JSON Lines, a JSON array, or JSON objects that span lines.

use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::chunks::lines;
use super::fields::{Draft, Fields};
use super::part::Part;
use super::{native, p_lang, pgo};
use crate::trace::{Fault, Origin};

/// What each JSON object means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Native,
    P,
    Pgo,
}

impl Dialect {
    /// Returns `None` if `text` is not a JSON object.
    fn read(self, text: &str, origin: Origin, fields: &Fields, part: &mut Part) -> Option<()> {
        let mut draft = Draft::new(part, fields);
        let object = || serde_json::from_str::<Json>(text).ok().filter(Json::is_object);
        match self {
            Self::Native => native::read(text, &mut draft)?,
            Self::P => match object()? {
                record if p_lang::is_remark(&record) => return Some(()),
                record => p_lang::read(&record, &mut draft),
            },
            Self::Pgo => pgo::read(&object()?, &mut draft),
        }
        draft.close(origin, text);
        Some(())
    }
}

pub fn read_lines(text: &str, start: Origin, dialect: Dialect, fields: &Fields) -> Part {
    let mut part = Part::default();
    part.batch.ticks.reserve(text.len() / 8);
    for (index, line) in lines(text).enumerate().filter(|(_, line)| !line.trim_start().is_empty()) {
        if let Some(broken) = part.unfinished.take() {
            part.fail(broken);
        }
        if part.error.is_some() {
            break;
        }
        if dialect.read(line, start.down(index), fields, &mut part).is_none() {
            part.batch.abandon();
            part.unfinished = Some(not_a_record(line, start.down(index)));
        }
    }
    part
}

pub fn read_document(text: &str, start: Origin, dialect: Dialect, fields: &Fields) -> Part {
    let records: Result<Vec<&RawValue>, _> = match text.trim_start().starts_with('[') {
        true => serde_json::from_str(text),
        false => serde_json::Deserializer::from_str(text).into_iter().collect(),
    };
    let records = match records {
        Ok(records) => records,
        Err(error) => return Part::failed(malformed(&error, text, start)),
    };
    let (mut part, mut origin, mut passed) = (Part::default(), start, 0);
    for record in records.into_iter().map(RawValue::get) {
        let offset = record.as_ptr().addr() - text.as_ptr().addr();
        origin = origin.after(&text.as_bytes()[std::mem::replace(&mut passed, offset)..offset]);
        if dialect.read(record, origin, fields, &mut part).is_none() {
            return Part::failed(not_a_record(record, origin));
        }
    }
    part
}

fn not_a_record(text: &str, origin: Origin) -> Fault {
    match serde_json::from_str::<Json>(text) {
        Err(error) => malformed(&error, text, origin),
        Ok(_) => Fault::new("a record is not a JSON object").at(origin, text, "this record"),
    }
}

fn malformed(error: &serde_json::Error, text: &str, start: Origin) -> Fault {
    let (reason, index) = (error.to_string(), error.line().saturating_sub(1));
    let reason = reason.rsplit_once(" at line ").map_or(&*reason, |(reason, _)| reason);
    let line = text.lines().nth(index).unwrap_or_default();
    Fault::new(format!("malformed JSON: {reason}")).at(
        start.down(index),
        line,
        format!("at column {}", error.column()),
    )
}
