//! Many keys in one log, and many logs.

use std::fs::File;
use std::io::{BufWriter, Write};

use serde_json::{Map, json};

use crate::measure::{Bench, header};

const PROCESSES: usize = 16;
const TRANSACTIONS: usize = 100_000;
const IN_FLIGHT: usize = 50;

/// The steps of a two-phase commit: which of its three parties takes each, and the event's text.
const STEPS: [(usize, &str); 10] = [
    (0, "begin"),
    (1, "prepare"),
    (0, "vote"),
    (2, "prepare"),
    (0, "vote"),
    (1, "outcome"),
    (0, "ack"),
    (2, "outcome"),
    (0, "ack"),
    (0, "end"),
];

struct Transaction {
    id: usize,
    parties: Vec<usize>,
    outcome: &'static str,
    step: usize,
    /// The clock of its latest event, which the next one receives.
    stamp: [u64; PROCESSES],
}

fn write_transactions(out: &mut impl Write) {
    let (mut random, mut clocks) = (fastrand::Rng::with_seed(1), [[0; PROCESSES]; PROCESSES]);
    let (mut ids, mut open) = (0..TRANSACTIONS, Vec::new());
    loop {
        for id in ids.by_ref().take(IN_FLIGHT - open.len()) {
            let outcome = if random.u8(..10) == 0 { "abort" } else { "commit" };
            open.push(Transaction {
                id,
                parties: random.choose_multiple(0..PROCESSES, 3),
                outcome,
                step: 0,
                stamp: [0; PROCESSES],
            });
        }
        let Some(index) = random.choice(0..open.len()) else { return };
        let transaction = &mut open[index];
        let (party, text) = STEPS[transaction.step];
        let process = transaction.parties[party];
        let clock = &mut clocks[process];
        *clock = std::array::from_fn(|other| {
            clock[other].max(transaction.stamp[other]) + u64::from(other == process)
        });
        let named: Map<_, _> =
            clock.iter().enumerate().map(|(other, &counter)| (format!("p{other}"), counter.into())).collect();
        let text = if text == "outcome" { transaction.outcome } else { text };
        writeln!(
            out,
            "{}",
            json!({"process": format!("p{process}"), "clock": named, "event": text, "txn": transaction.id})
        )
        .unwrap();
        (transaction.stamp, transaction.step) = (*clock, transaction.step + 1);
        if transaction.step == STEPS.len() {
            open.swap_remove(index);
        }
    }
}

pub fn per_key(bench: &Bench) {
    write_transactions(&mut BufWriter::new(File::create(bench.path("transactions")).unwrap()));
    let questions = [
        "possibly --for t=txn 'any(p, q: p.seen(/commit/ && p.txn == t) && q.seen(/abort/ && q.txn == t))'",
        "possibly --for t=txn 'count(p: p.between(/prepare/ && p.txn == t, /commit|abort/ && p.txn == t)) > 2'",
        "finally --for t=txn 'all(p: p.seen(/begin/ && p.txn == t) -> p.seen(/end/ && p.txn == t))'",
    ];
    bench.against_summary("transactions", &questions);
}

pub fn many_runs(bench: &Bench) {
    let runs: Vec<_> =
        (1..=500).map(|seed| bench.simulate("mutex", 16, 10_000, &format!("--seed {seed}"))).collect();
    let (one, question) = (bench.simulate("mutex", 16, 5_000_000, ""), "possibly 'count(p: p.cs) >= 2'");
    let results =
        bench.fastest(&[format!("{question} {one}"), format!("{question} --each {}", runs.join(" "))]);
    header(&[&format!("`{question}`"), "Seconds", "× one log", "Peak MB"]);
    for (name, result) in ["one log of 5,000,000 events", "500 runs of 10,000 events"].iter().zip(&results) {
        println!(
            "| {name} | {:.2} | {:.1} | {:.0} |",
            result.seconds,
            result.seconds / results[0].seconds,
            result.megabytes
        );
    }
    runs.iter().chain([&one]).for_each(|log| std::fs::remove_file(bench.path(log)).unwrap());
}
