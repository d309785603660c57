use std::path::PathBuf;

use serde_json::{Value as Json, json};

use crate::budget::{Allowance, Halt};
use crate::cli::console::Console;
use crate::cli::flags::{BudgetFlags, KeyFlags, Logs};
use crate::diagnose::protocol::Protocol;
use crate::diagnose::why_not::Context;
use crate::predicate::Binder;
use crate::problem::Problem;
use crate::query::{BoundProtocol, Status};
use crate::render::page::{FAINT, Page, STRONG, paint};
use crate::render::{json, protocol as show};
use crate::trace::{Initial, Value};
use crate::words::{counted, grouped, listed};

/// Why did an expected event not occur? Matches a protocol against the log
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  cutline why-not 'music plays' --protocol party.toml --context room=kitchen run.jsonl

The format of a protocol is in cutline-causes(7). The exit status is 1 if the step did occur.")]
pub struct WhyNot {
    /// The name of a step of the protocol
    step: String,
    /// A TOML file of steps, and what each needs
    #[arg(long, value_name = "FILE")]
    protocol: PathBuf,
    /// The instance that was expected, by a context key of the protocol
    #[arg(long, value_name = "KEY=VALUE")]
    context: Vec<Initial>,
    /// List at most this many explanations as text
    #[arg(long, value_name = "N", default_value_t = 5)]
    show: usize,
    #[command(flatten)]
    logs: Logs,
    #[command(flatten)]
    budget: BudgetFlags,
}

impl WhyNot {
    fn context(&self, protocol: &Protocol) -> Result<Context, Problem> {
        let mut context = Context(vec![Value::Unset; protocol.keys.len()]);
        for Initial { name, value } in &self.context {
            let keys = protocol.keys.iter().map(|key| &key.name);
            let unknown = || {
                Problem::new(format!("the protocol has no context key `{name}`"))
                    .help(format!("it has: {}", listed(keys.clone())))
            };
            context.0[keys.clone().position(|key| key == name).ok_or_else(unknown)?] = value.normal();
        }
        Ok(context)
    }

    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let protocol = Protocol::read(&self.protocol)?;
        let (step, context, settings) =
            (protocol.find(&self.step)?, self.context(&protocol)?, self.budget.settings(console, None));
        let bind = |binder: &mut Binder, _: &_| BoundProtocol::new(&protocol, binder);
        // The regex of a missing step is expected to match nothing, and the keys that only it carries to be absent.
        let keys = KeyFlags::allowing_unmatched();
        keys.each_case(&self.logs, &protocol.conditions(), console, bind, |console, case, bound, heading| {
            let (trace, allowance) = (case.trace, Allowance::start(settings.limits, &settings.progress));
            let budget = allowance.budget();
            let matcher = case.matcher(&protocol, bound, &budget)?;
            let find = || Ok::<_, Halt>((matcher.explain(step, &context)?, matcher.occurrence(step, &context)?, matcher.breaches()?));
            let (explanations, occurrence, breaches) = match find() {
                Ok(found) => found,
                Err(halt) => return console.unfinished(halt, Some(json::merged(heading.json.clone(), json!({"explanations": null})))),
            };
            let unseen = matcher.unseen_values(&context).into_iter().map(|key| {
                Problem::new(format!("no logged step has {}={}", protocol.keys[key].name, context.0[key])).help("if some should, check the spelling here and in the protocol")
            });
            console.warn(unseen);
            let occurrence = occurrence.filter(|_| explanations.is_empty());
            if console.json {
                let all: Json = explanations.iter().map(|explanation| show::explanation_json(trace, &protocol, explanation)).collect();
                let occurred = occurrence.map(|event| json::event(trace, event));
                let found = json!({"occurred": occurred, "explanations": all, "breaches": show::breaches_json(trace, &protocol, &breaches)});
                console.line(json::merged(heading.json.clone(), found));
                return Ok(Status::of(occurrence.is_none()));
            }
            let (mut page, subject) = (Page::default(), format!("{}{}", paint(STRONG, format!("`{}`", self.step)), show::context(&protocol, &context)));
            match occurrence {
                Some(event) => page.line(format!("{subject} did occur: {}", trace.cells(event).join("  "))),
                None => page.line(format!("{subject} did not occur. {}, fewest missing events first:", counted(explanations.len(), "explanation"))),
            }
            explanations.iter().take(self.show).zip(1..).for_each(|(explanation, number)| show::explanation(&mut page, trace, &protocol, number, explanation));
            if explanations.len() > self.show {
                page.paragraph(paint(FAINT, format!("And {} more; --show lists them.", grouped(explanations.len() - self.show))));
            }
            show::breaches(&mut page, trace, &protocol, &breaches);
            console.page(&page);
            Ok(Status::of(occurrence.is_none()))
        })
    }
}
