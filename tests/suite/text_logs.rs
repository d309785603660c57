//! The logs of GoVector and ShiViz, where a message can look like anything.

use serde_json::{Value as Json, json};

use crate::support::{ask, for_seeds, generate};

const REGEX: &str = r"(?<host>\S*) (?<clock>{.*})\n(?<event>.*)";

/// The processes of each execution, and their numbers of events.
fn sizes(log: &str, flags: &[&str]) -> Json {
    let output = ask(log, &[&["summary", "--strict"], flags].concat());
    assert_eq!(output.status, 0, "{output:?} on\n{log}");
    output.lines().iter().map(|line| line["processes"].clone()).collect()
}

const DISGUISES: [&str; 8] = [
    "71 Lock {}",
    r#"72 Lock {"Key":"k"}"#,
    "Begin {}",
    r#"stock {"stock":1}"#,
    r#"stock {"stock":3}"#,
    r#"a {"a":9999}"#,
    "=== starting ===",
    "all is done {}",
];

#[test]
fn a_line_in_a_messages_place_is_a_message() {
    for_seeds(60, |rng| {
        let (execution, padding) =
            (generate::execution(rng, 3, 14), if rng.u8(..10) == 0 { 60_000 } else { 0 });
        let (mut clock_first, mut message_first, mut expected) = (String::new(), String::new(), Vec::new());
        for (index, event) in execution.events().into_iter().enumerate() {
            // Long messages spread the log over several chunks.
            let plain = format!("step{}", "!".repeat(padding));
            let text =
                if index == 0 || rng.bool() { &plain } else { DISGUISES[rng.usize(..DISGUISES.len())] };
            let record = execution.record(event);
            let header = format!("{} {}", record["process"].as_str().unwrap(), record["clock"]);
            clock_first += &format!("{header}\n{text}\n");
            message_first += &format!("{text}\n{header}\n");
            expected.push((execution.name(event), text.to_owned()));
        }
        let uploaded = format!("{REGEX}\n\n{clock_first}");
        for (log, flags) in [
            (&clock_first, &[][..]),
            (&message_first, &[]),
            (&uploaded, &[]),
            (&clock_first, &["--regex", REGEX]),
        ] {
            let graph = ask(log, &[&["graph", "--strict"], flags].concat()).json();
            let text = |node: &Json, key: &str| node[key].as_str().unwrap().to_owned();
            let found: Vec<_> = graph["nodes"]
                .as_array()
                .unwrap()
                .iter()
                .map(|node| (text(node, "name"), text(node, "text")))
                .collect();
            assert!(found == expected, "{flags:?} on\n{}", log.replace('!', ""));
        }
    });
}

#[test]
fn an_event_may_lack_its_message() {
    for (log, expected) in [
        ("a {\"a\":1}\na {\"a\":2}\nsend\n", json!([{"a": 2}])),
        ("a {\"a\":1}\nb {\"b\":5}\nsend\n", json!([{"a": 1, "b": 1}])),
        ("a {\"a\":1}\nb {\"b\":1}\na {\"a\":4}\nb {\"a\":4,\"b\":2}\n", json!([{"a": 2, "b": 2}])),
        ("a {\"a\":1}\nx\na {\"a\":2}\n\nb {\"b\":7}\n\n", json!([{"a": 2, "b": 1}])),
        ("a {}\nb {}\na {\"a\":1}\nx\nb {\"b\":1}\ny\n", json!([{"a": 1, "b": 1}])),
        ("a {\"a\":1}\n=== two ===\na {\"a\":1}\nx\n", json!([{"a": 1}, {"a": 1}])),
        ("=== 1 ===\nx\na {\"a\":1}\na {\"a\":2}\n=== 2 ===\ny\na {\"a\":1}\n", json!([{"a": 2}, {"a": 1}])),
        ("71 Lock {}\na {\"a\":1}\n72 Lock {}\nb {\"b\":1}\n", json!([{"a": 1, "b": 1}])),
    ] {
        assert_eq!(sizes(log, &[]), expected, "{log}");
    }
}

