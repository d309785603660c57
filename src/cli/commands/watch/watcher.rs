//! Takes records as they arrive, and prints a verdict once it is certain.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::json;

use super::Watch;
use crate::cli::answering::Wishes;
use crate::cli::console::Console;
use crate::execution::{Batch, Builder, LogProblem, WarningKind, Warnings};
use crate::input::{self, Arrived, Corpus, Options, Source};
use crate::predicate::Predicate;
use crate::problem::Problem;
use crate::query::{Answer, Inquiry, Outcome, Status};
use crate::render::json;
use crate::render::text::page::Page;
use crate::render::text::{verdict, watch as show};
use crate::watch::{Conjunctions, Gate, Scope};
use crate::words::listed;

/// A pause in the input this long is a moment to ask again about what has arrived.
const LULL: Duration = Duration::from_millis(20);

/// Why the records stopped being taken.
enum Stop {
    Log(LogProblem),
    Other(Problem),
}

impl From<LogProblem> for Stop {
    fn from(fault: LogProblem) -> Self {
        Self::Log(fault)
    }
}

pub struct Watcher<'a> {
    flags: &'a Watch,
    options: &'a Options,
    sources: &'a [Source],
    predicate: &'a Predicate,
    scope: Scope<'a>,
    gate: Gate,
    /// Absent unless the predicate is made of conjunctions.
    conjunctions: Option<Conjunctions<'a>>,
    /// Every record as it came. Dropped once the conjunctions are known to be enough.
    whole: Option<Builder>,
    /// The records that the gate has let through, for predicates that are asked again and again.
    closed: Builder,
    /// Whether a verdict may come before the end.
    is_eager: bool,
    clockless: Warnings,
    warned: Vec<WarningKind>,
    reported: usize,
}

impl<'a> Watcher<'a> {
    pub fn new(
        flags: &'a Watch,
        options: &'a Options,
        sources: &'a [Source],
        predicate: &'a Predicate,
        scope: Scope<'a>,
        conjunctions: Option<Conjunctions<'a>>,
    ) -> Self {
        let mut gate = Gate::new(&scope.names, options.rules.repair);
        options.initials.iter().for_each(|initial| _ = gate.variables.id(&initial.name));
        Self {
            is_eager: flags.is_eager(&scope, options),
            flags,
            options,
            sources,
            predicate,
            scope,
            gate,
            conjunctions,
            whole: Some(Builder::default()),
            closed: Builder::default(),
            clockless: Warnings::default(),
            warned: Vec::new(),
            reported: 0,
        }
    }

    fn label(&self) -> String {
        listed(self.flags.asking.logs.paths.iter().map(|path| path.display()))
    }

    pub fn run(
        &mut self,
        feed: &Receiver<Result<Arrived, Problem>>,
        console: &mut Console,
    ) -> anyhow::Result<Status> {
        let (mut asked_of, mut next_ask) = (0, Instant::now());
        loop {
            let is_lull = match feed.recv_timeout(LULL) {
                Ok(delivery) => self.take(delivery?, console).map(|()| false)?,
                Err(RecvTimeoutError::Timeout) => true,
                Err(RecvTimeoutError::Disconnected) => return self.finish(console),
            };
            if self.report(console)? || console.flow().is_break() {
                return Ok(Status::Holds);
            }
            // Asking again costs as much as all that has arrived, so it gets at most a third of the time.
            let arrived = self.closed.record_count();
            if arrived > asked_of
                && (is_lull || arrived > 2 * asked_of || next_ask.elapsed() > LULL * 25)
                && Instant::now() >= next_ask
            {
                let started = Instant::now();
                if let Some(status) = self.ask_early(console)? {
                    return Ok(status);
                }
                (asked_of, next_ask) = (arrived, Instant::now() + 2 * started.elapsed());
            }
        }
    }

    fn take(&mut self, Arrived { batch, warnings }: Arrived, console: &mut Console) -> Result<(), Problem> {
        self.gate.warnings.merge(warnings);
        if self.is_eager {
            batch.records.iter().filter(|record| record.ticks.is_none()).for_each(|record| {
                self.clockless
                    .add(WarningKind::NoClock, || LogProblem::no_clock(record.origin, &record.text));
            });
            self.gate.admit(&batch).map_err(|fault| input::explain(fault, self.sources))?;
            self.release()?;
        }
        if self.conjunctions.is_some() && self.gate.has_events() {
            self.whole = None;
            self.gate.warnings.merge(std::mem::take(&mut self.clockless));
        }
        self.whole
            .as_mut()
            .map_or(Ok(()), |whole| whole.absorb(batch))
            .map_err(|fault| input::explain(fault, self.sources))?;
        self.warn(console)
    }

