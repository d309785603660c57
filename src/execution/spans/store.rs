//! All the spans that were read, by trace, with their parents found.

use std::ops::Range;
use std::sync::Arc;

use arcstr::ArcStr;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use super::instances::Instances;
use super::waits::Waits;
use super::{SharedFacts, SpanDetail, SpanRecord};
use crate::base::value::Value;
use crate::execution::{
    LogProblem, Names, SpanBatch, SpanId, SpanKind, SpanResource, TraceId, Variables, Warnings,
};

/// How OpenTelemetry's bridge from OpenTracing marks a span that only follows from another.
pub const REFERENCE_TYPE: &str = "opentracing.ref_type";
pub const FOLLOWS_FROM: &str = "follows_from";

/// A span, by its position in the store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SpanIndex(pub u32);

/// The spans of one trace, by their indices.
#[derive(Clone, Debug)]
pub struct Trace(pub Range<u32>);

#[derive(Clone, Copy, Debug, Default)]
pub struct Parent {
    pub span: SpanIndex,
    /// No other span could be meant.
    pub is_certain: bool,
}

/// All the spans that were read, by trace.
#[derive(Debug)]
// Every trace counts a reference to it. This keeps that count off the cache lines that all the cores read.
#[repr(align(128))]
pub struct SpanStore {
    pub(super) batch: SpanBatch,
    pub facts: Arc<SharedFacts>,
    pub instances: Arc<Instances>,
    /// In order of id.
    pub traces: Vec<Trace>,
    /// By span.
    parents: Vec<Option<Parent>>,
    /// By name: `start NAME` and `end NAME`.
    texts: Vec<[ArcStr; 2]>,
    pub waits: Waits,
}

impl std::ops::Index<SpanIndex> for SpanStore {
    type Output = SpanRecord;

    fn index(&self, span: SpanIndex) -> &SpanRecord {
        &self.batch.records[span.0 as usize]
    }
}

impl Trace {
    pub fn spans(&self) -> impl Iterator<Item = SpanIndex> + Clone + use<> {
        self.0.clone().map(SpanIndex)
    }

    pub fn first(&self) -> SpanIndex {
        SpanIndex(self.0.start)
    }
}

impl SpanStore {
    /// `batch` has the numbers of resources that `facts` has.
    pub fn new(mut batch: SpanBatch, facts: Arc<SharedFacts>, warnings: &mut Warnings) -> Self {
        let instances = facts.instances.clone();
        batch.unify_numbers(&facts.mixed_keys);
        batch.join_repeats(&instances, warnings);
        let mut traces: Vec<Trace> = Vec::new();
        for records in batch.records.chunk_by_mut(|a, b| a.trace == b.trace) {
            let (start, is_short) = (
                traces.last().map_or(0, |last| last.0.end),
                records.iter().any(|record| record.has_short_trace),
            );
            records.iter_mut().for_each(|record| record.has_short_trace = is_short);
            traces.push(Trace(start..start + records.len() as u32));
        }
        let texts = batch
            .names
            .list()
            .iter()
            .map(|name| ["start", "end"].map(|verb| format!("{verb} {name}").into()))
            .collect();
        let mut store =
            Self { batch, facts, instances, traces, parents: Vec::new(), texts, waits: Waits::default() };
        store.parents = store
            .traces
            .par_iter()
            .flat_map_iter(|trace| trace.spans().map(|span| store.find_parent(trace, span)))
            .collect();
        store.waits = Waits::new(&store);
        store
    }

    /// Every trace together.
    pub fn all(&self) -> Trace {
        Trace(0..self.batch.records.len() as u32)
    }

    pub fn name(&self, number: u32) -> &ArcStr {
        &self.batch.names.list()[number as usize]
    }

    /// The texts of its start and its end.
    pub fn texts(&self, record: &SpanRecord) -> &[ArcStr; 2] {
        &self.texts[record.name as usize]
    }

    pub fn details(&self, span: SpanIndex) -> &[SpanDetail] {
        self.details_of(&self[span])
    }

    pub fn details_of(&self, record: &SpanRecord) -> &[SpanDetail] {
        record.details_in(&self.batch.details)
    }

    pub fn keys(&self) -> &Names {
        &self.batch.keys
    }

    /// The attributes of the spans' own events.
    pub fn variables(&self) -> &Variables {
        &self.batch.variables
    }

