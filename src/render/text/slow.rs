//! A critical path, hop by hop.

use super::page::{FAINT, MARK, Page, STRONG, leads_to, paint};
use crate::diagnose::slow::{Hop, total, whole};
use crate::execution::Execution;
use crate::order::EdgeKind;
use crate::words::counted;

const BAR_WIDTH: i128 = 20;

/// Only the `shown` slowest hops get a row each.
pub fn text(execution: &Execution, hops: &[Hop], shown: usize) -> Page {
    let mut page = Page::default();
    let (Some(first), Some(last)) = (hops.first(), hops.last()) else { return page };
    page.line(format!(
        "From {} to {} took {}: {} within processes, and {} in messages.",
        execution.styled_name(first.from),
        execution.styled_name(last.to),
        paint(STRONG, whole(hops)),
        total(hops, EdgeKind::Local),
        total(hops, EdgeKind::Message),
    ));
    if hops.iter().any(|hop| hop.kind == EdgeKind::Time) {
        page.line(format!(
            "For the other {} no cause is logged, and only the clocks give the order.",
            total(hops, EdgeKind::Time)
        ));
    }
    let mut slowest: Vec<_> = (0..hops.len()).collect();
    slowest.sort_by_key(|&index| std::cmp::Reverse(hops[index].time));
    let longest = hops[slowest[0]].time.0.max(1);
    let mut is_shown = vec![false; hops.len()];
    slowest.iter().take(shown).for_each(|&index| is_shown[index] = true);
    let indices: Vec<_> = (0..hops.len()).collect();
    let row = |run: &[usize]| {
        let hop = hops[run[0]];
        if !is_shown[run[0]] {
            return vec![
                whole(&hops[run[0]..][..run.len()]).to_string(),
                String::new(),
                paint(FAINT, counted(run.len(), "faster hop")),
            ];
        }
        let bar = "█".repeat((hop.time.0.max(0) * BAR_WIDTH / longest) as usize);
        let link = if hop.kind == EdgeKind::Local { "local, to" } else { leads_to(hop.kind) };
        [
            vec![
                hop.time.to_string(),
                paint(if run[0] == slowest[0] { MARK } else { FAINT }, bar),
                paint(FAINT, link),
            ],
            execution.cells(hop.to),
        ]
        .concat()
    };
    page.paragraph("The critical path:");
    let start =
        [vec![String::new(), String::new(), paint(FAINT, "from")], execution.cells(first.from)].concat();
    page.table([start].into_iter().chain(indices.chunk_by(|&a, &b| !is_shown[a] && !is_shown[b]).map(row)));
    page
}
