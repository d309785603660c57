use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;

use serde_json::{Map, Value as Json, json};

use crate::budget::{Budget, Halt};
use crate::cli::console::Console;
use crate::cli::flags::{BudgetFlags, IntervalFlags, KeyFlags, Logs, PictureFlags};
use crate::cli::outputs::Content;
use crate::interval::{Histogram, Modality, Pair, Pairing, Relation, RelationSet};
use crate::predicate::Binder;
use crate::problem::Problem;
use crate::query::{Selector, Semantics, Status};
use crate::render::picture::focus::Focus;
use crate::render::text::page::{FAINT, Page, paint};
use crate::render::text::{diagram, intervals};
use crate::render::{html, json};
use crate::words::{counted, grouped};

/// Classify pairs of intervals into Kshemkalyani's 40 relations
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  cutline relate -x '_.cs' run.jsonl
  cutline relate -x a.up -y b.up --modality definitely --csv pairs.csv run.jsonl
  cutline relate -x a:3..a:7 -y b:2..b:5 run.jsonl

`cutline relations` explains the names.")]
pub struct Relate {
    /// A local predicate, in which `_` stands for each process; or one interval, as in a:3..a:7
    #[arg(short, value_name = "INTERVALS", allow_hyphen_values = true)]
    x: String,
    /// The intervals to pair them with; without it, each other
    #[arg(short, value_name = "INTERVALS", allow_hyphen_values = true)]
    y: Option<String>,
    /// Also list the pairs that cannot overlap, IA and IQ
    #[arg(long)]
    all: bool,
    /// List only the pairs in these relations, as in IB,IC
    #[arg(long, value_name = "NAMES")]
    relation: Vec<String>,
    /// List only the pairs with this modality
    #[arg(long, value_delimiter = ',')]
    modality: Vec<Modality>,
    /// Write the listed pairs as CSV; - is standard output
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// List at most this many pairs as text
    #[arg(long, value_name = "N", default_value_t = 20)]
    show: usize,
    #[command(flatten)]
    logs: Logs,
    #[command(flatten)]
    intervals: IntervalFlags,
    #[command(flatten)]
    keys: KeyFlags,
    #[command(flatten)]
    budget: BudgetFlags,
    #[command(flatten)]
    pictures: PictureFlags,
}

/// The pairs of one execution and key.
struct Listing<'a> {
    pairing: Pairing<'a>,
    histogram: Histogram,
    wanted: RelationSet,
    semantics: Semantics,
    budget: &'a Budget<'a>,
}

impl Relate {
    fn wanted(&self, semantics: Semantics, are_direct: bool) -> Result<RelationSet, Problem> {
        let named =
            (!self.relation.is_empty()).then(|| semantics.relations(&self.relation.join(","))).transpose()?;
        let lists_all = self.all || are_direct || named.is_some() || !self.modality.is_empty();
        Ok(RelationSet::of(|relation| {
            named.is_none_or(|named| named.contains(relation))
                && (self.modality.is_empty()
                    || self.modality.contains(&relation.modality(semantics.interpretation)))
                && (lists_all || relation != Relation::IA && relation != Relation::IQ)
        }))
    }

    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        self.logs.spare(&[self.csv.as_deref(), self.pictures.html.as_deref()], Content::View)?;
        let y = self.y.as_ref().map(|text| self.keys.selector("-y", text)).transpose()?;
        let selectors: Vec<_> = [self.keys.selector("-x", &self.x)?].into_iter().chain(y).collect();
        let predicates: Vec<_> = selectors.iter().filter_map(Selector::predicate).collect();
        let (semantics, settings) = (self.intervals.semantics()?, self.budget.settings(console, None));
        let wanted = self.wanted(semantics, predicates.is_empty())?;
        let bind = |binder: &mut Binder, execution: &_| Selector::bind_all(&selectors, binder, execution);

