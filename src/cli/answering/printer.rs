//! Prints one answer in full, or the totals of many and the few that differ.

use rayon::prelude::*;

use super::replay::Replay;
use super::{Asking, Wishes, report_unreadable};
use crate::cli::console::Console;
use crate::input::Corpus;
use crate::query::{Answer, Answers, Inquiry, Outcome, Question, Settings, Status};
use crate::render::html::{self, Report};
use crate::render::json::{self, Extras};
use crate::render::picture::focus::Focus;
use crate::render::text::page::{FAINT, Page, STRONG, paint, plain};
use crate::render::text::{diagram, verdict};
use crate::words::{counted, grouped};

/// With no more answers than this, each is printed in full.
const FEW_ANSWERS: usize = 3;

/// Where an answer is among all the answers.
#[derive(Clone, Copy)]
struct AnswerId {
    position: usize,
    key: usize,
}

pub struct Printer<'a> {
    pub asking: &'a Asking,
    pub question: &'a Question,
    pub corpus: &'static Corpus,
    pub inquiry: &'a Inquiry<'a>,
    pub answers: &'a [Answers<'a>],
    pub settings: &'a Settings,
    pub wishes: &'a Wishes,
}

impl Printer<'_> {
    pub fn json(&self, console: &mut Console) {
        let extras = Extras { observation: self.wishes.observation, explain: self.asking.output.explain };
        let mut readable = self.answers.iter();
        for read in &self.corpus.executions {
            let Some(answers) = read
                .as_ref()
                .map_err(|unreadable| report_unreadable(console, unreadable))
                .ok()
                .and_then(|_| readable.next())
            else {
                continue;
            };
            let line = |answer: &Answer| {
                let heading = json::heading(&answers.execution.label, &self.inquiry.key_names, &answer.keys);
                let mut line =
                    json::merged(heading, json::answer(answers.execution, self.question, answer, extras));
                if let Some(used) = answers.uses_index.filter(|_| extras.explain) {
                    line["explain"]["key_index"] = used.into();
                }
                if self.wishes.is_early {
                    line["early"] = true.into();
                }
                line.to_string()
            };
            for batch in answers.list.chunks(4096) {
                batch
                    .par_iter()
                    .map(line)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|line| console.line(line));
            }
        }
    }

    fn at(&self, place: AnswerId) -> &Answer {
        &self.answers[place.position].list[place.key]
    }

    fn places(&self) -> impl Iterator<Item = AnswerId> {
        self.answers.iter().enumerate().flat_map(|(position, answers)| {
            (0..answers.list.len()).map(move |key| AnswerId { position, key })
        })
    }

    fn name(&self, place: AnswerId) -> String {
        let label =
            (self.corpus.executions.len() > 1).then(|| self.answers[place.position].execution.label.clone());
        let keys = Some(self.inquiry.describe(&self.at(place).keys)).filter(|keys| !keys.is_empty());
        label.into_iter().chain(keys).collect::<Vec<_>>().join(", ")
    }

    /// The answers that are printed with their evidence.
    fn shown(&self) -> Vec<AnswerId> {
        let all: Vec<_> = self.places().collect();
        if all.len() <= FEW_ANSWERS {
            return all;
        }
        let count = |status| all.iter().filter(|&&place| self.at(place).status() == status).count();
        let usual = [Status::Fails, Status::Holds].into_iter().max_by_key(|&status| count(status));
        all.iter().copied().filter(|&place| Some(self.at(place).status()) != usual).collect()
    }

    pub fn text(&self, width: usize) -> Page {
        let (mut page, total) = (Page::default(), self.places().count());
        let (shown, most) =
            (self.shown(), if total <= FEW_ANSWERS { total } else { self.asking.output.show });
        let has_verdicts = !matches!(self.question, Question::Count(_) | Question::Range(_));
        if total > 1 || !self.inquiry.key_names.is_empty() {
            page.line(verdict::headline(self.question, &self.totals(has_verdicts)));
        }
        if !has_verdicts && total > FEW_ANSWERS {
            page.table(
                self.places().map(|place| vec![plain(self.name(place)), verdict::brief(self.at(place))]),
            );
            return page;
        }
        for &place in shown.iter().take(most) {
            let answers = &self.answers[place.position];
            let answer = self.question.with_evidence(answers, place.key, self.settings);
            match self.name(place) {
                _ if total == 1 && matches!(answer.outcome, Outcome::Error(_)) => {}
                name if name.is_empty() => {
                    page.line(verdict::headline(self.question, &verdict::brief(&answer)));
                    self.details(&mut page, answers, &answer, width);
                }
                name => {
                    let mut details = Page::default();
                    self.details(&mut details, answers, &answer, width.saturating_sub(2));
                    if total > 1 && has_verdicts {
                        let replay = Replay {
                            logs: &self.asking.logs.paths,
                            execution: answers.execution,
                            stands_alone: self
                                .inquiry
                                .stands_alone(answers.position, &self.question.predicates()),
                            check: None,
                            key_names: &self.inquiry.key_names,
                            keys: &answer.keys,
                        };
                        replay.line().into_iter().for_each(|line| details.line(line));
                    }
                    page.paragraph(format!("{}: {}", paint(STRONG, name), verdict::brief(&answer)));
                    page.append(&details, 2);
                }
            }
        }
        if shown.len() > most {
            page.paragraph(paint(
                FAINT,
                format!(
                    "{} more differ; --show lists them, and --json has every answer.",
                    grouped(shown.len() - most)
                ),
            ));
        }
        if let Some(place) = self
            .places()
            .max_by_key(|&place| self.at(place).elapsed)
            .filter(|_| shown.is_empty() && self.asking.output.explain)
        {
            let answers = &self.answers[place.position];
            page.paragraph(format!("The slowest was {}.", plain(self.name(place))));
            verdict::explanation(&mut page, answers.execution, self.at(place), answers.uses_index);
        }
        page
    }

    pub fn add_views(&self, report: &mut Report<'static>) {
        let places =
            Some(self.shown()).filter(|shown| !shown.is_empty()).unwrap_or_else(|| self.places().collect());
        for place in places.into_iter().take(html::MOST_VIEWS) {
            let (answers, executions) = (&self.answers[place.position], self.corpus.readable());
            let answer = self.question.with_evidence(answers, place.key, self.settings);
            let title = format!(
                "{} {}",
                verdict::headline(self.question, &verdict::brief(&answer)),
                plain(self.name(place))
            );
            report.add_answer(executions[place.position], &title, answer.status(), self.question, &answer);
        }
    }

    fn totals(&self, has_verdicts: bool) -> String {
        let (total, runs) = (self.places().count(), self.answers.len());
        // Where the budget ran out before the keys were known, one answer stands for them all.
        let scope = match (self.places().all(|place| self.at(place).keys.is_empty()), runs) {
            (true, _) => counted(runs, "execution"),
            (false, 1) => counted(total, "key"),
            (false, _) => format!("{} in {}", counted(total, "key"), counted(runs, "execution")),
        };
        let tally = |status| {
            let count = self.places().filter(|&place| self.at(place).status() == status).count();
            (count > 0).then(|| format!("{} for {}", verdict::styled_word(status), grouped(count)))
        };
        let tallies: Vec<_> = [Status::Holds, Status::Fails, Status::Undecided, Status::Error]
            .into_iter()
            .filter_map(tally)
            .collect();
        if has_verdicts {
            format!("{} of {scope}", tallies.join(", "))
        } else {
            format!("for each of {scope}")
        }
    }

    fn details(&self, page: &mut Page, answers: &Answers, answer: &Answer, width: usize) {
        let execution = answers.execution;
        verdict::body(page, execution, self.question, answer);
        diagram::around(page, execution, &Focus::on(execution, answer), self.wishes.pictures.diagram, width);
        if let Some(events) = answer.evidence().observed().filter(|_| self.wishes.observation) {
            page.paragraph("The whole observation:");
            page.table(events.iter().map(|&event| execution.cells(event)));
        }
        if self.wishes.is_early {
            page.paragraph(format!(
                "This is certain after {}, whatever follows them.",
                counted(execution.order.event_count(), "event")
            ));
        }
        match self.asking.output.explain {
            true => verdict::explanation(page, execution, answer, answers.uses_index),
            false => verdict::method(page, answer),
        }
    }
}
