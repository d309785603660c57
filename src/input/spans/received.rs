//! Makes a line of OTLP JSON Lines of an export that has come over the network.

use base64::Engine;
use prost::{DecodeError, Message};
use serde_json::{Value as Json, json};

use super::otlp_messages::{
    AnyValue, ExportRequest, Held, KeyValue, ProtoResource, ProtoScope, ProtoSpan, ResourceSpans, ScopeSpans,
};
use super::sink::Sink;
use super::{otlp_json, otlp_lines};
use crate::execution::{Origin, SpanBatch, Warnings};

/// An export that the reader of spans is known to take.
pub struct ExportLine {
    pub text: String,
    pub spans: usize,
}

impl ExportLine {
    pub fn of_protobuf(bytes: &[u8]) -> Result<Self, String> {
        let resources =
            ExportRequest::decode(bytes).and_then(|export| export.resources.iter().map(resource).collect());
        let resources: Vec<_> = resources.map_err(|error| error.to_string())?;
        Self::of_json(json!({"resourceSpans": resources}).to_string().as_bytes())
    }

    pub fn of_json(bytes: &[u8]) -> Result<Self, String> {
        #[derive(serde::Deserialize)]
        struct Export<'a> {
            #[serde(borrow, rename = "resourceSpans", alias = "resource_spans")]
            resources: Option<Vec<otlp_json::ResourceSpans<'a>>>,
        }
        let text = std::str::from_utf8(bytes).map_err(|error| error.to_string())?.trim();
        if !text.starts_with('{') {
            return Err("an export is a JSON object".to_owned());
        }
        let (mut batch, mut warnings) = (SpanBatch::default(), Warnings::default());
        let (mut sink, mut usual) =
            (Sink::new(&mut batch, &mut warnings, text, Origin::default()), otlp_lines::Export::default());
        // The receiver shares the machine with the program that it records, so it tries the fast way first.
        let read = if usual.scan(text, sink.batch) == Some(text.len()) {
            usual.read(&mut sink)
        } else {
            let export: Export = serde_json::from_str(text).map_err(|error| error.to_string())?;
            export.resources.iter().flatten().try_for_each(|own| own.read(&mut sink))
        };
        read.map_err(|fault| fault.message)?;
        // In JSON, a line can break only between two tokens.
        let line = match memchr::memchr2(b'\n', b'\r', text.as_bytes()) {
            Some(_) => text.replace(['\n', '\r'], " ") + "\n",
            None => [text, "\n"].concat(),
        };
        Ok(Self { text: line, spans: batch.span_count() })
    }
}

fn resource(own: &ResourceSpans) -> Result<Json, DecodeError> {
    let scopes: Vec<_> = own.scopes.iter().chain(&own.libraries).map(scope).collect::<Result<_, _>>()?;
    let attributes = pairs(&ProtoResource::decode(&own.resource[..])?.attributes);
    Ok(json!({"resource": {"attributes": attributes}, "scopeSpans": scopes}))
}

fn scope(own: &ScopeSpans) -> Result<Json, DecodeError> {
    let ProtoScope { name, version, attributes } = ProtoScope::decode(&own.scope[..])?;
    let spans: Vec<_> =
        own.items.iter().map(|item| ProtoSpan::decode(&item[..]).map(span)).collect::<Result<_, _>>()?;
    let scope =
        object([("name", name.into()), ("version", version.into()), ("attributes", pairs(&attributes))]);
    Ok(json!({"scope": scope, "spans": spans}))
}

fn span(own: ProtoSpan) -> Json {
    let events = own.events.into_iter().map(|event| {
        object([
            ("timeUnixNano", event.time.to_string().into()),
            ("name", event.name.into()),
            ("attributes", pairs(&event.attributes)),
        ])
    });
    let links = own.links.iter().map(|link| {
        object([
            ("traceId", hex(&link.trace_id)),
            ("spanId", hex(&link.span_id)),
            ("attributes", pairs(&link.attributes)),
        ])
    });
    let status =
        own.status.map(|status| object([("code", status.code.into()), ("message", text(&status.message))]));
    object([
        ("traceId", hex(&own.trace_id)),
        ("spanId", hex(&own.span_id)),
        ("traceState", text(&own.trace_state)),
        ("parentSpanId", hex(&own.parent_span_id)),
        ("name", own.name.into()),
        ("kind", own.kind.into()),
        ("startTimeUnixNano", own.start.to_string().into()),
        ("endTimeUnixNano", own.end.to_string().into()),
        ("attributes", pairs(&own.attributes)),
        ("droppedAttributesCount", own.dropped_attributes.into()),
        ("events", events.collect()),
        ("droppedEventsCount", own.dropped_events.into()),
        ("links", links.collect()),
        ("droppedLinksCount", own.dropped_links.into()),
        ("status", status.into()),
    ])
}

/// Without the members that have their defaults, as protobuf's JSON is.
fn object<const N: usize>(members: [(&str, Json); N]) -> Json {
    let is_default = |value: &Json| {
        value.is_null() || value == "" || value == 0 || value.as_array().is_some_and(Vec::is_empty)
    };
    members.into_iter().filter(|(_, value)| !is_default(value)).collect()
}

fn hex(bytes: &[u8]) -> Json {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
}

fn text(bytes: &[u8]) -> Json {
    String::from_utf8_lossy(bytes).into()
}

fn pairs(pairs: &[KeyValue]) -> Json {
    pairs.iter().map(|pair| json!({"key": pair.key, "value": pair.value.as_ref().map(value)})).collect()
}

fn value(own: &AnyValue) -> Json {
    match &own.held {
        None => json!({}),
        Some(Held::Text(bytes)) => json!({"stringValue": text(bytes)}),
        Some(Held::Bool(value)) => json!({"boolValue": value}),
        Some(Held::Int(value)) => json!({"intValue": value.to_string()}),
        Some(Held::Double(value)) if value.is_finite() => json!({"doubleValue": value}),
        Some(Held::Double(value)) => json!({"doubleValue": value.to_string().replace("inf", "Infinity")}),
        Some(Held::Binary(bytes)) => {
            json!({"bytesValue": base64::engine::general_purpose::STANDARD.encode(bytes)})
        }
        Some(Held::Array(items)) => {
            json!({"arrayValue": {"values": items.values.iter().map(value).collect::<Json>()}})
        }
        Some(Held::Members(members)) => json!({"kvlistValue": {"values": pairs(&members.attributes)}}),
    }
}