    pub fn resources(&self) -> &[SpanResource] {
        &self.facts.resources
    }

    pub fn parent(&self, span: SpanIndex) -> Option<Parent> {
        self.parents[span.0 as usize]
    }

    pub fn instance_number(&self, span: SpanIndex) -> u32 {
        self.instances.number_of(&self[span])
    }

    /// What a consumer does with its message, as OpenTelemetry's conventions for messaging name it.
    pub fn consumer_operation(&self, span: SpanIndex) -> Option<ArcStr> {
        let keys = ["messaging.operation.type", "messaging.operation"];
        (self[span].kind == SpanKind::Consumer)
            .then(|| self.first_attribute(span, &keys))?
            .map(Value::spelling)
    }

    /// A poll may begin before its message is sent.
    pub fn is_poll(&self, span: SpanIndex) -> bool {
        self.consumer_operation(span).is_some_and(|operation| operation == "receive")
    }

    /// Whether its parent does not wait for it.
    pub fn is_detached(&self, span: SpanIndex) -> bool {
        self.first_attribute(span, &[REFERENCE_TYPE]).is_some_and(|kind| kind.spelling() == FOLLOWS_FROM)
    }

    /// The span's own value for the first of these keys that it has.
    pub fn first_attribute(&self, span: SpanIndex, keys: &[&str]) -> Option<&Value> {
        let name = |key: u32| self.keys().list()[key as usize].as_str();
        keys.iter()
            .find_map(|&wanted| self.attributes(span).rfind(|&(key, _)| name(key) == wanted))
            .map(|(_, value)| value)
    }

    pub fn cite(&self, fault: LogProblem, span: SpanIndex, label: &str) -> LogProblem {
        self.batch.cite(fault, &self[span], label)
    }

    pub fn find_trace(&self, id: TraceId) -> Option<&Trace> {
        self.traces
            .binary_search_by_key(&id, |trace| self[trace.first()].trace)
            .ok()
            .map(|at| &self.traces[at])
    }

    fn with_id(&self, trace: &Trace, id: SpanId) -> impl Iterator<Item = SpanIndex> + Clone {
        let records = &self.batch.records[trace.0.start as usize..trace.0.end as usize];
        let [start, end] = [
            records.partition_point(|record| record.id < id),
            records.partition_point(|record| record.id <= id),
        ];
        Trace(trace.0.start + start as u32..trace.0.start + end as u32).spans()
    }

    /// The spans that this one links to, where they were recorded.
    pub fn links(&self, span: SpanIndex) -> impl Iterator<Item = Option<SpanIndex>> {
        self.details(span).iter().filter_map(|detail| {
            let &SpanDetail::Link { trace, span: id } = detail else { return None };
            let found = self.find_trace(trace).and_then(|trace| {
                self.with_id(trace, id).min_by_key(|&other| (self[other].is_shared, self[other].start))
            });
            Some(found)
        })
    }

    /// Of several spans with the id, the earliest is taken: within a process, order that starts from it holds whichever
    /// was meant.
    fn find_parent(&self, trace: &Trace, span: SpanIndex) -> Option<Parent> {
        let record = &self[span];
        let is_server_half = |other: &SpanRecord| {
            other.is_shared || matches!(other.kind, SpanKind::Server | SpanKind::Consumer)
        };
        let earliest = |candidates: &mut dyn Iterator<Item = SpanIndex>| {
            let first = candidates.next()?;
            Some(candidates.fold(Parent { span: first, is_certain: true }, |best, other| Parent {
                span: std::cmp::min_by_key(best.span, other, |&span| self[span].start),
                is_certain: false,
            }))
        };
        let is_client_half = |other: &SpanRecord| {
            !is_server_half(other) && (record.is_shared || other.kind == SpanKind::Client)
        };
        if is_server_half(record)
            && let Some(client) =
                earliest(&mut self.with_id(trace, record.id).filter(|&other| is_client_half(&self[other])))
        {
            return Some(client);
        }
        let nearness = |other: SpanIndex| {
            (self.instance_number(other) == self.instance_number(span), is_server_half(&self[other]))
        };
        let candidates = self.with_id(trace, record.parent?);
        let nearest = candidates.clone().map(nearness).max()?;
        earliest(&mut candidates.filter(|&other| nearness(other) == nearest))
    }
}
