//! `timeline`, for people. Each event starts a line, and nothing is clipped, so that grep and a pager work on it.

use std::borrow::Cow;
use std::fmt::Write;
use std::iter::repeat_n;
use std::ops::Range;

use anstyle::AnsiColor;
use indexmap::IndexSet;
use jiff::civil::{Date, DateTime};
use jiff::fmt::temporal::DateTimePrinter;
use unicode_width::UnicodeWidthStr;

use super::bounds::on_clock;
use super::rows::{Row, Rows};
use crate::base::page::{FAINT, MARK, Page, paint};
use crate::base::value::{Lacks, Moment, Zone};
use crate::base::words::{inert, listed};
use crate::execution::Execution;
use crate::execution::order::EventId;
use crate::run::Sink;

use rayon::prelude::*;

/// With more processes, only their colours tell them apart.
const MOST_LANES: usize = 12;
const ROWS_AT_ONCE: usize = 1000;
const PAGES_AT_ONCE: usize = 16;
const COLOURS: [AnsiColor; 6] = [
    AnsiColor::Cyan,
    AnsiColor::Green,
    AnsiColor::Yellow,
    AnsiColor::Blue,
    AnsiColor::Magenta,
    AnsiColor::Red,
];

/// What the rows of one process share.
struct Lane {
    /// The rails, and an event's name up to its counter. The colour is left on.
    start: String,
    /// Of that part of the name.
    width: usize,
}

/// Styles as text, since to make that for each row would take most of the time.
struct Marks {
    faint: String,
    reset: String,
    centre: String,
    concurrent: String,
}

struct Columns<'a> {
    execution: &'a Execution,
    /// By process.
    lanes: Vec<Lane>,
    rails: usize,
    marks: Marks,
    name_width: usize,
    /// Of a second.
    digits: usize,
    has_times: bool,
    /// The pattern for as much of a date as the log has.
    date: Option<&'static str>,
}

impl<'a> Columns<'a> {
    fn new(execution: &'a Execution, events: &[EventId]) -> Self {
        let mut last_ranks = vec![0; execution.order.width()];
        events.iter().for_each(|event| last_ranks[event.process] = event.rank);
        let lasts = || {
            execution
                .order
                .processes()
                .map(|process| process.at(last_ranks[process]))
                .filter(|last| last.rank > 0)
        };
        let times = || events.iter().filter_map(|&event| execution.time_of(event));
        let first =
            events.iter().find_map(|&event| execution.time_notation.read(&execution.time_text(event)?));
        let shown: IndexSet<_> = lasts().map(|last| execution.name(last.process)).collect();
        let rails = if shown.len() <= MOST_LANES { shown.len() } else { 0 };
        let lane = |name| Lane::new(name, shown.get_index_of(name).unwrap_or(0), rails);
        Self {
            execution,
            lanes: execution.order.processes().map(|process| lane(execution.name(process))).collect(),
            rails,
            marks: Marks {
                faint: FAINT.to_string(),
                reset: format!("{FAINT:#}"),
                centre: paint(MARK, ">"),
                concurrent: paint(MARK, "~"),
            },
            name_width: lasts().map(|last| execution.event_name(last).width()).max().unwrap_or(0),
            digits: [(0, 1_000_000_000), (3, 1_000_000)]
                .into_iter()
                .find(|(_, unit)| times().all(|time| time.0 % unit == 0))
                .map_or(6, |(digits, _)| digits),
            has_times: times().next().is_some(),
            date: match first.map(|first| first.moment) {
                None | Some(Moment::Civil { lacks: Lacks::Date, .. }) => None,
                Some(Moment::Civil { lacks: Lacks::Year, .. }) => Some("%b %d"),
                Some(Moment::Civil { zone: Zone::Unstated, .. }) => Some("%Y-%m-%d"),
                Some(_) if execution.time_notation.zone_of("").is_none() => Some("%Y-%m-%d, in UTC"),
                Some(_) => Some("%Y-%m-%d"),
            },
        }
    }

    fn time_width(&self) -> usize {
        if self.has_times { "00:00:00 ".len() + self.digits + usize::from(self.digits > 0) } else { 0 }
    }

    fn time_of(&self, event: EventId) -> Option<DateTime> {
        on_clock(self.execution, self.execution.time_of(event)?)
    }

