//! Values of every type, at the edges of their ranges.

use crate::support::{ask, command, finish};

const LONG: &str = r#"
{"process":"a","clock":{"a":1},"id":100000000000000000001,"body":{"id":100000000000000000001}}
{"process":"b","clock":{"b":1},"id":100000000000000000002,"body":{"id":100000000000000000002},"low":-9223372036854775809}
"#;

#[test]
fn integers_keep_every_digit() {
    let converted = finish(command(".".as_ref(), &["convert", "-"]), LONG).stdout;
    let uploaded = finish(command(".".as_ref(), &["convert", "--to", "shiviz", "-"]), LONG).stdout;
    for log in [LONG, &converted, &uploaded] {
        for predicate in [
            "a.id < b.id && a.body != b.body && a.body.id == a.id",
            "a.id == 100000000000000000001 && a.id > 1e20 && b.id - a.id == 1 && a.id % 10 == 1",
            "b.low < -9223372036854775808 && b.low == -9223372036854775809",
        ] {
            assert!(ask(log, &["finally", predicate]).verdict(), "{predicate} on {log}");
        }
    }
    ask(LONG, &["finally", "a.id + b.id > 0"]).says(2, &["overflow"]);
    assert_eq!(ask(LONG, &["finally", "--for", "t=id", "a.id == t"]).lines().len(), 2);
}

#[test]
fn long_ids_make_no_false_edge() {
    for (send, receive, order) in [
        ("100000000000000000001", "100000000000000000002", "concurrent"),
        ("[100000000000000000001]", "[7, 100000000000000000002]", "concurrent"),
        ("[100000000000000000001]", "100000000000000000001", "before"),
    ] {
        let log = format!("{{\"process\":\"a\",\"send\":{send}}}\n{{\"process\":\"b\",\"recv\":{receive}}}");
        assert_eq!(ask(log, &["order", "a:1", "b:1"]).json()["order"], order);
    }
}

#[test]
fn members_go_with_their_object() {
    let first =
        r#"{"process":"a","clock":{"a":1},"event":{"id":1},"lock":{"held":true,"by":{"id":5}},"locks":1}"#;
    for (second, left) in [
        (r#""lock":null"#, "locks"),
        (r#""vars":{"lock":3}"#, "lock locks"),
        (r#""lock":{"held":false}"#, "lock lock.held locks"),
        (r#""lock.by":{}"#, "lock lock.by lock.held locks"),
        (r#""event":{"id":2}"#, "event.id lock lock.by lock.by.id lock.held locks"),
    ] {
        let log = format!("{first}\n{{\"process\":\"a\",\"clock\":{{\"a\":2}},{second}}}");
        let names = ["event.id", "lock", "lock.by", "lock.by.id", "lock.held", "locks"];
        for command in [&["possibly"][..], &["watch", "possibly"]] {
            let is_left = |name: &&str| {
                let predicate = format!("a.times(true) == 2 && defined(a.{name})");
                ask(&log, &[command, &[&predicate]].concat()).verdict()
            };
            assert_eq!(names.into_iter().filter(is_left).collect::<Vec<_>>().join(" "), left, "{second}");
        }
        let shown = ask(&log, &["why", "a:2", "--test", "echo $CUTLINE_VARS"]).stderr;
        assert!(shown.contains("lock.by.id"), "{shown}");
        let log = format!("{log}\n{{\"process\":\"a\",\"clock\":{{\"a\":3}}}}");
        let shown = ask(&log, &["why", "a:3", "--is-right", "a:1", "--test", "echo $CUTLINE_VARS"]).stderr;
        assert_eq!(shown.contains("lock.by.id"), left.contains("lock.by.id"), "{shown}");
    }
}
