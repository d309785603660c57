//! Derives the order of an execution from its clocks, its message ids and its times.

use super::fault::{Blemish, Fault, Warnings};
use super::message_ids::{Matched, explain_missing_order};
use super::recorded::Trace;
use super::skew;
use super::traffic::Traffic;
use crate::order::{
    Cut, Extent, Flaw, Graph, HappensBefore, Mismatch, Order, ProcessId, Rank, closure, validate,
};
use crate::value::{Nanoseconds, TimeUnit};
use crate::words::counted;

/// How the order is to be derived from the records.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    pub repair: bool,
    pub skew: Option<Nanoseconds>,
    pub time_unit: Option<TimeUnit>,
}

/// Fills in the order and the traffic of `trace`.
pub fn settle(
    trace: &mut Trace,
    mut logged: Option<Order>,
    rules: Rules,
    warnings: &mut Warnings,
) -> Result<(), Fault> {
    let (mut graph, traffic) = match &mut logged {
        Some(order) => from_clocks(trace, order, rules.repair, warnings)?,
        None => from_ids(trace, rules.skew.is_some(), warnings)?,
    };
    if let Some(skew) = rules.skew {
        logged = None;
        graph = skew::impose(graph, trace, skew, warnings)?;
    }
    (trace.order, trace.traffic) = (HappensBefore::new(graph, logged), traffic);
    Ok(())
}

/// `is_timed` says that wall clocks will add to the order.
fn from_ids(
    trace: &Trace,
    is_timed: bool,
    warnings: &mut Warnings,
) -> Result<(Graph, Option<Traffic>), Fault> {
    let extent =
        Extent(Cut(trace.processes.iter().map(|process| process.entries.len() as Rank - 1).collect()));
    let matched = Matched::new(trace)?;
    matched.report_orphans(trace, Blemish::NoSend, warnings);
    matched.traffic.check_own_messages(trace)?;
    if let Some(first) = extent.events().next().filter(|_| !matched.has_ids()) {
        explain_missing_order(trace, first, is_timed, warnings)?;
    }
    let edges = matched.traffic.edges(extent.width(), |_, _| true);
    let graph = Graph::new(extent, edges);
    graph.check().map_err(|edge| trace.cite(edge.to).cycle(trace.cite(edge.from)))?;
    Ok((graph, matched.has_ids().then_some(matched.traffic)))
}

fn from_clocks(
    trace: &Trace,
    order: &mut Order,
    repair: bool,
    warnings: &mut Warnings,
) -> Result<(Graph, Option<Traffic>), Fault> {
    let mut checked = validate::check(order);
    if let (Err(flaw @ Flaw { mismatch: Mismatch::Forgets(_), .. }), true) = (&checked, repair) {
        let example = flaw.describe(trace, order);
        checked = close(order, example, warnings);
    }
    let mut graph = checked.map_err(|flaw| flaw.describe(trace, order))?;
    // Beside clocks, `send` and `recv` may be mere variables.
    let matched = trace.has_message_fields.then(|| Matched::new(trace).ok()).flatten();
    let Some(matched) = matched.filter(|matched| !matched.traffic.receipts.is_empty()) else {
        return Ok((graph, None));
    };
    matched.report_orphans(trace, Blemish::NoSendBesideClocks, warnings);
    let mut traffic = matched.traffic;
    let mut unordered = traffic.unordered_in(order);
    let lacks_send = |receipt| {
        let id = traffic.message(receipt).id.spelling();
        traffic.mark(trace, Fault::new(format!("the clock of a receive of `{id}` lacks its send")), receipt)
    };
    if let (Some(&first), true) = (unordered.first(), repair) {
        traffic.check_own_messages(trace)?;
        for receipt in std::mem::take(&mut unordered) {
            let send = traffic.message(receipt).send;
            let known = &mut order.clock_mut(receipt.receive)[send.process];
            *known = send.rank.max(*known);
        }
        graph = close(order, lacks_send(first), warnings).map_err(|flaw| flaw.describe(trace, order))?;
    }
    if let Some(&first) = unordered.first() {
        warnings.add_many(Blemish::UnmergedClock, unordered.len(), || {
            lacks_send(first).help("the clocks give the order; --repair adds this edge to it")
        });
    }
    traffic.unordered = unordered.first().copied();
    Ok((
        graph.with(traffic.edges(order.width(), |send, receive| order.reaches(send, receive))),
        Some(traffic),
    ))
}

fn close(order: &mut Order, example: Fault, warnings: &mut Warnings) -> Result<Graph, Flaw> {
    let message =
        format!("repaired {}; for one, {}", counted(closure::close(order)?.max(1), "clock"), example.message);
    warnings.add(Blemish::Repaired, || Fault { message, help: None, ..example });
    validate::check(order)
}

impl Flaw {
    pub fn describe(self, trace: &Trace, order: &Order) -> Fault {
        let (event, cause) = (trace.cite(self.event), trace.cite(self.cause));
        match self.mismatch {
            Mismatch::Cycle => event.cycle(cause),
            Mismatch::Forgets(position) => {
                let other = ProcessId(position as u32);
                let known = trace.entry(other.at(order.known(self.cause, other))).counter;
                event.forgets(cause, trace.name(other), known)
            }
        }
    }
}
