//! The clocks of a simulated log, for the baselines, which share no code with the program.

use std::path::Path;

use serde_json::Value as Json;

pub type Cut = Vec<u32>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub process: usize,
    pub counter: u32,
}

/// For each process, the clock of each state. State 0 is the initial one.
pub struct Clocks(pub Vec<Vec<Cut>>);

impl Clocks {
    pub fn read(path: &Path, width: usize) -> Self {
        let mut lanes = vec![Vec::new(); width];
        for line in std::fs::read_to_string(path).unwrap().lines() {
            let record: Json = serde_json::from_str(line).unwrap();
            let process: usize = record["process"].as_str().unwrap()[1..].parse().unwrap();
            let counter = |other| record["clock"][format!("p{other}")].as_u64().unwrap_or(0) as u32;
            lanes[process].push((0..width).map(counter).collect());
        }
        Self(lanes)
    }

    pub fn width(&self) -> usize {
        self.0.len()
    }

    pub fn of(&self, event: Event) -> &Cut {
        &self.0[event.process][event.counter as usize]
    }

    pub fn reaches(&self, from: Event, to: Event) -> bool {
        self.of(to)[from.process] >= from.counter
    }

    /// The events that `event` reaches back to, itself included.
    pub fn past(&self, event: Event) -> Vec<Event> {
        let lane =
            |(process, &last): (usize, &u32)| (1..=last).map(move |counter| Event { process, counter });
        self.of(event).iter().enumerate().flat_map(lane).collect()
    }
}
