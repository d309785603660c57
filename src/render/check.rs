//! The results of a spec: as text, JSON, JUnit XML and GitHub annotations.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value as Json, json};

use super::page::{FAINT, Page, STRONG, paint, plain, status_style, unstyled};
use super::{diagnostic, json, verdict};
use crate::input::{Run, Unreadable};
use crate::predicate::Key;
use crate::query::{Outcome, Question, Status};
use crate::spec::{Checked, Finding, Spec, Verdicts};
use crate::trace::Trace;
use crate::words::{counted, grouped};

/// GitHub shows only this many errors for a step.
const MOST_ANNOTATIONS: usize = 10;

pub struct Results<'a> {
    pub spec: &'a Spec,
    pub run: &'a Run,
    pub checks: &'a [Checked<'a>],
    pub extras: json::Extras,
}

/// A check that did not pass, for one execution and key.
pub struct Failure<'a> {
    pub checked: &'a Checked<'a>,
    pub question: &'a Question,
    pub trace: &'a Trace,
    pub finding: &'a Finding,
}

fn label(status: Status) -> &'static str {
    match status {
        Status::Holds => "pass",
        Status::Fails => "FAIL",
        Status::Undecided => "UNDECIDED",
        Status::Error => "ERROR",
    }
}

impl Failure<'_> {
    pub fn keys(&self) -> String {
        Key::describe(&self.checked.key_names, &self.finding.answer.keys)
    }

    /// What the check states, and the evidence against it.
    pub fn page(&self) -> Page {
        let mut page = Page::default();
        let keys = if self.finding.answer.keys.is_empty() {
            String::new()
        } else {
            format!(", for {}", self.keys())
        };
        page.line(plain(format!("{}: {}{keys}", self.checked.check.kind, self.question.wording())));
        match &self.finding.answer.outcome {
            Outcome::Error(problem) => page.paragraph(plain(problem)),
            _ => verdict::body(&mut page, self.trace, self.question, &self.finding.answer),
        }
        page
    }
}

impl<'a> Results<'a> {
    pub fn status(&self) -> Status {
        let unreadable = self.run.executions.iter().any(Result::is_err).then_some(Status::Error);
        Status::worst(self.checks.iter().map(Checked::status).chain(unreadable))
    }

