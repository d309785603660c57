//! The order of a log that has `send` and `recv` ids in place of clocks.

use arcstr::ArcStr;
use foldhash::HashMap;
use serde_json::Value as Json;

use super::{Blemish, EventId, Fault, Trace, Value, VariableId, Warnings, closure};

/// Fills in the clocks. `timed` says that wall clocks will add to the order.
pub fn connect(trace: &mut Trace, timed: bool, warnings: &mut Warnings) -> Result<(), Fault> {
    let events: Vec<_> = trace.order.events().collect();
    let mut sends: HashMap<ArcStr, EventId> = HashMap::default();
    for &event in &events {
        for id in ids(trace, event, VariableId::SEND) {
            if let Some(first) = sends.insert(id.clone(), event).filter(|&first| first != event) {
                let fault = Fault::new(format!("the message id `{id}` is sent twice"))
                    .help("give each message its own id; a broadcast is one send with several receives");
                return Err(trace.mark(trace.mark(fault, first, "sent here"), event, "and again here"));
            }
        }
    }
    let mut uses_ids = !sends.is_empty();
    for &event in &events {
        for id in ids(trace, event, VariableId::RECV) {
            uses_ids = true;
            match sends.get(&id) {
                None => warnings.add(Blemish::NoSend, || {
                    let fault =
                        Fault::new(format!("`{id}` is received but never sent, so it orders nothing"));
                    trace.mark(fault.help("is the sender's log missing?"), event, "received here")
                }),
                Some(&send) if send.process != event.process => {
                    let known = &mut trace.order.clock_mut(event)[send.process];
                    *known = send.rank.max(*known);
                }
                Some(&send) if send.rank > event.rank => {
                    let fault = Fault::new(format!("`{id}` is received before it is sent"))
                        .help("without clocks, each process's records must be in the order they happened");
                    return Err(trace.mark(trace.mark(fault, event, "received here"), send, "sent here"));
                }
                Some(_) => {}
            }
        }
    }
    if !uses_ids {
        explain_missing_order(trace, events[0], timed, warnings)?;
    }
    closure::close(&mut trace.order).map(drop).map_err(|flaw| flaw.describe(trace))
}

fn ids(trace: &Trace, event: EventId, field: VariableId) -> Vec<ArcStr> {
    let mut ids = match trace.processes[event.process].written(trace.entry(event), field) {
        None | Some(Value::Unset) => Vec::new(),
        Some(value) if let Some(items) = value.items() => items.iter().map(Value::spelling).collect(),
        Some(value) => vec![value.spelling()],
    };
    ids.retain(|id| !id.is_empty());
    ids
}

/// Read as it stands, a log whose clocks are under another name would have every event concurrent.
fn explain_missing_order(
    trace: &Trace,
    first: EventId,
    timed: bool,
    warnings: &mut Warnings,
) -> Result<(), Fault> {
    let is_own_clock = |value: &Value| match value.to_json() {
        Json::Object(entries) => {
            entries.contains_key(trace.name(first.process)) && entries.values().all(Json::is_u64)
        }
        _ => false,
    };
    let fault =
        trace.mark(Fault::new("no record has a `clock`, `send` or `recv` field"), first, "for example");
    if let Some(write) = trace.writes(first).iter().find(|write| is_own_clock(&write.value)) {
        return Err(fault.help(format!("try --field clock={}", trace.variables.name(write.variable))));
    }
    if !timed && trace.processes.len() > 1 {
        warnings.add(Blemish::NoOrder, || {
            fault.help(
                "events of different processes are all read as concurrent; name the field with --field \
                 clock=NAME or --field send=NAME --field recv=NAME, or order by time with --skew",
            )
        });
    }
    Ok(())
}
