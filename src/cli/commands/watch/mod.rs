mod watcher;

use self::watcher::Watcher;
use crate::budget::Allowance;
use crate::cli::answering::Asking;
use crate::cli::console::Console;
use crate::input::{self, Options, Source};
use crate::predicate::{Binder, Grammar, Predicate, Sense};
use crate::problem::Problem;
use crate::query::{Question, Status};
use crate::watch::{Conjunctions, Scope, WatchMode};

/// Give a verdict on a growing log, as soon as it is certain
#[derive(Debug, clap::Args)]
#[command(mut_arg("paths", |logs| logs.required(false).default_value("-")))]
#[command(after_help = "Examples:
  ./run-cluster | cutline watch possibly 'a.cs && b.cs'
  cutline watch definitely --follow --all --processes a,b,c 'all(p: p.up)' logs/

Each process's records must arrive in counter order. See cutline-watch(7).")]
pub struct Watch {
    modality: WatchMode,
    /// A condition on the global state; see cutline-predicates(7)
    #[arg(allow_hyphen_values = true)]
    predicate: String,
    /// At the end of a file, wait for more
    #[arg(long, short)]
    follow: bool,
    /// The processes that quantifiers range over. Without it they wait for the end of the input
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    processes: Vec<String>,
    /// Report each occurrence of a conjunction, and not only the first
    #[arg(long)]
    all: bool,
    /// Keep the open-ended meaning of Definitely when the input ends
    #[arg(long)]
    open_ended: bool,
    /// If Definitely is false, print an observation that avoids it. The whole log is then kept
    #[arg(long, conflicts_with = "all")]
    observation: bool,
    #[command(flatten)]
    asking: Asking,
}

impl Watch {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let (predicate, options) =
            (self.asking.keys.parse(&self.predicate, Grammar::Predicate)?, self.asking.logs.options());
        anyhow::ensure!(
            !options.each && options.execution.is_none() && options.only_run.is_none(),
            "`watch` follows one execution, so --each, --execution and --only-run do not apply"
        );
        let sources = self
            .asking
            .logs
            .paths
            .iter()
            .map(|path| Source::expand(path))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        let scope = Scope::new(&predicate, &self.processes, &options.initials);
        let is_eager = self.is_eager(&scope, &options);
        let allowance = Allowance::unlimited();
        let budget = allowance.budget();
        let mut binder = Binder::new(&scope.names, Some(&scope.assumed), &budget);
        let expr = binder.condition(&predicate.root, Sense::True).map_err(Problem::from)?;
        let machines = binder.into_machines();
        let conjunctions = Conjunctions::new(&expr, &machines, self.modality, &options.initials)
            .filter(|_| is_eager && !self.observation);
        if self.all && conjunctions.is_none() || self.follow && !is_eager {
            let needs = if self.all {
                "--all needs a conjunction of local conditions"
            } else {
                "--follow never reaches the end of the input"
            };
            return Err(Problem::new(needs)
                .help("quantifiers need --processes; ended(), --for and --skew wait for the end")
                .into());
        }
        let mut watcher = Watcher::new(self, &options, &sources, &predicate, scope, conjunctions);
        watcher.run(&input::feed(&sources, &options, self.follow), console)
    }

    /// Whether a verdict may come before the end.
    fn is_eager(&self, scope: &Scope, options: &Options) -> bool {
        scope.can_answer_early && options.rules.skew.is_none() && self.asking.keys.is_empty()
    }

    fn question(&self, predicate: &Predicate, open_ended: bool) -> Question {
        match self.modality {
            WatchMode::Possibly => Question::Possibly(predicate.clone(), Sense::True),
            WatchMode::Definitely => Question::Definitely { predicate: predicate.clone(), open_ended },
        }
    }
}
