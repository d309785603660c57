use serde_json::{Value as Json, json};

use crate::cli::console::Console;
use crate::cli::flags::{KeyFlags, Logs};
use crate::cli::judges::{Person, Script};
use crate::diagnose::why::{Diagnosis, Judgement, Suspects, Testimony, half_walk};
use crate::execution::Execution;
use crate::order::{EventId, Follow};
use crate::predicate::{Binder, Grammar, Predicate};
use crate::problem::Problem;
use crate::query::{Case, Locals, Settings, Status};
use crate::render::json;
use crate::render::text::page::{FAINT, Page, STRONG, paint, plain};
use crate::words::{counted, listed, shell_words};

/// Why did this wrong event occur? Bisects its causal past down to the root cause
#[derive(Debug, clap::Args)]
#[command(after_help = r#"Examples:
  cutline why player:7 run.jsonl
  cutline why 'player:/play/' --where '_.guest == "bill"' run.jsonl
  cutline why a:90 --test './is-right "$CUTLINE_EVENT"' run.jsonl
  cutline why a:90 --wrong '_.balance < 0' run.jsonl"#)]
pub struct Why {
    /// The wrong event: a:7, or a:/regex/ for the first that matches, or a:/regex/last
    event: String,
    /// Ask this shell command, with the event in CUTLINE_EVENT: exit 0 for right, 1 for wrong, 125 to skip
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    /// Ask nothing: an event is wrong if this local predicate holds after it
    #[arg(long, value_name = "LOCAL", conflicts_with_all = ["test", "is_right", "is_wrong", "skip"], allow_hyphen_values = true)]
    wrong: Option<String>,
    /// Suspect only the events after which this local predicate holds
    #[arg(long = "where", value_name = "LOCAL", allow_hyphen_values = true)]
    filter: Option<String>,
    /// An event already known to be right
    #[arg(long, value_name = "EVENT")]
    is_right: Vec<String>,
    /// An event already known to be wrong
    #[arg(long, value_name = "EVENT")]
    is_wrong: Vec<String>,
    /// An event not to ask about
    #[arg(long, value_name = "EVENT")]
    skip: Vec<String>,
    #[command(flatten)]
    logs: Logs,
    #[command(flatten)]
    keys: KeyFlags,
}

impl Why {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let asks_person = self.test.is_none() && self.wrong.is_none();
        anyhow::ensure!(
            !asks_person || self.logs.paths.iter().all(|path| path != "-"),
            "the answers come from standard input, so the log cannot; use --test or --wrong"
        );
        let locals: Vec<_> = self
            .filter
            .iter()
            .chain(&self.wrong)
            .map(|text| self.keys.parse(text, Grammar::Local))
            .collect::<Result<_, _>>()?;
        let bind = |binder: &mut Binder, _: &_| {
            locals.iter().map(|local| binder.locals(local)).collect::<Result<Vec<_>, _>>()
        };
        self.keys.each_case(
            &self.logs,
            &Settings::unlimited(),
            &locals.iter().collect::<Vec<&Predicate>>(),
            console,
            bind,
            |console, case, bound, heading| {
                let (execution, symptom) = (case.execution, case.execution.find_event(&self.event)?);
                let diagnosis = self.diagnose(case, symptom, &suspects(case, bound)?, console)?;
                match console.json {
                    true => console
                        .line(json::merged(heading.json.clone(), as_json(execution, symptom, &diagnosis))),
                    false => console.page(&as_text(execution, symptom, &diagnosis)),
                }
                Ok(if diagnosis.cause.is_some() && diagnosis.doubts.is_empty() {
                    Status::Holds
                } else {
                    Status::Undecided
                })
            },
        )
    }

    fn diagnose(
        &self,
        case: &Case,
        symptom: EventId,
        suspects: &Suspects,
        console: &mut Console,
    ) -> Result<Diagnosis, Problem> {
        let execution = case.execution;
        let given = [
            (&self.is_right, Judgement::Right),
            (&self.is_wrong, Judgement::Wrong),
            (&self.skip, Judgement::Skip),
        ];
        let given = given.iter().flat_map(|&(names, judgement)| {
            names
                .iter()
                .map(move |name| execution.find_event(name).map(|event| Testimony { event, judgement }))
        });
        let mut diagnosis =
            Diagnosis { testimonies: given.collect::<Result<_, _>>()?, ..Diagnosis::default() };
        let mut has_suspects = false;
        // What is merely earlier by the clock is suspected only if no message leads back to a wrong event.
        for follow in
            [Follow::Causes, Follow::All].into_iter().take(1 + usize::from(execution.order.has_timeline()))
        {
            let clocks = execution.order.all_clocks(follow, &case.budget)?;
            let Some(earliest) = suspects.earliest(&clocks.order, symptom) else { continue };
            has_suspects = true;
            diagnosis = match &self.test {
                _ if self.wrong.is_some() => Diagnosis { cause: Some(earliest), ..diagnosis },
                Some(command) => half_walk(
                    &clocks.order,
                    symptom,
                    suspects,
                    diagnosis,
                    &mut Script { execution, command },
                )?,
                None => half_walk(
                    &clocks.order,
                    symptom,
                    suspects,
                    diagnosis,
                    &mut Person { execution, console },
                )?,
            };
            if diagnosis.cause.is_none_or(|cause| cause.process != symptom.process) {
                break;
            }
        }
        let name = execution.event_name(symptom);
        has_suspects.then_some(diagnosis).ok_or_else(|| {
            Problem::new(format!("neither {name} nor any event in its past satisfies --where and --wrong"))
        })
    }
}

