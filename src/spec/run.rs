//! Runs every check of a spec on every execution, whatever becomes of the others.

use std::time::Duration;

use super::Check;
use crate::input::Run;
use crate::predicate::Pick;
use crate::problem::Problem;
use crate::query::{Answer, Answers, Evidence, Inquiry, Question, Settings, Status};

/// One check's results.
pub struct Checked<'a> {
    pub check: &'a Check,
    pub key_names: Vec<String>,
    pub warnings: Vec<Problem>,
    /// For each readable execution; or why the check could not be asked at all.
    pub verdicts: Result<Vec<Verdicts>, Problem>,
}

/// One check on one execution.
#[derive(Default)]
pub struct Verdicts {
    pub status: Status,
    /// Combinations of keys asked about, and how many did not pass.
    pub asked: usize,
    pub failed: usize,
    /// The first few that did not pass, worst first; with no keys, the one answer even if it passed.
    pub findings: Vec<Finding>,
    pub elapsed: Duration,
    pub uses_index: Option<bool>,
}

pub struct Finding {
    pub status: Status,
    pub answer: Answer,
}

impl Checked<'_> {
    /// On the readable execution with this index.
    pub fn status_on(&self, index: usize) -> Status {
        self.verdicts.as_ref().map_or(Status::Error, |verdicts| verdicts[index].status)
    }

    pub fn status(&self) -> Status {
        self.verdicts
            .as_ref()
            .map_or(Status::Error, |verdicts| Status::worst(verdicts.iter().map(|verdicts| verdicts.status)))
    }
}

/// `shown` is how many failing keys get their evidence, in each execution.
pub fn check_all<'a>(
    checks: &'a [Check],
    run: &Run,
    picks: &[Pick],
    settings: &Settings,
    shown: usize,
) -> Vec<Checked<'a>> {
    let check_one = |check: &'a Check| {
        let mut warnings = Vec::new();
        let verdicts = check.question.as_ref().map_err(Problem::clone).and_then(|question| {
            let inquiry = Inquiry::new(run, &check.keys, picks)?;
            for predicate in question.predicates() {
                let remarks = inquiry.lint(predicate)?;
                warnings.extend(remarks.warnings);
                if let Some(unmatched) =
                    remarks.unmatched.into_iter().next().filter(|_| !check.allow_unmatched)
                {
                    return Err(unmatched
                        .help("if it may rightly never match, add allow_unmatched = true to the check"));
                }
            }
            warnings.extend(inquiry.keyless());
            let all = question.ask(&inquiry, settings);
            let passes_unseen =
                check.is_negated || matches!(question, Question::EveryPair(_) | Question::Protocol(_));
            if passes_unseen
                && !check.allow_unmatched
                && all.iter().flat_map(|answers| &answers.list).all(saw_nothing)
            {
                return Err(Problem::new(format!(
                    "the check `{}` found nothing in the logs to compare",
                    check.name
                ))
                .help("if that can rightly happen, add allow_unmatched = true to the check"));
            }
            Ok(all.iter().map(|answers| judge(check, question, answers, settings, shown)).collect())
        });
        Checked {
            check,
            key_names: check.keys.iter().map(|key| key.name.clone()).collect(),
            warnings,
            verdicts,
        }
    };
    checks.iter().map(check_one).collect()
}

/// Whether a question about intervals or steps had none to go on.
fn saw_nothing(answer: &Answer) -> bool {
    match answer.evidence() {
        Evidence::AllowedPairs(count) => *count == 0,
        Evidence::Steps(_, logged) => *logged == 0,
        Evidence::Unmatched(sizes) => sizes.contains(&0),
        _ => false,
    }
}

fn judge(
    check: &Check,
    question: &Question,
    answers: &Answers,
    settings: &Settings,
    shown: usize,
) -> Verdicts {
    let status = |index: usize| match answers.list[index].status() {
        status if check.is_negated => status.negated(),
        status => status,
    };
    let mut failing: Vec<_> =
        (0..answers.list.len()).filter(|&index| status(index) != Status::Holds).collect();
    failing.sort_by_key(|&index| std::cmp::Reverse(status(index)));
    let chosen = if check.keys.is_empty() { &[0] } else { &failing[..failing.len().min(shown)] };
    let finding = |&index: &usize| Finding {
        status: status(index),
        answer: match status(index) {
            Status::Holds => answers.list[index].clone(),
            _ => question.with_evidence(answers, index, settings),
        },
    };
    Verdicts {
        status: Status::worst(failing.iter().copied().map(status)),
        asked: answers.list.len(),
        failed: failing.len(),
        findings: chosen.iter().map(finding).collect(),
        elapsed: answers.list.iter().map(|answer| answer.elapsed).sum(),
        uses_index: answers.uses_index,
    }
}
