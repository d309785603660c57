//! What is in a log: all that someone needs to write a first predicate.

use std::collections::BTreeMap;

use arcstr::ArcStr;
use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::spans::{SpanCounts, SpanSummary};
use crate::base::problem::Problem;
use crate::base::value::{Types, Value};
use crate::base::words::without_numbers;
use crate::execution::{Execution, Process};

use rayon::prelude::*;

const SAMPLES: usize = 4;
const FREQUENT_TEXTS: usize = 12;

/// What has been counted so far, in one execution or in the groups of one.
#[derive(Default)]
pub struct Counts {
    /// With their events.
    pub processes: IndexMap<ArcStr, usize>,
    messages: usize,
    pub variables: BTreeMap<ArcStr, Variable>,
    shapes: HashMap<String, usize>,
    pub spans: Option<SpanCounts>,
}

pub struct Summary {
    /// With their events.
    pub processes: IndexMap<ArcStr, usize>,
    /// `None` if they could not all be counted.
    pub messages: Option<usize>,
    pub variables: BTreeMap<ArcStr, Variable>,
    /// The most frequent first.
    pub texts: Vec<Frequency>,
    pub distinct_texts: usize,
    pub spans: Option<SpanSummary>,
}

#[derive(Clone, Default)]
pub struct Variable {
    pub types: Types,
    pub processes: IndexSet<ArcStr>,
    pub writes: usize,
    pub samples: Samples,
}

/// The first few different values.
#[derive(Clone, Default)]
pub struct Samples {
    pub values: Vec<Value>,
    pub has_more: bool,
}

#[derive(serde::Serialize)]
pub struct Frequency {
    /// With each number written as `#`, so that texts that differ only in them count together.
    pub text: String,
    pub count: usize,
}

fn merge_shapes(mut all: HashMap<String, usize>, more: HashMap<String, usize>) -> HashMap<String, usize> {
    more.into_iter().for_each(|(shape, count)| *all.entry(shape).or_default() += count);
    all
}

impl Counts {
    pub fn add(&mut self, execution: &Execution) {
        self.messages += execution.delivery_count();
        let shapes = || {
            execution
                .processes
                .par_iter()
                .with_max_len(1)
                .map(text_shapes)
                .reduce(HashMap::default, merge_shapes)
        };
        let others = || {
            self.add_variables(execution);
            execution.spans.iter().for_each(|spans| self.spans.get_or_insert_default().add(spans));
        };
        let (shapes, ()) = rayon::join(shapes, others);
        self.shapes = merge_shapes(std::mem::take(&mut self.shapes), shapes);
    }

    fn add_variables(&mut self, execution: &Execution) {
        let ids: Vec<_> = execution.variables.ids().collect();
        let mut own = vec![(Variable::default(), None); ids.len()];
        for process in execution.order.processes() {
            let log = &execution.processes[process];
            *self.processes.entry(log.name.clone()).or_default() +=
                execution.order.last_rank(process) as usize;
            for write in log.all_writes() {
                let (variable, last) = &mut own[write.variable.index()];
                (variable.writes, variable.types) =
                    (variable.writes + 1, variable.types | write.value.types());
                variable.processes.extend((last.replace(process) != Some(process)).then(|| log.name.clone()));
                variable.samples.add(&write.value);
            }
        }
        for (id, (more, _)) in ids.into_iter().zip(own).filter(|(_, (own, _))| own.writes > 0) {
            let known = self.variables.entry(execution.variables.name(id).into()).or_default();
            (known.writes, known.types) = (known.writes + more.writes, known.types | more.types);
            known.processes.extend(more.processes);
            known.samples.merge(&more.samples);
        }
    }

    pub fn finish(self) -> Result<Summary, Problem> {
        let Self { processes, messages, variables, shapes, spans } = self;
        let mut texts: Vec<_> = shapes.into_iter().map(|(text, count)| Frequency { text, count }).collect();
        texts.sort_unstable_by(|a, b| b.count.cmp(&a.count).then_with(|| a.text.cmp(&b.text)));
        let distinct_texts = texts.len();
        texts.truncate(FREQUENT_TEXTS);
        let spans = spans.map(SpanCounts::finish).transpose()?;
        Ok(Summary { processes, messages: Some(messages), variables, texts, distinct_texts, spans })
    }
}

impl Summary {
    pub fn events(&self) -> usize {
        self.processes.values().sum()
    }
}

impl Samples {
    pub fn add(&mut self, value: &Value) {
        if !self.has_more && !self.values.contains(value) {
            self.has_more = self.values.len() == SAMPLES;
            self.values.extend((!self.has_more).then(|| value.clone()));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.values.iter().for_each(|value| self.add(value));
        self.has_more |= other.has_more;
    }
}

fn text_shapes(process: &Process) -> HashMap<String, usize> {
    let (mut shapes, mut shape) = (HashMap::<String, usize>::default(), String::new());
    for entry in &process.entries[1..] {
        let text = without_numbers(&entry.text, &mut shape);
        match shapes.get_mut(text) {
            Some(count) => *count += 1,
            None => _ = shapes.insert(text.to_owned(), 1),
        }
    }
    shapes
}
