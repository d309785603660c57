//! Questions that should cost about as much as reading the log.

use std::fs::File;
use std::hint::black_box;
use std::io::{BufRead, BufReader};
use std::time::Instant;

use crate::measure::{Bench, ROUNDS, header};

const TWO_INSIDE: &str = "possibly 'count(p: p.cs) >= 2'";
const TWO_LEADERS: &str =
    r#"possibly 'any(p, q: p.role == "leader" && q.role == "leader" && p.term == q.term)'"#;

fn seconds_to_parse_values(bench: &Bench, log: &str) -> f64 {
    let (started, mut line) = (Instant::now(), String::new());
    let mut reader = BufReader::with_capacity(1 << 20, File::open(bench.path(log)).unwrap());
    while reader.read_line(&mut line).unwrap() > 0 {
        black_box(serde_json::from_str::<serde_json::Value>(&line).unwrap());
        line.clear();
    }
    started.elapsed().as_secs_f64()
}

pub fn against_serde(bench: &Bench) {
    let logs = [(1_000_000, ""), (1_000_000, "--shiviz"), (100_000, ""), (10_000_000, "")]
        .map(|(events, more)| bench.simulate("mutex", 16, events, more));
    let baseline =
        (0..ROUNDS).map(|_| seconds_to_parse_values(bench, &logs[0])).fold(f64::INFINITY, f64::min);
    let (size, results) = (
        bench.megabytes(&logs[0]),
        bench.fastest(&logs.each_ref().map(|log| format!("possibly 'p0.cs && p1.cs' {log}"))),
    );
    header(&["Log", "MB", "Seconds", "MB/s", "× baseline", "Peak MB"]);
    println!(
        "| baseline: `serde_json::Value` on {} | {size:.0} | {baseline:.2} | {:.0} | 1.0 | |",
        logs[0],
        size / baseline
    );
    for (log, result) in logs.iter().zip(results) {
        let (megabytes, seconds) = (bench.megabytes(log), result.seconds);
        let rate = megabytes / seconds;
        println!(
            "| {log} | {megabytes:.0} | {seconds:.3} | {rate:.0} | {:.1} | {:.0} |",
            rate * baseline / size,
            result.megabytes
        );
    }
    std::fs::remove_file(bench.path(&logs[3])).unwrap();
}

pub fn questions(bench: &Bench) {
    let mutex = [
        TWO_INSIDE,
        "definitely 'p0.cs && p1.cs'",
        "relate -x _.cs",
        "match -i X=_.cs -i Y=_.cs -i Z=_.cs -r 'X IA Y' -r 'Y possibly Z'",
        "ltl 'G(p0.cs -> F(!p0.cs))'",
        "ltl 'G(p0.cs -> F(p1.cs))'",
        "ltl 'G(p0.cs -> !p1.cs U !p0.cs)'",
    ];
    bench.against_summary(&bench.simulate("mutex", 16, 1_000_000, ""), &mutex);
    bench.against_summary(&bench.simulate("election", 16, 1_000_000, ""), &[TWO_LEADERS]);
    bench.against_summary(
        &bench.simulate("bank", 16, 1_000_000, ""),
        &["possibly 'sum(p: p.balance) > 16000'"],
    );
    let walk = [
        "range 'sum(p: p.x)'",
        "possibly 'sum(p: p.x) == 100'",
        "possibly 'p0.x * p1.x + p2.x * p3.x > 161'",
    ];
    bench.against_summary(&bench.simulate("walk", 16, 1_000_000, ""), &walk);
}

pub fn wide(bench: &Bench) {
    bench.against_summary(&bench.simulate("mutex", 200, 100_000, ""), &[TWO_INSIDE]);
    bench.against_summary(&bench.simulate("election", 200, 100_000, ""), &[TWO_LEADERS]);
}
