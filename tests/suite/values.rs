//! Values of every type, at the edges of their ranges.

use std::collections::HashSet;

use fastrand::Rng;

use crate::support::oracle::{Cut, Execution};
use crate::support::typed::{Evaluator, Grower, POOLS, Tree, Value};
use crate::support::{EFFORTS, Output, ask, ask_with_effort, command, finish, for_seeds, generate};

/// An execution in which each state writes one value of a pool.
struct Typed {
    execution: Execution,
    values: Vec<Vec<Value>>,
    log: String,
}

impl Typed {
    fn random(rng: &mut Rng, pool: &[&str]) -> Self {
        let (width, events) = (rng.usize(2..=3), rng.usize(8..=18));
        let (mut execution, mut values) = (generate::execution(rng, width, events), Vec::new());
        for states in &mut execution.states {
            let mut own = Vec::new();
            for state in states {
                let choice = rng.usize(..pool.len());
                own.push(Value::parse(pool[choice]));
                state.written = [("v".to_owned(), format!("#{choice}#").into())].into_iter().collect();
            }
            values.push(own);
        }
        // serde_json cannot hold the long integers, so they go in as text.
        let spell = |log: String, (choice, json)| log.replace(&format!("\"#{choice}#\""), json);
        let log = pool.iter().copied().enumerate().fold(execution.log(), spell);
        Self { execution, values, log }
    }

    fn value(&self, tree: &Tree, cut: &Cut, evaluator: &mut Evaluator) -> Value {
        let values: Vec<_> = self.values.iter().zip(cut).map(|(own, &rank)| own[rank].clone()).collect();
        evaluator.value(tree, &values)
    }

    /// The answers by each method. It may be refused as a typo, or for an overflow if there is one.
    fn answers(&self, arguments: &[&str], methods: &[&str], has_overflow: bool) -> Vec<Output> {
        let planned = EFFORTS.map(|effort| ask_with_effort(&self.log, arguments, effort));
        let forced =
            methods.iter().map(|method| ask(&self.log, &[arguments, &["--method", method]].concat()));
        let is_excused = |output: &Output| {
            let reasons = ["never have the same type", "expected a", "--method names"];
            output.status == 2
                && (reasons.iter().any(|reason| output.stderr.contains(reason))
                    || has_overflow && output.stderr.contains("overflows"))
        };
        planned.into_iter().chain(forced).filter(|output| !is_excused(output)).collect()
    }
}

#[test]
fn every_method_agrees_with_brute_force_on_every_type() {
    let mut methods = HashSet::new();
    for_seeds(100, |rng| {
        let pool = POOLS[rng.usize(..POOLS.len())];
        let typed = Typed::random(rng, pool);
        let Typed { execution, log, .. } = &typed;
        let holds =
            |tree: &Tree, cut: &Cut| typed.value(tree, cut, &mut Evaluator::default()) == Value::Bool(true);
        let mut grower = Grower { rng, pool, width: execution.width() };
        let is_telling = |tree: &Tree| !holds(tree, &execution.bottom()) && !holds(tree, &execution.top());
        let Some(tree) = (0..50).map(|_| grower.condition(2)).find(is_telling) else { return };
        let (text, mut evaluator) = (tree.to_string(), Evaluator::default());
        let mut cuts = execution.cuts();
        cuts.retain(|cut| typed.value(&tree, cut, &mut evaluator) == Value::Bool(true));
        let overflows = evaluator.has_overflowed;
        for output in typed.answers(&["possibly", &text], &["boxes", "min-cut", "enumerate"], overflows) {
            assert_eq!(output.verdict(), !cuts.is_empty(), "{text} gave {output:?} on\n{log}");
            assert!(
                cuts.is_empty() || cuts.contains(&execution.cut(&output.json()["cut"])),
                "{text} on\n{log}"
            );
            methods.insert(output.json()["method"].as_str().unwrap().to_owned());
        }
        let is_inevitable = execution.is_inevitable(|cut| cuts.contains(cut), &[]);
        for output in
            typed.answers(&["definitely", &text, "--observation"], &["reachability", "enumerate"], overflows)
        {
            assert_eq!(output.verdict(), is_inevitable, "{text} gave {output:?} on\n{log}");
            assert!(
                is_inevitable
                    || !execution.replay(&output.json()["observation"]).iter().any(|cut| cuts.contains(cut))
            );
            methods.insert(output.json()["method"].as_str().unwrap().to_owned());
        }
        for output in typed.answers(&["lattice", "--where", &text], &[], overflows).first().iter() {
            assert_eq!(output.json()["cuts"], cuts.len().to_string(), "{text} on\n{log}");
        }
    });
    for method in ["conjunction", "boxes", "min-cut", "reachability", "local-proof", "enumerate"] {
        assert!(methods.contains(method), "{methods:?}");
    }
}

#[test]
fn ranges_agree_with_brute_force_on_every_type() {
    let mut answered = 0;
    for_seeds(40, |rng| {
        let pool = POOLS[rng.usize(2..POOLS.len())];
        let typed = Typed::random(rng, pool);
        let tree = Grower { rng, pool, width: typed.execution.width() }.number(2).unwrap();
        let (text, mut evaluator) = (tree.to_string(), Evaluator::default());
        let mut numbers: Vec<_> =
            typed.execution.cuts().iter().map(|cut| typed.value(&tree, cut, &mut evaluator)).collect();
        numbers.retain(|value| matches!(value, Value::Int(_) | Value::Float(_)));
        for output in
            typed.answers(&["range", &text], &["boxes", "min-cut", "enumerate"], evaluator.has_overflowed)
        {
            let json = output.json();
            answered += 1;
            assert_eq!(json["min"].is_null(), numbers.is_empty(), "{text} on\n{}", typed.log);
            for (end, beyond) in [("min", std::cmp::Ordering::Less), ("max", std::cmp::Ordering::Greater)] {
                if !numbers.is_empty() {
                    let found = typed.value(&tree, &typed.execution.cut(&json[end]["cut"]), &mut evaluator);
                    let is_extreme =
                        numbers.iter().all(|other| other.order(&found).is_some_and(|order| order != beyond));
                    assert!(is_extreme, "{text} gave {json} on\n{}", typed.log);
                }
            }
        }
    });
    assert!(answered > 100, "{answered}");
}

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

#[test]
fn strings_and_booleans_compare_across_processes() {
    for [low, high] in [[r#""v1""#, r#""v2""#], ["false", "true"]] {
        let record = |process, counter, value| {
            format!("{{\"process\":\"{process}\",\"clock\":{{{counter}}},\"v\":{value}}}\n")
        };
        let log = [
            record("a", r#""a":1"#, high),
            record("b", r#""a":1,"b":1"#, low),
            record("a", r#""a":2,"b":1"#, low),
            record("b", r#""a":2,"b":2"#, high),
        ];
        for effort in EFFORTS {
            assert!(ask_with_effort(log.concat(), &["definitely", "a.v > b.v"], effort).verdict());
            assert!(ask_with_effort(log.concat(), &["possibly", "any(p, q: p.v == q.v)"], effort).verdict());
        }
    }
}
