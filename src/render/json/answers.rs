//! Answers as JSON. The keys here are a promise: they may be added to, and not changed.

use serde_json::{Map, Value as Json, json};

use crate::detect::{DecisiveStep, Proof};
use crate::execution::Execution;
use crate::interval::Interval;
use crate::order::{Edge, EventId, Rank};
use crate::predicate::{Key, NEVER};
use crate::query::{Answer, Evidence, Observation, Outcome, Question, Reading, Snapshot, Unset};
use crate::render::text::{intervals, protocol, verdict};
use crate::temporal::Turn;

/// What the user asked to have added.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    pub observation: bool,
    pub explain: bool,
}

/// Adds the members of `more` to `object`.
pub fn merged(mut object: Json, more: Json) -> Json {
    if let (Json::Object(object), Json::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}

/// How every line of output starts.
pub fn heading(label: &str, key_names: &[String], keys: &[Key]) -> Json {
    let mut heading = json!({"execution": label});
    if !keys.is_empty() {
        heading["for"] = named_keys(key_names, keys);
    }
    heading
}

pub fn named_keys(names: &[String], keys: &[Key]) -> Json {
    names
        .iter()
        .zip(keys)
        .map(|(name, key)| (name.clone(), key.value.to_json()))
        .collect::<Map<_, _>>()
        .into()
}

pub fn cut(execution: &Execution, cut: &[Rank]) -> Json {
    let counter = |process| {
        (
            execution.name(process).to_owned(),
            execution.entry(EventId { process, rank: cut[process] }).counter.into(),
        )
    };
    execution.order.processes().map(counter).collect::<Map<_, _>>().into()
}

pub fn event(execution: &Execution, event: EventId) -> Json {
    let location = execution.location(event);
    json!({
        "name": execution.event_name(event),
        "text": execution.entry(event).text.as_str(),
        "file": location.map(|location| location.file),
        "line": location.map(|location| location.line),
    })
}

pub fn messages(execution: &Execution, edges: &[Edge]) -> Json {
    edges.iter().map(|edge| json!({"send": event(execution, edge.from), "receive": event(execution, edge.to), "kind": edge.kind})).collect()
}

pub fn interval(execution: &Execution, Interval { process, run }: Interval) -> Json {
    let counter = |rank| (rank != NEVER).then(|| execution.entry(process.at(rank)).counter);
    json!({"process": execution.name(process), "start": counter(run.start), "end": counter(run.end)})
}

fn values(execution: &Execution, snapshot: &Snapshot) -> Json {
    let readings = snapshot.locals.iter().flat_map(|local| &local.readings);
    let value = |reading: &Reading| {
        let set_by = (reading.set_by.rank > 0).then(|| event(execution, reading.set_by));
        json!({"process": execution.name(reading.set_by.process), "name": reading.label.as_str(), "value": reading.value, "set_by": set_by})
    };
    readings.map(value).collect()
}

fn snapshot(execution: &Execution, snapshot: &Snapshot) -> Json {
    let mut json = json!({"cut": cut(execution, &snapshot.cut)});
    if !snapshot.locals.is_empty() {
        json["values"] = values(execution, snapshot);
    }
    json
}

fn evidence(execution: &Execution, evidence: &Evidence, extras: Extras) -> Json {
    match evidence {
        Evidence::Omitted
        | Evidence::Impossible(None)
        | Evidence::Matched(_)
        | Evidence::Unmatched { .. } => {
            json!({})
        }
        Evidence::ForbiddenPair(_) | Evidence::Satisfied => json!({}),
        Evidence::Steps(_, logged) => json!({"logged_steps": logged}),
        Evidence::Violation(schedule, values) => {
            merged(snapshot(execution, values), observation(execution, schedule, extras))
        }
        Evidence::Course(schedule, turns) => {
            let step = |turn: &Turn| json!({"event": turn.event.map(|taken| event(execution, taken)), "pending": turn.pending.iter().map(|text| text.as_str()).collect::<Json>()});
            merged(
                json!({"steps": turns.iter().map(step).collect::<Json>()}),
                observation(execution, schedule, extras),
            )
        }
        Evidence::AllowedPairs(count) => json!({"pairs": count}),
        Evidence::Witness(values) | Evidence::Final(values) => snapshot(execution, values),
        Evidence::Impossible(Some(miss)) => {
            let obstacle = miss.obstacle.as_ref().map(|(obstacle, wanted)| {
                json!({
                    "values": values(execution, wanted),
                    "before": event(execution, obstacle.leaving),
                    "after": event(execution, obstacle.entering),
                    "chain": messages(execution, &execution.order.chain(obstacle.leaving, obstacle.entering)),
                })
            });
            json!({"nearest": merged(snapshot(execution, &miss.nearest), json!({"obstacle": obstacle}))})
        }
        Evidence::Inevitable(proof, _) => match proof {
            Proof::Initially => json!({"proof": "initial-cut"}),
            Proof::Finally => json!({"proof": "full-cut"}),
            Proof::Overlap(spans) => {
                json!({"proof": "overlap", "intervals": spans.iter().map(|&span| interval(execution, span)).collect::<Json>()})
            }
            Proof::Passage(state) => json!({"proof": "passage", "state": event(execution, *state)}),
            Proof::Blocked(state) => json!({"proof": "blocked", "state": event(execution, *state)}),
            Proof::Exhausted => json!({"proof": "exhausted"}),
        },
        Evidence::Avoidable(schedule, steps) => {
            let step = |step: &DecisiveStep| json!({"event": event(execution, step.taken), "before": event(execution, step.delayed)});
            merged(
                json!({"steps": steps.iter().map(step).collect::<Json>()}),
                observation(execution, schedule, extras),
            )
        }
    }
}

fn observation(execution: &Execution, observation: &Observation, extras: Extras) -> Json {
    let names = observation.events.iter().flatten().map(|&event| execution.event_name(event));
    if extras.observation { json!({"observation": names.collect::<Json>()}) } else { json!({}) }
}

pub fn answer(execution: &Execution, question: &Question, answer: &Answer, extras: Extras) -> Json {
    let method = answer.work.method;
    let mut json = match &answer.outcome {
        Outcome::Verdict(verdict, proof) => {
            merged(json!({"verdict": verdict, "method": method}), evidence(execution, proof, extras))
        }
        Outcome::Count(count) => json!({"cuts": count.to_string()}),
        Outcome::Range(ends) => {
            let end = |index: usize| {
                ends.as_ref()
                    .map(|ends| merged(json!({"value": ends[index].0}), snapshot(execution, &ends[index].1)))
            };
            json!({"min": end(0), "max": end(1), "method": method})
        }
        Outcome::Undecided(resource) => {
            let unanswered = match question {
                Question::Count(_) => json!({"cuts": null}),
                Question::Range(_) => json!({"min": null, "max": null}),
                _ => json!({}),
            };
            let ruled_out = verdict::ruled_out(question, answer);
            merged(
                json!({"verdict": null, "method": method, "exhausted": resource, "ruled_out": ruled_out}),
                unanswered,
            )
        }
        Outcome::Error(problem) => json!({"verdict": null, "error": problem.to_string()}),
    };
    if let (Question::Match(matching), Evidence::Matched(found)) = (question, answer.evidence()) {
        json = merged(json, intervals::match_json(execution, matching, found));
    }
    if let (Question::EveryPair(pairs), Evidence::ForbiddenPair(pair)) = (question, answer.evidence()) {
        json["pair"] = intervals::pair_json(execution, *pair, pairs.semantics.interpretation);
    }
    if let (Question::Protocol(protocol), Evidence::Steps(breaches, _)) = (question, answer.evidence()) {
        json["breaches"] = protocol::breaches_json(execution, protocol, breaches);
    }
    if let Some(fine) = &answer.fine_grain {
        json["relations"] = intervals::fine_grain_json(execution, fine);
    }
    if !answer.unset.is_empty() {
        let unset = |unset: &Unset| {
            let until = unset.until.map(|event| execution.event_name(event));
            json!({"process": execution.name(unset.process), "name": unset.label.as_str(), "until": until})
        };
        json["unset"] = answer.unset.iter().map(unset).collect();
    }
    if extras.explain {
        json["explain"] = merged(json!(answer.work), json!({"seconds": answer.elapsed.as_secs_f64()}));
    }
    json
}
