//! A spec's results, for people.

use super::page::{FAINT, Page, STRONG, paint, status_style};
use super::results::{Failure, Results, label};
use super::verdict;
use crate::query::Status;
use crate::spec::{Checked, Verdicts};
use crate::words::{counted, grouped};

impl Results<'_> {
    /// `more` adds to each failure's text; `shown` limits the failures shown for each check.
    pub fn text(&self, shown: usize, more: impl Fn(&mut Page, &Failure)) -> Page {
        let (mut page, runs) = (Page::default(), self.corpus.executions.len());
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
            let mut words = vec![status, paint(STRONG, &checked.check.name)];
            words.extend((!scope.is_empty()).then(|| paint(FAINT, scope)));
            words.extend(match all.iter().filter(|verdicts| !verdicts.doubts.is_empty()).count() {
                0 => None,
                _ if runs == 1 => Some(paint(status_style(Status::Undecided), "doubtful")),
                doubted => Some(paint(
                    status_style(Status::Undecided),
                    format!("doubtful in {}", counted(doubted, "run")),
                )),
            });
            page.line(words.join("  "));
            let failures = self.failures(checked);
            for failure in failures.iter().take(shown) {
                let mut details = Page::default();
                if runs > 1 {
                    details.line(format!("in {}", paint(STRONG, &failure.execution.label)));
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
            if let Some((execution, verdicts)) =
                self.corpus.readable().into_iter().zip(all).next().filter(|_| self.extras.explain)
            {
                let mut details = Page::default();
                match verdicts.findings.first() {
                    Some(finding) => {
                        verdict::explanation(&mut details, execution, &finding.answer, verdicts.uses_index)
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
        let is_doubtful =
            |checked: &&Checked| checked.status() == Status::Holds && !checked.doubts().is_empty();
        if let doubtful @ 1.. = self.checks.iter().filter(is_doubtful).count() {
            parts[0] += &format!(" ({doubtful} doubtful)");
        }
        let unreadable = self.corpus.executions.iter().filter(|execution| execution.is_err()).count();
        parts.extend(
            (count(Status::Undecided) > 0).then(|| format!("{} undecided", count(Status::Undecided))),
        );
        parts.extend((count(Status::Error) > 0).then(|| format!("{} in error", count(Status::Error))));
        parts.extend((unreadable > 0).then(|| format!("{} unreadable", counted(unreadable, "run"))));
        let events = self.corpus.readable().iter().map(|execution| execution.order.event_count()).sum();
        format!(
            "{}: {}",
            counted(self.checks.len(), "check") + " on " + &counted(events, "event"),
            paint(status_style(self.status()), parts.join(", "))
        )
    }
}