    /// Of one check, in order of execution.
    pub fn failures(&self, checked: &'a Checked<'a>) -> Vec<Failure<'a>> {
        let (Ok(question), Ok(all)) = (&checked.check.question, &checked.verdicts) else { return Vec::new() };
        let findings = self
            .run
            .traces()
            .into_iter()
            .zip(all)
            .flat_map(|(trace, verdicts)| verdicts.findings.iter().map(move |finding| (trace, finding)));
        findings
            .filter(|(_, finding)| finding.status != Status::Holds)
            .map(|(trace, finding)| Failure { checked, question, trace, finding })
            .collect()
    }

    /// `more` adds to each failure's text; `shown` limits the failures shown for each check.
    pub fn text(&self, shown: usize, more: impl Fn(&mut Page, &Failure)) -> Page {
        let (mut page, runs) = (Page::default(), self.run.executions.len());
        for checked in self.checks {
            let all: &[Verdicts] = checked.verdicts.as_deref().unwrap_or_default();
            let (asked, failed) = all
                .iter()
                .fold((0, 0), |(asked, failed), verdicts| (asked + verdicts.asked, failed + verdicts.failed));
            let scope = match (checked.key_names.is_empty(), runs) {
                _ if all.is_empty() => String::new(),
                (true, 1) => String::new(),
                (true, _) => counted(all.len(), "run"),
                (false, 1) => counted(asked, "key"),
                (false, _) => format!("{} in {}", counted(asked, "key"), counted(all.len(), "run")),
            };
            let scope = if failed > 0 && !scope.is_empty() {
                format!("{} of {scope}", grouped(failed))
            } else {
                scope
            };
            let status = paint(status_style(checked.status()), label(checked.status()));
            page.line(format!(
                "{status}  {}  {}",
                paint(STRONG, &checked.check.name),
                if scope.is_empty() { scope } else { paint(FAINT, scope) }
            ));
            let failures = self.failures(checked);
            for failure in failures.iter().take(shown) {
                let mut details = Page::default();
                if runs > 1 {
                    details.line(format!("in {}", paint(STRONG, &failure.trace.label)));
                }
                details.append(&failure.page(), 0);
                more(&mut details, failure);
                page.append(&details, 6);
                page.gap();
            }
            if failed > failures.len().min(shown) {
                page.line(paint(
                    FAINT,
                    format!(
                        "      and {} more; --show lists them",
                        grouped(failed - failures.len().min(shown))
                    ),
                ));
            }
            if let Some((trace, verdicts)) =
                self.run.traces().into_iter().zip(all).next().filter(|_| self.extras.explain)
            {
                let mut details = Page::default();
                match verdicts.findings.first() {
                    Some(finding) => {
                        verdict::explanation(&mut details, trace, &finding.answer, verdicts.uses_index)
                    }
                    None => verdicts
                        .uses_index
                        .into_iter()
                        .for_each(|used| details.line(format!("Key index: {}", verdict::key_index(used)))),
                }
                page.append(&details, 6);
            }
        }
        page.paragraph(self.totals());
        page
    }

    fn totals(&self) -> String {
        let count = |status| self.checks.iter().filter(|checked| checked.status() == status).count();
        let mut parts =
            vec![format!("{} passed", count(Status::Holds)), format!("{} failed", count(Status::Fails))];
        let unreadable = self.run.executions.iter().filter(|execution| execution.is_err()).count();
        parts.extend(
            (count(Status::Undecided) > 0).then(|| format!("{} undecided", count(Status::Undecided))),
        );
        parts.extend((count(Status::Error) > 0).then(|| format!("{} in error", count(Status::Error))));
        parts.extend((unreadable > 0).then(|| format!("{} unreadable", counted(unreadable, "run"))));
        let events = self.run.traces().iter().map(|trace| trace.order.event_count()).sum();
        format!(
            "{}: {}",
            counted(self.checks.len(), "check") + " on " + &counted(events, "event"),
            paint(status_style(self.status()), parts.join(", "))
        )
    }

    /// Each execution in order, with its index among the readable ones.
    fn executions(&self) -> impl Iterator<Item = Result<(usize, &'a Trace), &'a Unreadable>> {
        let mut readable = 0..;
        self.run.executions.iter().map(move |execution| {
            execution.as_ref().map(|trace| (readable.next().unwrap_or_default(), trace))
        })
    }

    /// One object for each execution.
    pub fn json(&self) -> Vec<Json> {
        let of_execution = |execution| match execution {
            Err(Unreadable { label, problem }) => {
                json!({"execution": label, "verdict": null, "error": problem.to_string(), "checks": []})
            }
            Ok((index, trace)) => {
                let statuses = || self.checks.iter().map(|checked| checked.status_on(index));
                let verdict = if statuses().any(|status| status == Status::Fails) {
                    Some(false)
                } else {
                    Status::worst(statuses()).verdict()
                };
                let checks: Json =
                    self.checks.iter().map(|checked| self.check_json(checked, index, trace)).collect();
                json!({"execution": trace.label, "verdict": verdict, "checks": checks})
            }
        };
        self.executions().map(|execution| of_execution(execution.map_err(Unreadable::clone))).collect()
    }

    fn check_json(&self, checked: &Checked, index: usize, trace: &Trace) -> Json {
        let check = checked.check;
        let heading =
            json!({"name": check.name, "kind": check.kind, "verdict": checked.status_on(index).verdict()});
        let (question, verdicts) = match (&check.question, &checked.verdicts) {
            (Ok(question), Ok(verdicts)) => (question, &verdicts[index]),
            (Err(problem), _) | (_, Err(problem)) => {
                return json::merged(heading, json!({"error": problem.to_string()}));
            }
        };
        let finding = |finding: &Finding| {
            json::merged(
                json::answer(trace, question, &finding.answer, self.extras),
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

    /// A suite for each execution, and a case for each check.
    pub fn junit(&self) -> Result<String, quick_junit::SerializeError> {
        let unsuccessful = |kind, message: String, description: String| {
            let mut status = TestCaseStatus::non_success(kind);
            status.set_message(plain(message)).set_description(unstyled(&description));
            status
        };
        let error =
            |problem| unsuccessful(NonSuccessKind::Error, format!("{problem}"), diagnostic::text(problem));
        let mut report = Report::new(plain(self.spec.path.display()));
        for execution in self.executions() {
            let (index, trace) = match execution {
                Ok(readable) => readable,
                Err(Unreadable { label, problem }) => {
                    let mut suite = TestSuite::new(plain(label));
                    suite.add_test_case(TestCase::new("the log is readable", error(problem)));
                    report.add_test_suite(suite);
                    continue;
                }
            };
            let mut suite = TestSuite::new(plain(&trace.label));
            for checked in self.checks {
                let describe = |question, finding| {
                    Failure { checked, question, trace, finding }.page().as_str().to_owned()
                };
                let status = match (&checked.check.question, &checked.verdicts, checked.status_on(index)) {
                    (Err(problem), ..) | (_, Err(problem), _) => error(problem),
                    (.., Status::Holds) => TestCaseStatus::success(),
                    (Ok(question), Ok(verdicts), status) => {
                        let kind = if status == Status::Fails {
                            NonSuccessKind::Failure
                        } else {
                            NonSuccessKind::Error
                        };
                        let pages: Vec<_> = verdicts[index]
                            .findings
                            .iter()
                            .map(|finding| describe(question, finding))
                            .collect();
                        unsuccessful(
                            kind,
                            format!("{} {}: {}", label(status), checked.check.kind, question.wording()),
                            pages.join("\n"),
                        )
                    }
                };
                let mut case = TestCase::new(plain(&checked.check.name), status);
                case.set_classname(plain(&trace.label));
                checked.verdicts.iter().for_each(|verdicts| _ = case.set_time(verdicts[index].elapsed));
                suite.add_test_case(case);
            }
            report.add_test_suite(suite);
        }
        report.to_string()
    }

    /// Workflow commands that put each failure on its line of the log, or else of the spec.
    pub fn github(&self) -> Vec<String> {
        let spec = self.spec.path.to_string_lossy();
        let of_problem = |title: &str, problem: &crate::problem::Problem| match problem.excerpts().first() {
            Some(excerpt) => annotation(&excerpt.source, excerpt.line, title, &problem.to_string()),
            None => annotation(&spec, 1, title, &problem.to_string()),
        };
        let unreadable = self
            .executions()
            .filter_map(Result::err)
            .map(|unreadable| of_problem("unreadable log", &unreadable.problem));
        let mut lines: Vec<_> = unreadable.take(MOST_ANNOTATIONS).collect();
        for checked in self.checks {
            lines.extend(
                checked.verdicts.as_ref().err().map(|problem| of_problem(&checked.check.name, problem)),
            );
            lines.extend(self.failures(checked).iter().take(MOST_ANNOTATIONS).map(|failure| {
                let last = failure
                    .finding
                    .answer
                    .evidence()
                    .events()
                    .into_iter()
                    .max_by_key(|&event| failure.trace.order.depth(event));
                let (name, text) = (&checked.check.name, unstyled(failure.page().as_str()));
                match last.and_then(|event| failure.trace.location(event)) {
                    Some(location) => annotation(location.file, location.line as usize, name, &text),
                    None => annotation(&spec, checked.check.line, name, &text),
                }
            }));
        }
        lines
    }
}

fn annotation(file: &str, line: usize, title: &str, message: &str) -> String {
    let data = |text: &str| text.trim_end().replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(&plain(text)).replace(':', "%3A").replace(',', "%2C");
    format!("::error file={},line={line},title={}::{}", property(file), property(title), data(message))
}
