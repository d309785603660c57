//! The differences between two processes, or between the processes of two executions.

use anstyle::AnsiColor;

use super::page::{FAINT, NAME, Page, STRONG, paint, plain};
use crate::diagnose::diff::{Change, ProcessDiff, Side, line};
use crate::order::EventId;
use crate::words::{clip, counted, grouped};

/// Events shown on one side of one change.
const MOST_EVENTS: usize = 8;

fn title(comparison: &ProcessDiff) -> String {
    let mut names: Vec<_> =
        comparison.sides.iter().filter_map(|side| Some(side.execution.name(side.process?))).collect();
    names.dedup();
    names.join(" and ")
}

fn change_rows(comparison: &ProcessDiff, change: &Change) -> Vec<Vec<String>> {
    let row = |side: Side, event: EventId, sign: &str, style| {
        let text = match line(side.execution, event, true) {
            text if event.rank == 0 => format!("initial state {text}"),
            text => text,
        };
        vec![
            paint(style, sign),
            side.execution.styled_name(event),
            paint(style, clip(&text, 100)),
            side.execution.styled_location(event),
        ]
    };
    let [left, right] = comparison.sides;
    let shared = left.events(&(change.left.start.saturating_sub(1).max(1)..change.left.start));
    let mut rows: Vec<_> = shared.into_iter().map(|event| row(left, event, "=", FAINT)).collect();
    for (side, ranks, sign, colour) in
        [(left, &change.left, "-", AnsiColor::Red), (right, &change.right, "+", AnsiColor::Green)]
    {
        rows.extend(
            side.events(ranks)
                .into_iter()
                .take(MOST_EVENTS)
                .map(|event| row(side, event, sign, colour.on_default())),
        );
        if ranks.len() > MOST_EVENTS {
            rows.push(vec![
                paint(FAINT, sign),
                paint(FAINT, format!("{} more", grouped(ranks.len() - MOST_EVENTS))),
            ]);
        }
    }
    rows
}

/// `names` are what the two sides are called; `shown` limits the changes of each process.
pub fn text(comparisons: &[ProcessDiff], names: [&str; 2], shown: usize) -> Page {
    let mut page = Page::default();
    let differing: Vec<_> = comparisons.iter().filter(|comparison| !comparison.changes.is_empty()).collect();
    let [left, right] = names.map(|name| paint(NAME, name));
    let changes = differing.iter().map(|comparison| comparison.changes.len()).sum();
    page.line(match changes {
        0 => format!("{left} and {right} do not differ."),
        _ => format!("{left} (-) and {right} (+) differ in {}.", counted(changes, "place")),
    });
    for (index, comparison) in differing.iter().enumerate() {
        for (number, change) in comparison.changes.iter().take(shown).enumerate() {
            match (index, number) {
                (0, 0) => {
                    page.paragraph(paint(STRONG, format!("The first divergence, in {}:", title(comparison))))
                }
                (_, 0) => page.paragraph(format!("In {}:", plain(title(comparison)))),
                _ => page.gap(),
            }
            page.table(change_rows(comparison, change));
        }
        if comparison.changes.len() > shown {
            page.line(paint(
                FAINT,
                format!("  and {} more; --show lists them", grouped(comparison.changes.len() - shown)),
            ));
        }
    }
    page
}
