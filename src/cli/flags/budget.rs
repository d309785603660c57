//! What a question may spend.

use std::time::Duration;

use clap::Args;

use crate::budget::Limits;
use crate::cli::console::Console;
use crate::detect::Method;
use crate::query::Settings;
use crate::value::Nanoseconds;

#[derive(Debug, Args)]
#[command(next_help_heading = "Budget")]
pub struct BudgetFlags {
    /// Answer "undecided" after this long on one execution: 30s, 5m, or none
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = parse_timeout)]
    timeout: Duration,
    /// Answer "undecided" if the work needs more than this, beside the log: 500M, 4G
    #[arg(long, value_name = "SIZE", default_value = "2G", value_parser = parse_size)]
    max_memory: usize,
}

impl BudgetFlags {
    pub fn settings(&self, console: &Console, method: Option<Method>) -> Settings {
        let effort = std::env::var("CUTLINE_EFFORT").ok().and_then(|cap| cap.parse().ok());
        Settings {
            limits: Limits {
                time: self.timeout,
                memory: self.max_memory,
                effort: effort.unwrap_or(u64::MAX),
            },
            progress: console.progress.clone(),
            method,
            ..Settings::default()
        }
    }
}

fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    if text == "none" {
        return Ok(Duration::MAX);
    }
    let time: Nanoseconds = format!("{text}s")
        .parse()
        .ok()
        .filter(|_| text.ends_with(|last: char| last.is_ascii_digit()))
        .map_or_else(|| text.parse(), Ok)?;
    Ok(u64::try_from(time.0).map_or(Duration::MAX, Duration::from_nanos))
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    const EXPECTED: &str = "expected a number of bytes, perhaps with K, M, G or T, as in 500M";
    let text = text.to_uppercase();
    let (number, unit) =
        text.split_at(text.find(|next: char| !next.is_ascii_digit() && next != '.').unwrap_or(text.len()));
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|&prefix| prefix == unit.trim().trim_end_matches('B').trim_end_matches('I'));
    let (number, power) = number.parse::<f64>().ok().zip(power).ok_or(EXPECTED)?;
    Ok((number * 1024_f64.powi(power as i32)) as usize)
}
