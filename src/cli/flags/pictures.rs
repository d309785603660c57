//! Diagrams and reports beside an answer.

use std::path::PathBuf;

use clap::Args;

use crate::cli::console::Console;
use crate::render::html::Report;
use crate::render::text::diagram;

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Output")]
pub struct PictureFlags {
    /// When to draw the events around the evidence
    #[arg(long, value_name = "WHEN", default_value = "auto", hide_possible_values = true, long_help = DIAGRAM_HELP)]
    pub diagram: diagram::When,
    /// Write a page that opens on the evidence, and works offline
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

const DIAGRAM_HELP: &str =
    "When to draw the events around the evidence: auto (if they are few), always or never";

impl PictureFlags {
    pub fn report(&self) -> Option<Report<'static>> {
        self.html.as_ref().map(|_| Report::default())
    }

    pub fn save(&self, report: Option<Report>, console: &mut Console) -> anyhow::Result<()> {
        report.map_or(Ok(()), |report| console.write_to(self.html.as_deref(), |out| report.write(out)))
    }
}