    fn release(&mut self) -> Result<(), Problem> {
        let mut batch = Batch::default();
        let released = self.gate.release(|gate, arrival| {
            self.scope.observe(gate, arrival);
            match &mut self.conjunctions {
                Some(conjunctions) => {
                    conjunctions.take(gate, arrival).map_err(|halt| Stop::Other(halt.into()))
                }
                None => {
                    gate.restate(arrival, &mut batch);
                    Ok(())
                }
            }
        });
        released.and_then(|()| Ok(self.closed.absorb(batch)?)).map_err(|stop| match stop {
            Stop::Log(fault) => input::explain(fault, self.sources),
            Stop::Other(problem) => problem,
        })
    }

    /// Each kind of warning is given once, when it is first seen.
    fn warn(&mut self, console: &mut Console) -> Result<(), Problem> {
        let mut fresh = std::mem::take(&mut self.gate.warnings);
        fresh.0.retain(|warning| !self.warned.contains(&warning.kind));
        self.warned.extend(fresh.0.iter().map(|warning| warning.kind));
        self.options
            .tolerate(input::explain_warnings(fresh, self.sources))
            .map(|warnings| console.warn(warnings))
    }

    /// Prints what the queues have found, once the predicate is known to be sound. Returns whether to stop.
    fn report(&mut self, console: &mut Console) -> anyhow::Result<bool> {
        let (label, flags) = (self.label(), self.flags);
        let Some(Conjunctions { found, .. }) = &mut self.conjunctions else { return Ok(false) };
        found.truncate(if flags.all { usize::MAX } else { 1 });
        if found.is_empty() || !self.gate.has_events() || self.reported == 0 && self.scope.confirm().is_err()
        {
            return Ok(false);
        }
        for occurrence in found.drain(..) {
            let mut page = Page::default();
            self.reported += 1;
            if console.json {
                console.line(json::merged(
                    json!({"execution": label}),
                    show::json(&self.gate, flags.modality, &occurrence),
                ));
            } else {
                page.line(verdict::headline(
                    &flags.question(self.predicate, false),
                    &verdict::styled_word(Status::Holds),
                ));
                show::text(&mut page, &self.gate, self.sources, flags.modality, &occurrence);
                console.page(&page);
            }
        }
        console.flush().map(|()| !flags.all)
    }

    fn as_run(&self, builder: Builder) -> Corpus {
        input::finish(&self.label(), builder, self.sources, self.options).into_run(&self.options.initials)
    }

    fn ask_early(&self, console: &mut Console) -> anyhow::Result<Option<Status>> {
        if self.scope.confirm().is_err() {
            return Ok(None);
        }
        let (corpus, question, asking) =
            (self.as_run(self.closed.clone()), self.flags.question(self.predicate, true), &self.flags.asking);
        let mut settings = asking.budget.settings(console, None);
        // A hard question must not keep the input waiting; at the end it gets the whole budget.
        settings.limits.time = settings.limits.time.min(Duration::from_secs(2));
        let is_true = |answer: &Answer| matches!(answer.outcome, Outcome::Verdict(true, _));
        if !Inquiry::new(&corpus, &[], &[], settings.accounts(&corpus)).is_ok_and(|inquiry| {
            question.ask(&inquiry, &settings).iter().any(|answers| answers.list.iter().any(is_true))
        }) {
            return Ok(None);
        }
        asking
            .answer(
                Box::leak(Box::new(corpus)),
                &question,
                &Wishes { is_early: true, ..Wishes::default() },
                console,
            )
            .map(Some)
    }

    fn finish(&mut self, console: &mut Console) -> anyhow::Result<Status> {
        let (flags, question) = (self.flags, self.flags.question(self.predicate, self.flags.open_ended));
        if let Some(whole) = self.whole.take() {
            let corpus = Box::leak(Box::new(self.as_run(whole)));
            console.warn(corpus.warnings.drain(..));
            corpus.executions[0].as_ref().map_err(|unreadable| unreadable.problem.clone())?;
            anyhow::ensure!(!flags.all, "--all needs records with clocks");
            return flags.asking.answer(
                corpus,
                &question,
                &Wishes { observation: flags.observation, ..Wishes::default() },
                console,
            );
        }
        self.gate.end();
        self.release()?;
        self.warn(console)?;
        let remarks = self.scope.confirm()?;
        console.warn(remarks.warnings.into_iter().chain(remarks.unmatched));
        self.conjunctions.iter_mut().filter(|_| !flags.open_ended).for_each(Conjunctions::complete);
        self.report(console)?;
        match self.reported {
            0 if console.json => {
                console.line(json!({"execution": self.label(), "verdict": false, "method": "conjunction"}))
            }
            0 => console.text_line(&verdict::headline(&question, &verdict::styled_word(Status::Fails))),
            _ => {}
        }
        Ok(Status::of(self.reported > 0))
    }
}
