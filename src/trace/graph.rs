//! The happens-before graph, built on demand, and causal chains through it.

use petgraph::algo::astar;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{EventId, Message, Order, ProcessId, Rank};

/// Up to this many events between two others, the chain with the fewest messages is sought.
const SHORTEST_CHAIN_EVENTS: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Link {
    /// From an event to the next one of its process.
    Local,
    Message,
}

pub type Graph = DiGraph<EventId, Link>;

/// The events of a process with ranks in `after + 1..=through`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub after: Rank,
    pub through: Rank,
}

impl Stretch {
    pub const EMPTY: Self = Self { after: 0, through: 0 };

    pub fn len(self) -> usize {
        self.through.saturating_sub(self.after) as usize
    }

    pub fn ranks(self) -> std::ops::Range<Rank> {
        self.after + 1..self.through + 1
    }
}

impl Order {
    /// The graph on one stretch of each process. Two of its events are joined by a path exactly when they are
    /// ordered, even if only through events that are left out.
    pub fn graph(&self, stretches: &[Stretch]) -> Graph {
        let mut graph = Graph::new();
        let mut first_node = Vec::new();
        for process in self.processes() {
            first_node.push(graph.node_count());
            stretches[process].ranks().for_each(|rank| _ = graph.add_node(process.at(rank)));
        }
        let node = |event: EventId| {
            NodeIndex::new(
                first_node[event.process] + (event.rank - stretches[event.process].after - 1) as usize,
            )
        };
        for target in graph.node_indices() {
            let event = graph[target];
            let latest_shown = |process: ProcessId| {
                let rank = self.known(event, process) - Rank::from(process == event.process);
                let rank = rank.min(stretches[process].through);
                (rank > stretches[process].after).then_some(process.at(rank))
            };
            let previous = latest_shown(event.process);
            let mut senders: Vec<_> = self.processes().filter_map(latest_shown).collect();
            senders.retain(|&cause| previous.is_none_or(|previous| !self.reaches(cause, previous)));
            for &sender in &senders {
                if !senders.iter().any(|&other| other != sender && self.reaches(sender, other)) {
                    graph.add_edge(node(sender), target, Link::Message);
                }
            }
            if let Some(previous) = previous {
                graph.add_edge(node(previous), target, Link::Local);
            }
        }
        graph
    }

    /// Every event.
    pub fn whole(&self) -> Vec<Stretch> {
        self.top().iter().map(|&through| Stretch { after: 0, through }).collect()
    }

    /// The `count` events of `stretches` that stand around `centre` in causal order. If the stretches lie between
    /// two cuts, so does the result.
    pub fn nearest(&self, stretches: &[Stretch], centre: EventId, count: usize) -> Vec<Stretch> {
        let mut events = self.causal_order();
        events.retain(|event| stretches[event.process].ranks().contains(&event.rank));
        let middle =
            events.partition_point(|&event| (self.depth(event), event) < (self.depth(centre), centre));
        let start = middle.saturating_sub(count / 2).min(events.len().saturating_sub(count));
        let mut nearest: Vec<_> =
            stretches.iter().map(|stretch| Stretch { through: stretch.after, ..*stretch }).collect();
        for (index, event) in events.iter().enumerate().take(start.saturating_add(count)) {
            let after = if index < start { event.rank } else { nearest[event.process].after };
            nearest[event.process] = Stretch { after, through: event.rank };
        }
        nearest
    }

    /// The events on some path from `from` to `to`.
    pub fn between(&self, from: EventId, to: EventId) -> Vec<Stretch> {
        let stretch = |process| Stretch {
            after: self.first_reached(from, process).saturating_sub(1),
            through: self.known(to, process),
        };
        self.processes().map(stretch).collect()
    }

    /// Messages that carry `from` to `to`, which it must reach.
    pub fn chain(&self, from: EventId, to: EventId) -> Vec<Message> {
        if from.process == to.process || from.rank == 0 {
            return Vec::new();
        }
        let stretches = self.between(from, to);
        let few = stretches.iter().map(|stretch| stretch.len()).sum::<usize>() <= SHORTEST_CHAIN_EVENTS;
        let shortest = few.then(|| fewest_messages(&self.graph(&stretches), from, to)).flatten();
        shortest.unwrap_or_else(|| self.earliest_chain(from, to))
    }

    /// Follows the news of `from` backwards through the events that first heard it.
    fn earliest_chain(&self, from: EventId, to: EventId) -> Vec<Message> {
        let mut chain = Vec::new();
        let mut process = to.process;
        while process != from.process {
            let receive = process.at(self.first_reached(from, process));
            let Some(send) = self.senders(receive).into_iter().find(|&send| self.reaches(from, send)) else {
                break;
            };
            chain.push(Message { send, receive });
            process = send.process;
        }
        chain.reverse();
        chain
    }
}

fn fewest_messages(graph: &Graph, from: EventId, to: EventId) -> Option<Vec<Message>> {
    let start = graph.node_indices().find(|&node| graph[node] == from)?;
    let messages = |edge: petgraph::graph::EdgeReference<Link>| u32::from(*edge.weight() == Link::Message);
    let (_, path) = astar(graph, start, |node| graph[node] == to, messages, |_| 0)?;
    let hops = path.windows(2).map(|pair| Message { send: graph[pair[0]], receive: graph[pair[1]] });
    Some(hops.filter(|hop| hop.send.process != hop.receive.process).collect())
}
