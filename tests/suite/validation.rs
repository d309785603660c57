//! What is read with a warning, and what is refused.

use serde_json::json;

use crate::support::{Folder, ask, fixture, for_seeds, generate, lines};

fn with(line: &str) -> String {
    fixture("formats/native.jsonl") + line
}

#[test]
fn blemishes_are_warnings_and_errors_under_strict() {
    for (log, word) in [
        (with(fixture("formats/native.jsonl").lines().next().unwrap()), "repeated"),
        (with(r#"{"process":"a","clo"#), "last line"),
        (with(r#"{"process":"a","event":"note"}"#), "no clock"),
        (with(r#"{"process":"a","clock":{"a":3,"zz":1}}"#), "`zz`"),
        (with(r#"{"process":"a","clock":{"a":3,"b":9}}"#), "b:9"),
        (fixture("formats/ids.jsonl") + r#"{"process":"a","recv":"m9"}"#, "never sent"),
        (fixture("formats/one-line.log") + "oops no a {\"a\":3} x\n", "looks like a clock"),
    ] {
        ask(&log, &["summary"]).says(0, &["warning", word, "<stdin>:5"]);
        ask(&log, &["summary", "--strict"]).says(2, &[word]);
    }
}

#[test]
fn faults_are_errors_that_show_their_lines() {
    for (log, words) in [
        (
            with(r#"{"process":"b","clock":{"b":3}}"#),
            &["goes backwards", "--repair", "run:4", "run:5", r#"{"b":3}"#][..],
        ),
        (with(r#"{"process":"c","clock":{"b":2,"c":1}}"#), &["lacks what its cause b:2 knew"]),
        (
            with(r#"{"process":"a","clock":{"a":1},"event":"boot"}"#),
            &["two different records", "restart", "run:1", "run:5"],
        ),
        (
            with(
                "{\"process\":\"c\",\"clock\":{\"c\":1,\"d\":1}}\n{\"process\":\"d\",\"clock\":{\"c\":1,\"d\":1}}",
            ),
            &["each happen before"],
        ),
        (with(r#"{"process":"c","clock":{"a":1}}"#), &["missing from its own clock"]),
        (with(r#"{"process":"c","clock":{"c":-1}}"#), &["is -1"]),
        (with(r#"{"process":"c","clock":{"c":1.5}}"#), &["is 1.5"]),
        (with(r#"{"process":"c","clock":{"c":1,"c":2}}"#), &["twice"]),
        (with(r#"{"clock":{"c":1}}"#), &["no `process`"]),
        (with("{oops\n{}"), &["malformed JSON", "run:5"]),
        (with(&format!("{{\"process\":\"a\",\"deep\":{}\n{{}}", "[".repeat(100_000))), &["recursion limit"]),
        (with(&"x".repeat(17 << 20)), &["run:5", "longer than 16 MiB"]),
        ("x".repeat(17 << 20) + "\n", &["run:1", "longer than 16 MiB"]),
        (
            (0..10_001).map(|process| format!("p{process} {{\"p{process}\":1}} x\n")).collect(),
            &["10,000 processes"],
        ),
        (fixture("formats/ids.jsonl") + r#"{"process":"b","send":"m1"}"#, &["sent twice", "run:2", "run:5"]),
        (String::new(), &["no events"]),
        ("hello\nworld\n".to_owned(), &["no known log format", "hello", "--regex"]),
    ] {
        Folder::with(&[("run", &log)]).run(&["summary", "run"]).says(2, words);
    }
    ask([with("").as_bytes(), b"{\"process\":\"caf\xe9\"}\n"].concat(), &["summary"])
        .says(2, &["not UTF-8", "<stdin>:5"]);
}

#[test]
fn clocks_that_name_only_direct_causes_are_refused_or_repaired_to_the_same_order() {
    for_seeds(40, |rng| {
        let execution = generate::execution(rng, 4, 20);
        let (events, mut has_lost) = (execution.events(), false);
        let mut records: Vec<_> = (events.iter())
            .map(|&event| {
                let is_between = |cause, other| {
                    other != cause
                        && other != event
                        && execution.reaches(cause, other)
                        && execution.reaches(other, event)
                };
                let latest = |process| {
                    events
                        .iter()
                        .copied()
                        .rfind(|&cause| cause.0 == process && execution.reaches(cause, event))
                };
                let (direct, implied): (Vec<_>, Vec<_>) = (0..4)
                    .filter_map(latest)
                    .partition(|&cause| !events.iter().any(|&other| is_between(cause, other)));
                has_lost |= !implied.is_empty();
                let clock: serde_json::Map<_, _> =
                    direct.iter().map(|&(process, rank)| (process.to_string(), json!(rank))).collect();
                json!({"process": event.0, "clock": clock})
            })
            .collect();
        rng.shuffle(&mut records);
        let log = lines(records);
        assert_eq!(ask(&log, &["lattice"]).status, if has_lost { 2 } else { 0 });
        assert_eq!(ask(&log, &["lattice", "--repair"]).json()["cuts"], execution.cuts().len().to_string());
    });
}

#[test]
fn init_goes_to_the_processes_that_log_the_variable_unless_the_log_gives_one() {
    let log = with(r#"{"process":"c","clock":{},"vars":{"x":5}}"#);
    assert!(
        ask(&log, &["possibly", "a.x == 0 && c.x == 5 && count(p: defined(p.x)) == 2", "--init", "x=0"])
            .verdict()
    );
    assert!(ask(&log, &["finally", "count(p: p.fresh) == 3", "--init", "fresh=TRUE"]).verdict());
}

#[test]
fn a_value_that_is_left_out_gets_a_note_and_each_line_counts_once() {
    let output = ask("a {\"a\":1}\nstate:\nx=3\na {\"a\":2}\nstop\n", &["summary", "--strict"]);
    output.says(0, &["note:", "`x=3`", "<stdin>:3"]);
    assert_eq!(output.json()["skipped_lines"], 1);
    let regex = r"<(?<host>\w) (?<clock>{.*?})>";
    let output = ask("one <a {\"a\":1}> two <a {\"a\":2}> three\n", &["summary", "--regex", regex]);
    assert_eq!(output.json()["skipped_lines"], 1);
}
