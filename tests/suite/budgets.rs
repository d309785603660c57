//! Every stage of the work heeds the budgets. These tests read no clock: each budget is too small for any machine.

use serde_json::json;

use crate::support::{Folder, ask, lines};

fn keyed(events: usize) -> String {
    lines(
        (0..events)
            .map(|at| json!({"process": format!("p{}", at % 8), "send": at, "x": at % 7, "txn": at / 10})),
    )
}

#[test]
fn no_stage_outlasts_its_budget() {
    let (log, long) = (
        keyed(40_000),
        lines([json!({"process": "a", "clock": {"a": 1}, "event": "x 1 ".repeat(250_000), "k": 1})]),
    );
    let (no_time, little_memory) = (["--timeout", "0"], ["--max-memory", "2M"]);
    for (log, arguments, budget) in [
        (&log, &["possibly", "p0.x > 0"][..], no_time),
        (&log, &["possibly", "--for", "t=txn", "p0.txn == t"], no_time),
        (&keyed(100), &["possibly", "--for", "t=txn", "p0.txn == t"], no_time),
        (&keyed(8), &["possibly", "any(p, q, r, s: p.x > q.x + r.x + s.x)"], no_time),
        (&keyed(8), &["possibly", "any(p, q, r, s, u: p.x > q.x + r.x + s.x + u.x)"], little_memory),
        (
            &log,
            &["finally", "any(p: p.x + 1 > p.send) || sum(p: p.send) + sum(p: p.x) + sum(p: -p.x) > 0"],
            little_memory,
        ),
        (&long, &["possibly", "--for", "t=k", "a.seen(/x.*${t}.*y?$/)"], little_memory),
        (&log, &["relate", "-x", "_.x > 3"], no_time),
        (&log, &["lattice", "--list", "--where", "p0.x > 3"], no_time),
        (&log, &["lattice", "--svg", "--where", "p0.x > 3"], no_time),
        (&log, &["match", "--all", "-i", "A=_.x > 3"], no_time),
    ] {
        let output = ask(log, &[arguments, &budget].concat());
        assert_eq!(output.status, 3, "{arguments:?}: {}", output.stderr);
    }
}

#[test]
fn a_regex_that_was_not_searched_for_is_not_called_unmatched() {
    let spec = "[[check]]\nname = 'one'\nnever = 'p0.seen(/absent/)'\n";
    let output = Folder::with(&[("spec.toml", spec), ("log", &keyed(40_000))]).run(&[
        "check",
        "spec.toml",
        "log",
        "--timeout",
        "0",
    ]);
    assert_eq!((output.status, output.stderr.as_str()), (3, ""));
}

#[test]
fn a_keyed_regex_reads_a_long_line_as_it_does_a_short_one() {
    for padding in [0, 5000] {
        let text = |words: &str| format!("{} {words}", "-".repeat(padding));
        let log = lines([
            json!({"process": "a", "clock": {"a": 1}, "event": text("take A.b 7 take Aab 8 take a.b 9"), "k": "a.b"}),
        ]);
        assert!(ask(&log, &["finally", "--for", "t=k", r"a.last(/(?i)TAKE ${t} (\d)/) == 9"]).verdict());
    }
}

#[test]
fn huge_inputs_are_read_or_refused() {
    let header: String = (0..100_000).map(|column| format!(",v{column}")).collect();
    let table = format!("process,send{header}\np,m{}\n", ",1".repeat(100_000));
    assert!(ask(table, &["finally", "p.v99999 == 1"]).verdict());
    let clock = |entry: &str| format!("{{\"process\":0,\"clock\":[1{}]}}", entry.repeat(100_000));
    assert_eq!(ask(clock(",0"), &["summary", "--strict"]).json()["events"], 1);
    ask(clock(",1"), &["summary"]).says(2, &["10,000 processes"]);
    let lets: String = (0..20_000).map(|at| format!("a{at} = 'a{}'\n", at + 1)).collect();
    let steps: String =
        (1..5000).map(|at| format!("[[step]]\nname = 's{at}'\nsteps = ['s{}']\n", at - 1)).collect();
    let folder = Folder::with(&[
        ("spec.toml", &format!("[let]\n{lets}[[check]]\nname = 'one'\nnever = 'a0'")),
        ("protocol.toml", &format!("[[step]]\nname = 's0'\nwhen = '/x/'\n{steps}")),
        ("log", &keyed(8)),
    ]);
    folder.run(&["check", "spec.toml", "log"]).says(2, &["nested more than 256"]);
    folder.run(&["why-not", "s0", "--protocol", "protocol.toml", "log"]).says(2, &["more than 256 steps"]);
}
