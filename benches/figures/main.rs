//! The figures in `benches/README.md`. `cargo bench` prints them all, and `cargo bench -- keys` one group.

mod baselines;
mod causes;
mod clocks;
mod histories;
mod ids;
mod keys;
mod lattice;
mod loggers;
mod measure;
mod parsers;
mod races;
mod reading;
mod recorder;
#[path = "../../tests/suite/support/recordings.rs"]
mod recordings;
mod services;
#[path = "../../tests/suite/support/span_files.rs"]
#[expect(dead_code, reason = "only OTLP is measured")]
mod span_files;
mod spans;
mod streams;
#[path = "../../tests/suite/support/histories.rs"]
#[expect(dead_code, reason = "only a register is measured")]
mod workloads;

use measure::Bench;

struct Group {
    name: &'static str,
    run: fn(&Bench),
}

/// A child's peak memory starts from its parent's, so the groups that use much of it in this process come last.
const GROUPS: &[Group] = &[
    Group { name: "reading", run: reading::against_serde },
    Group { name: "questions", run: reading::questions },
    Group { name: "wide", run: reading::wide },
    Group { name: "ids", run: ids::narrow_and_wide },
    Group { name: "services", run: services::rules_and_time },
    Group { name: "rules", run: services::many_rules },
    Group { name: "spans", run: spans::million },
    Group { name: "spilling", run: spans::past_memory },
    Group { name: "children", run: spans::parallel_children },
    Group { name: "races", run: races::million },
    Group { name: "keys", run: keys::per_key },
    Group { name: "runs", run: keys::many_runs },
    Group { name: "watch", run: streams::watch },
    Group { name: "large", run: lattice::large },
    Group { name: "thresholds", run: lattice::thresholds },
    Group { name: "lattice", run: lattice::against_enumeration },
    Group { name: "parsers", run: parsers::against_serde },
    Group { name: "histories", run: histories::beside_porcupine },
    Group { name: "why", run: causes::questions },
    Group { name: "loggers", run: loggers::against_json_and_lnav },
    Group { name: "recorder", run: recorder::events },
];

fn main() {
    let (flags, wanted): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    // `cargo test --all-targets` also starts this program, without the flag.
    if !flags.iter().any(|flag| flag == "--bench") {
        return;
    }
    let names: Vec<_> = GROUPS.iter().map(|group| group.name).collect();
    assert!(wanted.iter().all(|name| names.contains(&name.as_str())), "the groups are {names:?}");
    let bench = Bench::new();
    for group in
        GROUPS.iter().filter(|group| wanted.is_empty() || wanted.iter().any(|name| name == group.name))
    {
        println!("\n## {}", group.name);
        (group.run)(&bench);
    }
}
