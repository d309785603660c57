use std::path::PathBuf;

use serde_json::json;

use crate::cli::console::Console;
use crate::cli::flags::{BudgetFlags, KeyFlags, Logs};
use crate::diagnose::protocol::{ContextKey, Protocol};
use crate::diagnose::why_not::Context;
use crate::execution::{Execution, Initial};
use crate::predicate::Binder;
use crate::problem::Problem;
use crate::query::{BoundProtocol, Status};
use crate::render::json;
use crate::render::text::protocol as show;
use crate::value::Value;
use crate::words::{listed, nearest};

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
        let conditions = protocol.conditions();
        keys.each_case(&self.logs, &settings, &conditions, console, bind, |console, case, bound, heading| {
            let matcher = case.matcher(&protocol, bound, &case.budget)?;
            let absence = match matcher.absence(step, &context) {
                Ok(absence) => absence,
                Err(halt) => {
                    let unanswered = json::merged(heading.json.clone(), json!({"explanations": null}));
                    return Ok(console.unfinished(halt, Some(unanswered))?);
                }
            };
            console.warn(misspelt_keys(&protocol, case.execution));
            console.warn(matcher.unseen_values(&context).into_iter().map(|key| {
                Problem::new(format!("no logged step has {}={}", protocol.keys[key].name, context.0[key]))
                    .help("if some should, check the spelling here and in the protocol")
            }));
            if console.json {
                let found = show::absence_json(case.execution, &protocol, &absence);
                console.line(json::merged(heading.json.clone(), found));
            } else {
                console.page(&show::absence(case.execution, &protocol, &absence, self.show));
            }
            Ok(Status::of(absence.occurrence.is_none()))
        })
    }
}

/// A key may rightly be absent with the steps that carry it, but not when the log has a variable nearly so named.
fn misspelt_keys(protocol: &Protocol, execution: &Execution) -> Vec<Problem> {
    let variables =
        || execution.variables.ids().filter(|id| !id.is_field()).map(|id| execution.variables.name(id));
    let warning = |key: &ContextKey| {
        let near = nearest(&key.source, variables())?;
        let message = format!("no process has the variable `{}`, so it ties no steps together", key.source);
        Some(key.defined.span.problem(message).help(format!("did you mean `{near}`?")))
    };
    let absent = protocol.keys.iter().filter(|key| execution.variables.find(&key.source).is_none());
    absent.filter(|key| !key.source.starts_with('/')).filter_map(warning).collect()
}