    /// `day` is that of the last time before these rows.
    fn page(&self, rows: &Rows, positions: Range<usize>, mut day: Option<Date>) -> Page {
        let (mut page, mut line) = (Page::default(), String::new());
        for row in rows.within(positions) {
            let time = self.time_of(row.event);
            if let Some((time, pattern)) = time.zip(self.date)
                && day.replace(time.date()) != Some(time.date())
            {
                page.line(paint(FAINT, time.strftime(pattern)));
            }
            line.clear();
            self.write_time(time, &mut line);
            line += match row.is_concurrent {
                _ if Some(row.event) == rows.centre => &self.marks.centre,
                Some(true) => &self.marks.concurrent,
                _ => " ",
            };
            self.write_event(&row, &mut line, &mut page);
        }
        page
    }

    fn write_time(&self, time: Option<DateTime>, line: &mut String) {
        let Some(time) = time else { return line.extend(repeat_n(' ', self.time_width())) };
        *line += &self.marks.faint;
        _ = DateTimePrinter::new().precision(Some(self.digits as u8)).print_time(&time.time(), &mut *line);
        line.extend([" ", &self.marks.reset]);
    }

    /// Finishes `line`, and adds it to the page.
    fn write_event(&self, row: &Row, line: &mut String, page: &mut Page) {
        let (execution, entry) = (self.execution, self.execution.entry(row.event));
        let Lane { start, width } = &self.lanes[row.event.process];
        *line += start;
        let before = line.len();
        _ = write!(line, "{}", entry.counter);
        let padding = self.name_width.saturating_sub(width + line.len() - before);
        *line += &self.marks.reset;
        line.extend(repeat_n(' ', padding + 2));
        let mut texts = entry.text.lines();
        write_text(texts.next().unwrap_or_default(), line);
        for (arrow, others) in [("←", &row.senders), ("→", &row.receivers)] {
            if !others.is_empty() {
                let names = others.iter().map(|&other| execution.event_name(other));
                *line += &paint(FAINT, format!("  {arrow} {}", listed(names)));
            }
        }
        page.line(&line);
        for text in texts {
            let (time_width, name_width) = (self.time_width(), self.name_width);
            *line = format!("{:time_width$}  {}{:name_width$}  ", "", rails(self.rails), "");
            write_text(text, line);
            page.line(&line);
        }
    }
}

fn write_text(text: &str, line: &mut String) {
    match inert(text) {
        Cow::Borrowed(harmless) => *line += harmless,
        Cow::Owned(_) => *line += &inert(&text.replace('\t', "    ")),
    }
}

fn rails(count: usize) -> String {
    if count > 0 { paint(FAINT, "│ ".repeat(count)) } else { String::new() }
}

impl Lane {
    /// It is at `position` among `count` rails.
    fn new(name: &str, position: usize, count: usize) -> Self {
        let colour = COLOURS[position % COLOURS.len()].on_default();
        let dots = match count {
            0 => String::new(),
            _ => [rails(position), paint(colour, "● "), rails(count - position - 1)].concat(),
        };
        Self { start: format!(" {dots}{colour}{}:", inert(name)), width: name.width() + 1 }
    }
}

fn legend(execution: &Execution, rows: &Rows) -> String {
    match rows.centre {
        _ if rows.events.is_empty() => "No event is in that part of the log.".to_owned(),
        _ if !rows.knows_order() => {
            "Only their times order these. With --skew, ~ marks those too close to tell apart.".to_owned()
        }
        Some(centre) => {
            format!("~ is concurrent with {}; ← and → are messages.", execution.event_name(centre))
        }
        None => "~ is concurrent with a line next to it; ← and → are messages.".to_owned(),
    }
}

pub fn write(execution: &Execution, rows: &Rows, sink: &mut dyn Sink) {
    let (columns, mut day) = (Columns::new(execution, &rows.events), None);
    let mut parts = rows.events.chunks(ROWS_AT_ONCE).enumerate().map(|(number, events)| {
        let before = day;
        day = events.iter().rev().find_map(|&event| columns.time_of(event)).map(DateTime::date).or(day);
        (number * ROWS_AT_ONCE..number * ROWS_AT_ONCE + events.len(), before)
    });
    let mut pages = vec![Page::default()];
    pages[0].line(paint(FAINT, legend(execution, rows)));
    while !pages.is_empty() && sink.flow().is_continue() {
        let (wave, mut next): (Vec<_>, _) = (parts.by_ref().take(PAGES_AT_ONCE).collect(), Vec::new());
        let page = |(positions, day)| columns.page(rows, positions, day);
        // The next pages are made while these are printed.
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = wave.into_par_iter().map(page).collect());
            pages.iter().for_each(|page| sink.page(page));
        });
        pages = next;
    }
}