/// The events that satisfy all of `conditions`.
fn suspects(case: &Case, conditions: &[Locals]) -> Result<Suspects, Problem> {
    let lists: Vec<_> =
        conditions.iter().map(|locals| case.events_where(locals)).collect::<Result<_, _>>()?;
    Ok(Suspects(lists.split_first().map(|(first, others)| {
        let mut ranks = vec![Vec::new(); case.execution.order.width()];
        let in_all = first.iter().filter(|event| others.iter().all(|list| list.binary_search(event).is_ok()));
        in_all.for_each(|event| ranks[event.process].push(event.rank));
        ranks
    })))
}

fn as_json(execution: &Execution, symptom: EventId, diagnosis: &Diagnosis) -> Json {
    let answers = diagnosis
        .testimonies
        .iter()
        .map(|said| json!({"event": execution.event_name(said.event), "answer": said.judgement}));
    json!({
        "cause": diagnosis.cause.map(|cause| execution.event_name(cause)),
        "questions": diagnosis.questions,
        "event": diagnosis.cause.map(|cause| json::event(execution, cause)),
        "chain": diagnosis.cause.map(|cause| json::messages(execution, &execution.order.chain(cause, symptom))),
        "answers": answers.collect::<Json>(),
        "doubts": diagnosis.doubts.iter().map(|&event| execution.event_name(event)).collect::<Json>(),
        "longest_pick_seconds": diagnosis.longest_pick.as_secs_f64(),
    })
}

fn as_text(execution: &Execution, symptom: EventId, diagnosis: &Diagnosis) -> Page {
    let mut page = Page::default();
    let Some(cause) = diagnosis.cause else {
        let flag = |said: &Testimony| {
            [
                ["--is-right", "--is-wrong", "--skip"][said.judgement as usize].to_owned(),
                execution.event_name(said.event),
            ]
        };
        page.line(match diagnosis.testimonies.is_empty() {
            true => "Stopped before any answer. Without a terminal, use --test or --wrong.".to_owned(),
            false => format!(
                "Stopped. To resume, give these answers again: {}",
                plain(shell_words(diagnosis.testimonies.iter().flat_map(flag)))
            ),
        });
        return page;
    };
    let questions = if diagnosis.questions > 0 {
        paint(FAINT, format!("({})", counted(diagnosis.questions, "question")))
    } else {
        String::new()
    };
    page.line(format!("{} {}  {questions}", paint(STRONG, "Root cause:"), execution.cells(cause).join("  ")));
    if !diagnosis.doubts.is_empty() {
        page.line(format!(
            "Or one of these, which were skipped: {}",
            listed(diagnosis.doubts.iter().map(|&event| execution.styled_name(event)))
        ));
    }
    if cause != symptom {
        page.paragraph("It reaches the symptom like this:");
        page.table(execution.chain_rows(cause, symptom));
    }
    page
}