        console.writes_data = self.csv.as_deref().is_some_and(|path| path == "-");
        let mut csv =
            self.csv.as_ref().map(|_| tempfile::tempfile().map(csv::Writer::from_writer)).transpose()?;
        csv.iter_mut().try_for_each(|csv| csv.write_record(intervals::CSV_HEADER))?;
        let mut report = self.pictures.report();
        let status = self.keys.each_case(
            &self.logs,
            &settings,
            &predicates,
            console,
            bind,
            |console, case, selections, heading| {
                let (execution, budget) = (case.execution, &case.budget);
                let families = case.families(selections, semantics)?;
                let pairing = Pairing {
                    execution,
                    clocks: case.clocks()?,
                    x: &families[0],
                    y: families.get(1),
                    time: semantics.time,
                };
                let histogram = match console.busy("Classifying", || pairing.histogram(budget)) {
                    Ok(histogram) => histogram,
                    Err(halt) => {
                        let unanswered =
                            json::merged(heading.json.clone(), json!({"verdict": null, "counts": null}));
                        return Ok(console.unfinished(halt, Some(unanswered))?);
                    }
                };
                let listing = Listing { pairing, histogram, wanted, semantics, budget };
                if listing.histogram.total(|_| true) == 0 && case.keys.is_empty() {
                    let sizes = families
                        .iter()
                        .map(|family| counted(family.count(), "interval"))
                        .collect::<Vec<_>>()
                        .join(" and ");
                    console.warn([Problem::new(format!(
                        "{} has {sizes}, and no pair on two different processes",
                        execution.label
                    ))]);
                }
                let mut listed = csv
                    .as_mut()
                    .map_or(Ok(None), |csv| listing.write_csv(csv, [&execution.label, &heading.keys]));
                if let Ok(Some(error)) = &listed {
                    return Err(Problem::new(format!("cannot write the CSV: {error}")).into());
                }
                if !console.writes_data {
                    let shown = if console.json {
                        listing.write_json(&heading.json, console)
                    } else {
                        self.write_text(&listing, console)
                    };
                    listed = listed.and(shown.map(|()| None));
                }
                if let Some(report) = &mut report {
                    listing.first(html::MOST_VIEWS).unwrap_or_default().into_iter().for_each(|pair| {
                        report.add_pair(heading.execution, &heading.keys, pair, semantics.time)
                    });
                }
                Ok(listed.map_or_else(|halt| console.unfinished(halt, None), |_| Ok(Status::Holds))?)
            },
        )?;
        if let Some(csv) = csv.filter(|_| status == Status::Holds) {
            let mut spooled = csv.into_inner().map_err(|error| error.into_error())?;
            std::io::Seek::rewind(&mut spooled)?;
            console.write_to(self.csv.as_deref(), |out| std::io::copy(&mut spooled, out).map(drop))?;
        }
        self.pictures.save(report, console).map(|()| status)
    }

    fn write_text(&self, listing: &Listing, console: &mut Console) -> Result<(), Halt> {
        let (mut page, execution, histogram) =
            (Page::default(), listing.pairing.execution, &listing.histogram);
        let (pairs, listed) =
            (listing.first(self.show.max(1))?, histogram.total(|relation| listing.wanted.contains(relation)));
        if histogram.total(|_| true) != 1 || listed != 1 {
            intervals::histogram(&mut page, histogram, listing.semantics.interpretation);
            page.gap();
        }
        if let ([pair], 1) = (&pairs[..], listed) {
            intervals::pair(&mut page, execution, *pair, listing.semantics.time);
            diagram::around(
                &mut page,
                execution,
                &Focus::on_pair(*pair),
                self.pictures.diagram,
                console.width(),
            );
        } else {
            page.table(
                pairs
                    .iter()
                    .map(|&pair| intervals::pair_cells(execution, pair, listing.semantics.interpretation)),
            );
        }
        if listed > pairs.len() as u64 {
            page.line(paint(
                FAINT,
                format!(
                    "  and {} more; --show, --csv and --json list them",
                    grouped(listed - pairs.len() as u64)
                ),
            ));
        }
        console.page(&page);
        Ok(())
    }
}

impl Listing<'_> {
    fn each<T>(&self, visit: impl FnMut(Pair) -> ControlFlow<T>) -> Result<Option<T>, Halt> {
        let is_empty = self.histogram.total(|relation| self.wanted.contains(relation)) == 0;
        if is_empty { Ok(None) } else { self.pairing.each_pair(self.wanted, self.budget, visit) }
    }

    fn first(&self, most: usize) -> Result<Vec<Pair>, Halt> {
        let mut pairs = Vec::new();
        self.each(|pair| {
            pairs.push(pair);
            if pairs.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(pairs)
    }

    /// Returns the error that stopped it, if one did.
    fn write_csv(
        &self,
        csv: &mut csv::Writer<impl Write>,
        labels: [&str; 2],
    ) -> Result<Option<csv::Error>, Halt> {
        let row =
            |pair| intervals::csv_row(self.pairing.execution, labels, pair, self.semantics.interpretation);
        self.each(|pair| csv.write_record(row(pair)).map_or_else(ControlFlow::Break, ControlFlow::Continue))
    }

    fn write_json(&self, heading: &Json, console: &mut Console) -> Result<(), Halt> {
        let counts: Map<_, _> =
            self.histogram.counts().map(|(relation, count)| (relation.to_string(), count.into())).collect();
        console.json_list(&json::merged(heading.clone(), json!({"counts": counts})), "pairs", |item| {
            self.each(|pair| {
                item(intervals::pair_json(self.pairing.execution, pair, self.semantics.interpretation))
            })
            .map(drop)
        })
    }
}
