//! The JSON traces of the P checker.

use serde_json::Value as Json;

use super::fields::Draft;
use crate::trace::Nested;

pub fn recognises(record: &Json) -> bool {
    record["type"].is_string() && record["details"]["log"].is_string() && record.get("process").is_none()
}

/// Prints, the failed assertion and the strategy are logged with no clock. They are not events.
pub fn is_remark(record: &Json) -> bool {
    record["details"].is_object() && record["details"]["clock"].is_null()
}

pub fn read(record: &Json, draft: &mut Draft) {
    let details = &record["details"];
    let process = ["id", "monitor", "sender"].iter().find_map(|field| details[field].as_str());
    draft.name_process(process.unwrap_or_default());
    variable(draft, "type", &record["type"]);
    for (field, value) in details.as_object().into_iter().flatten() {
        match field.as_str() {
            "id" | "monitor" | "sender" => {}
            "log" => draft.text = value.as_str().unwrap_or_default().into(),
            "clock" => draft.clock(value),
            "event" => variable(draft, "message", value),
            _ => variable(draft, field, value),
        }
    }
}

fn variable(draft: &mut Draft, name: &str, json: &Json) {
    if let Some(nested) = Nested::parse(&json.to_string()) {
        draft.variable(name, &nested);
    }
}
