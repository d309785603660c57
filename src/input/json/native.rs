//! The native record: a JSON object with `process`, `clock`, `event` and `vars`.

use crate::base::value::Value;
use crate::input::record::{Cursor, Draft, Role, clock};

/// Returns `None` if `text` is not a JSON object.
pub fn read(text: &str, draft: &mut Draft) -> Option<()> {
    let mut cursor = Cursor::new(text);
    cursor.object(|cursor| {
        let key = cursor.key()?;
        match (draft.fields.role(&key), cursor.peek()?) {
            (Some(Role::Process), b'"') => draft.name_process(&cursor.string()?),
            (Some(Role::Event), b'"') => draft.text = draft.part.batch.text(&cursor.string()?),
            // Times seldom repeat, and would push out the recent texts that do.
            (role @ Some(Role::Time), b'"') => draft.scalar(role, &key, Value::Text(cursor.string()?.into())),
            (Some(Role::Clock), b'{') if clock::scan(cursor, draft.part) => draft.has_clock = true,
            (Some(Role::Clock), b'[') if let Some(list) = cursor.parse::<Vec<u64>>() => {
                draft.clock_list(&list)
            }
            (Some(Role::Clock), _) => draft.clock(&cursor.json()?),
            (Some(Role::Process | Role::Event), _) => draft.field(&key, &cursor.nested()?),
            (None, b'{') if key == "vars" => cursor.object(|cursor| variable(cursor, draft))?,
            (role, _) => match scalar(cursor, draft) {
                Some(value) => draft.scalar(role, &key, value),
                None => draft.field(&key, &cursor.nested()?),
            },
        }
        Some(())
    })?;
    cursor.peek().is_none().then_some(())
}

fn variable(cursor: &mut Cursor, draft: &mut Draft) -> Option<()> {
    let name = cursor.key()?;
    if !draft.fields.mappings.is_empty() {
        // `--field` may point into `vars`.
        let path = format!("vars.{name}");
        if draft.fields.role(&path).is_some() {
            draft.field(&path, &{ *cursor }.nested()?);
        }
    }
    match scalar(cursor, draft) {
        Some(value) => draft.part.batch.write_named(&name, value),
        None => draft.variable(&name, &cursor.nested()?),
    }
    Some(())
}

#[inline]
fn scalar(cursor: &mut Cursor, draft: &mut Draft) -> Option<Value> {
    match cursor.peek()? {
        b'"' => Some(Value::Text(draft.part.batch.text(&cursor.string()?))),
        _ => Some(Value::Int(cursor.natural()? as i64)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value as Json;

    use super::*;
    use crate::execution::Origin;
    use crate::input::record::{Fields, Part};

    /// The clock, the text and the variables, after a sound line has taught the scanner its names.
    fn scanned(text: &str) -> Option<String> {
        let (mut part, fields) = (Part::default(), Fields::default());
        for line in [r#"{"process":"a","clock":{"a":1,"bb":2}}"#, text] {
            let mut draft = Draft::new(&mut part, &fields);
            read(line, &mut draft)?;
            draft.close(Origin::default(), line);
        }
        let batch = &part.batch;
        Some(batch.records.get(1).map_or(String::new(), |record| {
            let name = |process: u32| &batch.processes.list()[process as usize];
            let ticks = batch.ticks_of(record).into_iter().flatten();
            let clock: Vec<_> =
                ticks.map(|tick| (name(tick.process), batch.stamps.unpack(tick.stamp))).collect();
            let writes = batch.writes_of(record).iter();
            let writes: Vec<_> =
                writes.map(|write| (batch.variables.name(write.variable), write.value.to_json())).collect();
            format!("{} {clock:?} {} {writes:?}", name(record.process), record.text)
        }))
    }

    #[test]
    fn the_scanner_accepts_and_reads_what_serde_json_does() {
        let samples = [
            r#"{"process":"a","clock":{"a":12,"bb":3456789},"event":"say \"é\"","vars":{"x":-1.5,"up":true,"n":70}}"#,
            r#"{ "process": 7, "clock": [1, 0], "send": ["m", 2], "body": {"id": 12345678901, "to": null} }"#,
        ];
        crate::base::damage::fuzz(&samples, 20_000, |text| {
            let (json, ours) =
                (serde_json::from_str::<Json>(text).ok().filter(Json::is_object), scanned(text));
            // serde_json keeps only the last of two equal keys, and rounds long integers.
            let respelt = json.as_ref().map(Json::to_string);
            let is_lossless = respelt
                .as_ref()
                .is_some_and(|it| it.matches(':').count() == text.matches(':').count() && !it.contains("e+"));
            assert_eq!(ours.is_some(), json.is_some());
            if is_lossless {
                assert_eq!(ours, respelt.and_then(|it| scanned(&it)));
            }
            ours.is_some()
        });
    }
}
