//! Asks a question of every execution and key, and prints the answers.

mod printer;
mod replay;

use clap::Args;
use serde_json::json;

use self::printer::Printer;
pub use self::replay::Replay;
use super::console::Console;
use super::flags::{BudgetFlags, KeyFlags, Logs, PictureFlags};
use super::outputs::Content;
use crate::detect::Method;
use crate::input::{Corpus, Unreadable};
use crate::interval::TimeModel;
use crate::query::{Answers, Outcome, Question, Settings, Status};

/// The arguments of every command that asks a [`Question`].
#[derive(Debug, Args)]
pub struct Asking {
    #[command(flatten)]
    pub logs: Logs,
    #[command(flatten)]
    pub keys: KeyFlags,
    #[command(flatten)]
    pub budget: BudgetFlags,
    #[command(flatten)]
    pub output: OutputFlags,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Also print the plan, the size after reduction, and the work done
    #[arg(long)]
    pub explain: bool,
    /// Among many runs or keys, give the evidence for this many of those that differ
    #[arg(long, value_name = "N", default_value_t = 5)]
    pub show: usize,
}

/// What only some of those commands offer.
#[derive(Debug, Default)]
pub struct Wishes {
    pub method: Option<Method>,
    pub observation: bool,
    pub relations: Option<TimeModel>,
    pub pictures: PictureFlags,
    /// The run is only the part of a log that has arrived.
    pub is_early: bool,
}

pub fn report_unreadable(console: &mut Console, unreadable: &Unreadable) -> Status {
    if console.json {
        console.line(
            json!({"execution": unreadable.label, "verdict": null, "error": unreadable.problem.to_string()}),
        );
    }
    Status::Error
}

impl Asking {
    pub fn ask(&self, question: &Question, wishes: &Wishes, console: &mut Console) -> anyhow::Result<Status> {
        self.logs.spare(&[wishes.pictures.html.as_deref()], Content::View)?;
        self.answer(self.logs.load(console)?, question, wishes, console)
    }

    pub fn answer(
        &self,
        corpus: &'static Corpus,
        question: &Question,
        wishes: &Wishes,
        console: &mut Console,
    ) -> anyhow::Result<Status> {
        let settings = Settings {
            relations: wishes.relations,
            observation: wishes.observation,
            ..self.budget.settings(console, wishes.method)
        };
        let inquiry = self.keys.inquire(corpus, &settings, &question.predicates(), console)?;
        // Freeing many answers takes a while, and the process is about to end.
        let answers =
            std::mem::ManuallyDrop::new(console.busy("Searching", || question.ask(&inquiry, &settings)));
        let errors =
            answers.iter().flat_map(|answers| &answers.list).filter_map(|answer| match &answer.outcome {
                Outcome::Error(problem) => Some(problem),
                _ => None,
            });
        errors.take(1).for_each(|problem| console.error(problem));
        let printer = Printer {
            asking: self,
            question,
            corpus,
            inquiry: &inquiry,
            answers: &answers,
            settings: &settings,
            wishes,
        };
        match console.json {
            true => printer.json(console),
            false => console.page(&printer.text(console.width())),
        }
        let mut report = wishes.pictures.report();
        report.iter_mut().for_each(|report| printer.add_views(report));
        wishes.pictures.save(report, console)?;
        let unreadable = corpus.executions.iter().any(Result::is_err).then_some(Status::Error);
        Ok(Status::worst(answers.iter().map(Answers::status).chain(unreadable)))
    }
}