#[test]
fn names_may_hold_spaces_and_nobody_is_no_process() {
    let log = "node 1 {}\nx=0\n17 node 1 {\"node 1\":1}\nstart\nsome text {}\n2 b {\"2 b\":1}\nstop\n-- {\"2 b\":0}\ninit\n";
    assert_eq!(sizes(log, &[]), json!([{"2 b": 1, "node 1": 1}]));
    assert_eq!(sizes("\"--\" {\"a\":0}\ninit\na {\"a\":1}\nx\n", &["--regex", REGEX]), json!([{"a": 1}]));
}

#[test]
fn a_timestamp_is_the_time_in_nanoseconds() {
    let log = "1000 a {\"a\":1}\nask\n3500 b {\"a\":1,\"b\":1}\nhear\n";
    for log in [log.to_owned(), format!("(?<timestamp>\\d+) {REGEX}\n\n{log}")] {
        assert_eq!(ask(&log, &["slow", "a:1", "b:1"]).json()["seconds"], 2.5e-6);
        assert_eq!(ask(&log, &["slow", "a:1", "b:1", "--time-unit", "ms"]).json()["seconds"], 2.5);
    }
}

#[test]
fn an_upload_header_means_what_it_means_in_shiviz() {
    let (a, b) = ("a {\"a\":1}\nx\n", "b {\"b\":1}\n");
    let (together, apart, twice) =
        (json!([{"a": 1, "b": 1}]), json!([{"a": 1}, {"b": 1}]), json!([{"a": 1}, {"a": 1}]));
    for (log, expected) in [
        (format!("{REGEX}\n--- (?<trace>.*) ---\n--- one ---\n{a}{b}INFO --- in --- y\n"), &together),
        (format!("{REGEX}\n--- (?<trace>.*) ---\n{a}{b}INFO --- in --- y\n"), &together),
        (format!("{REGEX}\r\n #+ \r\n{a}####\r\n{b}y\n"), &apart),
        ("\n<(?<trace>.*)>\n<1>\nx\na {\"a\":1}\n<2>\ny\nb {\"b\":1}\n".to_owned(), &apart),
        // ShiViz would refuse these.
        (format!("{REGEX}\n{a}{b}y\n"), &together),
        (format!("{REGEX}\nA title (unclosed\n{a}{b}y\n"), &together),
        (format!("{REGEX}\nA title\n=== one ===\n{a}=== two ===\n{a}"), &twice),
        (format!("{REGEX}\n^---\n--- one\n{a}--- two\n{a}"), &twice),
        (format!("{REGEX}\n\n[INFO] at noon {a}[INFO] at one {b}y\n"), &together),
    ] {
        assert_eq!(&sizes(&log, &[]), expected, "{log}");
    }
    let lazy = "(?<host>\\w+) (?<clock>{.*}) (?<event>.*?)\n\na {\"a\":1} enter cs=true\n";
    assert!(ask(lazy, &["possibly", "a.cs"]).verdict());
}

#[test]
fn the_marks_of_append_mode_belong_to_one_process_each() {
    let run = |mark: &str, process: &str, events: u64| {
        let records: String =
            (1..=events).map(|counter| format!("{process} {{\"{process}\":{counter}}}\nx\n")).collect();
        format!(" \n=== Execution #{mark}  ===\n{records}")
    };
    let dates = ["Mon Jan  5 10:00:00 UTC 2026", "Mon Jan  5 11:00:00 UTC 2026"];
    for [first, second] in [dates, ["1", "2"]] {
        let merged = [run(first, "a", 1), run(second, "a", 2), run(first, "b", 3), run(second, "b", 4)];
        for header in [String::new(), format!("{REGEX}\n\n"), format!("(?:){REGEX}\n\n")] {
            assert_eq!(sizes(&(header + &merged.concat()), &[]), json!([{"a": 1, "b": 3}, {"a": 2, "b": 4}]));
        }
        ask(merged[..3].concat(), &["summary"]).says(2, &["`a` has 2 executions, but `b` has 1"]);
        assert!(
            ask(run(first, "a", 1) + &merged[2], &["watch", "possibly", "a.seen(/x/) && b.seen(/x/)"])
                .verdict()
        );
    }
    assert_eq!(sizes(&(run("1", "a", 1) + &run("2", "b", 1)), &[]), json!([{"a": 1}, {"b": 1}]));
}
