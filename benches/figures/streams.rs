//! The memory of `watch` as its input grows.

use std::process::Stdio;

use crate::measure::{Bench, Measured, header};

pub fn watch(bench: &Bench) {
    header(&[
        "Events through a pipe",
        "`possibly`, peak MB",
        "`definitely`, peak MB",
        "Seconds, with the simulation",
    ]);
    for events in [100_000, 1_000_000, 10_000_000] {
        let [possibly, definitely] = ["possibly", "definitely"].map(|modality| {
            let simulation = &format!("simulate mutex --processes 16 --events {events}");
            let mut source = bench.command(simulation).stdout(Stdio::piped()).spawn().unwrap();
            let mut watch = bench.command(&format!("watch {modality} 'p0.cs && p1.cs'"));
            watch.stdin(source.stdout.take().unwrap());
            let result = Measured::of(watch);
            assert!(source.wait().unwrap().success() && result.status == 1);
            result
        });
        println!(
            "| {events} | {:.0} | {:.0} | {:.1} |",
            possibly.megabytes, definitely.megabytes, possibly.seconds
        );
    }
}
