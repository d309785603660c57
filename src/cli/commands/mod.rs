//! One file for each command.

mod check;
mod completions;
mod definitely;
mod finally;
mod lattice;
mod man;
mod order;
mod possibly;
mod range;
mod summary;

use super::console::Console;
use crate::query::Status;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    Summary(summary::Summary),
    Order(order::Order),
    Possibly(possibly::Possibly),
    Definitely(definitely::Definitely),
    Finally(finally::Finally),
    Range(range::Range),
    Check(check::Check),
    Lattice(lattice::Lattice),
    Completions(completions::Completions),
    Man(man::Man),
}

impl Command {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        match self {
            Self::Summary(command) => command.run(console),
            Self::Order(command) => command.run(console),
            Self::Possibly(command) => command.run(console),
            Self::Definitely(command) => command.run(console),
            Self::Finally(command) => command.run(console),
            Self::Range(command) => command.run(console),
            Self::Check(command) => command.run(console),
            Self::Lattice(command) => command.run(console),
            Self::Completions(command) => command.run(console),
            Self::Man(command) => command.run(console),
        }
    }
}
