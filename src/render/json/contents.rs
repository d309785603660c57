//! `summary` and `graph`.

use indexmap::IndexMap;
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;
use serde::Serialize;

use super::common::{EventJson, PlaceJson};
use crate::execution::{Execution, FailedAssertion};
use crate::order::{EdgeKind, EventId, Rank, Subgraph};
use crate::query::{Frequency, Summary, Variable};
use crate::value::Value;

#[derive(Serialize)]
struct VariableJson<'a> {
    processes: Vec<&'a str>,
    writes: usize,
    samples: &'a [&'a Value],
}

#[derive(Serialize)]
pub struct SummaryJson<'a> {
    events: usize,
    processes: IndexMap<&'a str, Rank>,
    messages: usize,
    variables: IndexMap<&'a str, VariableJson<'a>>,
    texts: &'a [Frequency],
    skipped_lines: usize,
    failed_assertions: Vec<PlaceJson<'a>>,
}

impl<'a> SummaryJson<'a> {
    pub fn new(execution: &'a Execution, summary: &'a Summary) -> Self {
        let order = &execution.order;
        let variable = |variable: &'a Variable| {
            let processes = variable.processes.iter().map(|&process| execution.name(process)).collect();
            (variable.name, VariableJson { processes, writes: variable.writes, samples: &variable.samples })
        };
        let assertion =
            |failed: &'a FailedAssertion| PlaceJson::new(&failed.text, execution.locate(failed.origin));
        Self {
            events: order.event_count(),
            processes: order
                .processes()
                .map(|process| (execution.name(process), order.last_rank(process)))
                .collect(),
            messages: execution.delivery_count(),
            variables: summary.variables.iter().map(variable).collect(),
            texts: &summary.texts,
            skipped_lines: execution.skipped_lines,
            failed_assertions: execution.failed_assertions.iter().map(assertion).collect(),
        }
    }
}

#[derive(Serialize)]
struct NodeJson<'a> {
    #[serde(flatten)]
    event: EventJson<'a>,
    process: &'a str,
    counter: u64,
}

#[derive(Serialize)]
struct EdgeJson {
    from: String,
    to: String,
    kind: EdgeKind,
}

#[derive(Serialize)]
pub struct GraphJson<'a> {
    execution: &'a str,
    nodes: Vec<NodeJson<'a>>,
    edges: Vec<EdgeJson>,
}

impl<'a> GraphJson<'a> {
    pub fn new(execution: &'a Execution, graph: &Subgraph) -> Self {
        let node = |&event: &EventId| NodeJson {
            event: EventJson::new(execution, event),
            process: execution.name(event.process),
            counter: execution.entry(event).counter,
        };
        let name = |node: NodeIndex| execution.event_name(graph[node]);
        let edges = graph.edge_references().map(|edge| EdgeJson {
            from: name(edge.source()),
            to: name(edge.target()),
            kind: edge.weight().kind,
        });
        Self {
            execution: &execution.label,
            nodes: graph.node_weights().map(node).collect(),
            edges: edges.collect(),
        }
    }
}
