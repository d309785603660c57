//! A spec's results as JSON lines.

use serde_json::{Value as Json, json};

use crate::execution::Execution;
use crate::input::Unreadable;
use crate::query::Status;
use crate::render::ci::results::Results;
use crate::render::json;
use crate::spec::{Checked, Finding};

impl Results<'_> {
    /// One object for each execution.
    pub fn json(&self) -> Vec<Json> {
        let of_execution = |execution| match execution {
            Err(Unreadable { label, problem }) => {
                json!({"execution": label, "verdict": null, "error": problem.to_string(), "checks": []})
            }
            Ok((index, execution)) => {
                let statuses = || self.checks.iter().map(|checked| checked.status_on(index));
                let verdict = if statuses().any(|status| status == Status::Fails) {
                    Some(false)
                } else {
                    Status::worst(statuses()).verdict()
                };
                let checks: Json =
                    self.checks.iter().map(|checked| self.check_json(checked, index, execution)).collect();
                json!({"execution": execution.label, "verdict": verdict, "checks": checks})
            }
        };
        self.executions().map(|execution| of_execution(execution.map_err(Unreadable::clone))).collect()
    }

    fn check_json(&self, checked: &Checked, index: usize, execution: &Execution) -> Json {
        let check = checked.check;
        let heading =
            json!({"name": check.name, "kind": check.kind, "verdict": checked.status_on(index).verdict()});
        let (question, verdicts) = match (&check.question, &checked.verdicts) {
            (Ok(question), Ok(verdicts)) => (question, &verdicts[index]),
            (Err(problem), _) | (_, Err(problem)) => {
                return json::merged(heading, json!({"error": problem.to_string()}));
            }
        };
        let mut heading = heading;
        if !verdicts.doubts.is_empty() {
            heading["doubts"] = verdicts.doubts.iter().map(ToString::to_string).collect();
        }
        let finding = |finding: &Finding| {
            json::merged(
                json::answer(execution, question, &finding.answer, self.extras),
                json!({"verdict": finding.status.verdict()}),
            )
        };
        if check.keys.is_empty() {
            return verdicts.findings.iter().map(finding).fold(heading, json::merged);
        }
        let keyed = |found: &Finding| {
            json::merged(
                json!({"for": json::named_keys(&checked.key_names, &found.answer.keys)}),
                finding(found),
            )
        };
        let failures: Json = verdicts.findings.iter().map(keyed).collect();
        json::merged(
            heading,
            json!({"keys": verdicts.asked, "failed": verdicts.failed, "failures": failures}),
        )
    }
}
