//! The happens-before graph, as DOT, JSON and SVG.

use std::fmt::Write;

use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;
use serde_json::{Value as Json, json};

use super::focus::Focus;
use super::json;
use super::svg::{self, Point, Svg};
use crate::trace::{EventId, Graph, Link, ProcessId, Trace};
use crate::words::{clip, inert};

const STEP: f64 = 74.0;
const LANE_HEIGHT: f64 = 84.0;
const LABEL_CHARACTERS: usize = 20;

pub fn dot_string(text: &str) -> String {
    format!("\"{}\"", inert(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}

fn lanes(graph: &Graph) -> Vec<ProcessId> {
    let mut lanes: Vec<_> = graph.node_weights().map(|event| event.process).collect();
    lanes.dedup();
    lanes
}

pub fn dot(trace: &Trace, graph: &Graph) -> String {
    let mut dot = String::from("digraph {\n  rankdir=LR;\n  node [shape=box, style=rounded];\n");
    for node in graph.node_indices() {
        let (event, text) = (graph[node], &trace.entry(graph[node]).text);
        let label = dot_string(format!("{} {}", trace.event_name(event), clip(text, 60)).trim_end());
        _ = writeln!(dot, "  {} [label={label}, group=p{}];", node.index(), event.process.0);
    }
    for edge in graph.edge_references() {
        let style = if *edge.weight() == Link::Local { "weight=10" } else { "style=dashed" };
        _ = writeln!(dot, "  {} -> {} [{style}];", edge.source().index(), edge.target().index());
    }
    dot + "}\n"
}

pub fn json(trace: &Trace, graph: &Graph) -> Json {
    let node = |&event: &EventId| {
        json::merged(
            json::event(trace, event),
            json!({"process": trace.name(event.process), "counter": trace.entry(event).counter}),
        )
    };
    let name = |node: NodeIndex| trace.event_name(graph[node]);
    let edges = graph
        .edge_references()
        .map(|edge| json!({"from": name(edge.source()), "to": name(edge.target()), "kind": edge.weight()}));
    json!({"execution": trace.label, "nodes": graph.node_weights().map(node).collect::<Json>(), "edges": edges.collect::<Json>()})
}

/// A time-space diagram. Each event stands one step after the last of its causes.
pub fn svg(trace: &Trace, graph: &Graph, focus: &Focus) -> String {
    let mut nodes: Vec<_> = graph.node_indices().collect();
    nodes.sort_by_cached_key(|&node| trace.order.depth(graph[node]));
    let mut steps = vec![0_u32; nodes.len()];
    for &node in &nodes {
        steps[node.index()] = graph
            .neighbors_directed(node, petgraph::Incoming)
            .map(|cause| steps[cause.index()] + 1)
            .max()
            .unwrap_or(0);
    }
    let lanes = lanes(graph);
    let margin =
        lanes.iter().map(|&lane| svg::text_width(&clip(trace.name(lane), 32))).fold(0.0, f64::max) + 28.0;
    let height_of =
        |process: ProcessId| LANE_HEIGHT * (0.7 + lanes.partition_point(|&lane| lane < process) as f64);
    let place = |node: NodeIndex| Point {
        x: margin + STEP * (0.8 + f64::from(steps[node.index()])),
        y: height_of(graph[node].process),
    };
    let width = margin + STEP * (2.0 + f64::from(steps.iter().copied().max().unwrap_or(0)));
    let mut svg = Svg::new(width, LANE_HEIGHT * (0.3 + lanes.len() as f64));
    for &lane in &lanes {
        let y = height_of(lane);
        svg.text("name", Point { x: margin - 12.0, y: y + 4.0 }, &clip(trace.name(lane), 32));
        svg.line("lane", &[Point { x: margin, y }, Point { x: width - 12.0, y }]);
    }
    for edge in graph.edge_references().filter(|edge| *edge.weight() == Link::Message) {
        svg.arrow("message", place(edge.source()), place(edge.target()), 7.0);
    }
    if let Some(cut) = &focus.cut {
        let crossing = |&lane: &ProcessId| {
            let included =
                graph.node_indices().rfind(|&node| graph[node].process == lane && cut.includes(graph[node]));
            let (x, y) =
                (included.map_or(margin + STEP * 0.3, |node| place(node).x + STEP / 2.0), height_of(lane));
            [Point { x, y: y - LANE_HEIGHT * 0.36 }, Point { x, y: y + LANE_HEIGHT * 0.36 }]
        };
        let points: Vec<_> = lanes.iter().flat_map(crossing).collect();
        svg.line("cut", &points);
        points
            .first()
            .into_iter()
            .for_each(|top| svg.text("cut-label", Point { y: top.y - 8.0, ..*top }, "cut"));
    }
    for node in graph.node_indices() {
        let (event, at) = (graph[node], place(node));
        let text = trace.entry(event).text.trim();
        svg.dot(
            if focus.events.contains(&event) { "marked" } else { "event" },
            at,
            5.0,
            &format!("{} {text}", trace.event_name(event)),
        );
        // Neighbours put their labels on opposite sides, so that each has two steps of room.
        let offset = if event.rank % 2 == 1 { -13.0 } else { 22.0 };
        svg.text(
            "label",
            Point { y: at.y + offset, ..at },
            &clip(&format!("{} {text}", trace.entry(event).counter), LABEL_CHARACTERS),
        );
    }
    svg.finish()
}
