//! Logs as services write them, read with no flag.

use fastrand::Rng;
use serde_json::{Value as Json, json};

use crate::support::{Folder, ask, for_seeds, run};

/// Each gives a line from the seconds of its time, and its message.
const LOGGERS: [fn(&str, &str) -> String; 9] = [
    |at, text| format!("2026-03-04 10:15:{} - app.raft - INFO - {text}", at.replace('.', ",")),
    |at, text| format!("\x1b[2m2026-03-04T10:15:{at}Z\x1b[0m \x1b[32m INFO\x1b[0m app::raft: {text}"),
    |at, text| format!("I0304 10:15:{at}   16371 main.go:55] {text}"),
    |at, text| format!("[10:15:{at}] INFO (13742): {text}"),
    |at, text| format!("26/03/04 10:15:{at} INFO org.example.Node: {text}"),
    |at, text| format!("Mar 04, 2026 10:15:{at} AM org.example.Node run\nINFO: {text}"),
    |at, text| format!("time=2026-03-04T10:15:{at}Z level=info msg={}", json!(text)),
    |at, text| {
        json!({"asctime": format!("2026-03-04 10:15:{at}"), "message": text, "process": 1}).to_string()
    },
    |at, text| format!(r#"{{"timestamp":17726193{at},"fields":{{"message":{}}}}}"#, json!(text)),
];
const TRACE: [&str; 4] = ["panic: boom", "", "goroutine 1 [running]:", "\tmain.go:9 x=1"];

#[derive(Clone, Copy, PartialEq)]
enum Envelope {
    None,
    Docker,
    Cri,
    Compose,
    Kubectl,
    Syslog,
    Journal,
}

impl Envelope {
    const ALL: [Self; 7] =
        [Self::None, Self::Docker, Self::Cri, Self::Compose, Self::Kubectl, Self::Syslog, Self::Journal];

    fn is_shared(self) -> bool {
        !matches!(self, Self::None | Self::Docker | Self::Cri)
    }

    /// A runtime may cut the line in two.
    fn wrap(self, process: &str, at: &str, line: &str, rng: &mut Rng) -> String {
        let time = format!("2026-03-04T10:15:{at}000000Z");
        let (first, last) =
            line.split_at(line.floor_char_boundary(rng.usize(..=3 * line.len()) % (line.len() + 1)));
        let (first, last) = if first.contains('\x1b') || rng.bool() { ("", line) } else { (first, last) };
        let piece = |text: String| if first.is_empty() { String::new() } else { text + "\n" };
        let docker = |log: &str| json!({"log": log, "stream": "stderr", "time": time}).to_string();
        let text = match self {
            Self::None => line.to_owned(),
            Self::Docker => piece(docker(first)) + &docker(&format!("{last}\n")),
            Self::Cri => piece(format!("{time} stdout P {first}")) + &format!("{time} stdout F {last}"),
            Self::Compose => format!("{process:6} | {line}"),
            Self::Kubectl => format!("[pod/{process}/app] {time} {line}"),
            Self::Syslog => format!("<30>1 {time} {process} app 812 - - {line}"),
            Self::Journal => {
                let time = format!("17726193{}000", at.replace('.', ""));
                json!({"__REALTIME_TIMESTAMP": time, "_HOSTNAME": process, "MESSAGE": line}).to_string()
            }
        };
        text + "\n"
    }
}

fn timeline(folder: &Folder, flags: &[&str]) -> Vec<Json> {
    let output = folder.run(&[&["timeline", "--json", "."], flags].concat());
    output.says(0, &[]);
    output.lines()
}

#[test]
fn any_logger_in_any_envelope_gives_its_records_in_order_of_time() {
    let mut round = 0;
    for_seeds((LOGGERS.len() * Envelope::ALL.len()) as u64, |rng| {
        let (logger, envelope) = (LOGGERS[round % LOGGERS.len()], Envelope::ALL[round % Envelope::ALL.len()]);
        round += 1;
        // Some files are long enough to be read in chunks.
        let count = if round % 4 == 0 { 4000 } else { 12 };
        let (mut files, mut expected) = ([String::new(), String::new()], Vec::new());
        let mut owed: [Vec<(String, &str)>; 2] = Default::default();
        for step in 0..count {
            let (own, at) = (
                if step < 2 { step } else { rng.usize(..2) },
                format!("{:02}.{:03}", step / 100, step % 100 * 10 + 1),
            );
            let (mut text, names) = (format!("step {step} é"), ["a", "b"]);
            let mut write = |own: usize, at: &str, line: &str, rng: &mut Rng| {
                files[if envelope.is_shared() { 0 } else { own }] +=
                    &envelope.wrap(names[own], at, line, rng);
            };
            // The other's record may come between a record and its stack trace.
            owed[own].drain(..).for_each(|(at, line)| write(own, &at, line, rng));
            logger(&at, &text).lines().for_each(|line| write(own, &at, line, rng));
            owed[1 - own].drain(..).for_each(|(at, line)| write(1 - own, &at, line, rng));
            if step + 1 < count && rng.u8(..3) == 0 {
                owed[own].extend(TRACE.map(|line| (at.clone(), line)));
                text += &format!("\n{}", TRACE.join("\n"));
            }
            expected.push(json!([names[own], text]));
        }
        let folder = Folder::with(&[("a.log", &files[0]), ("b.log", &files[1])]);
        let found = timeline(&folder, &[]);
        let found: Vec<_> = found.iter().map(|event| json!([event["process"], event["text"]])).collect();
        assert_eq!(found.iter().zip(&expected).find(|(one, other)| one != other), None, "{:.600}", files[0]);
        assert_eq!(found.len(), expected.len());
    });
}

#[track_caller]
fn holds(log: &str, predicate: &str) {
    let folder = Folder::with(&[("a.log", log)]);
    let output = folder.run(&["finally", predicate, "a.log"]);
    assert_eq!(output.status, 0, "{output:?}");
}

#[test]
fn levels_loggers_words_and_trailing_objects_are_variables() {
    holds(
        "2026-03-04T10:15:00Z\tWARN\tapp/main.go:42\tup n=2\t{\"term\": 1}",
        r#"a.term + a.n == 3 && a.level == "WARN" && a.logger == "app/main.go:42" && a.event == "up n=2""#,
    );
    holds(
        r#"<27>1 2026-03-04T10:15:00Z n1 app 812 - [x@1 term="1" s="a\]\"b"][y@1 n="2"] one#012two"#,
        r#"n1.term + n1.n == 3 && n1.s == "a]\"b" && n1.level == "err" && n1.event == "one\ntwo""#,
    );
    holds(
        r#"{"instant":{"epochSecond":1772619300,"nanoOfSecond":5000000},"message":"up"}"#,
        r#"a.time == "1772619300.005""#,
    );
    holds(
        r#"{"@timestamp":"2026-03-04T10:15:00Z","time":0.2,"event":{"kind":"x"},"message":"up"}"#,
        r#"a.event == "up""#,
    );
    holds(r#"{"timestamp":"2026-03-04T10:15:00Z","fields":{"message":"up","term":1}}"#, "a.term == 1");
    holds("  _ _\nv1.2\n[2026-03-04 10:15:00] up\n", r#"a.event == "up""#);
    assert_eq!(ask("panic: boom\n10:15:00 up\n", &["finally", "stdin.seen(/panic|down/)"]).status, 3);
}

#[test]
fn a_file_with_several_hosts_has_several_processes_wherever_the_second_starts() {
    let line =
        |host: &str| format!("{}\n", json!({"time": 1772619300250_u64, "hostname": host, "msg": "up"}));
    let processes = |log: String| ask(log, &["summary"]).json()["processes"].clone();
    assert_eq!(processes(line("n1").repeat(2)), json!({"stdin": 2}));
    assert_eq!(processes(line("n1") + &line("n2")), json!({"n1": 1, "n2": 1}));
    assert_eq!(processes(line("n1").repeat(900) + &line("n2")), json!({"n2": 1, "stdin": 900}));
    assert_eq!(
        processes("Mar  4 10:15:00 n1 app: up\nMar  4 10:15:00 n2 app: up\n".into()),
        json!({"n1": 1, "n2": 1})
    );
}

#[test]
fn each_run_of_compose_is_an_execution() {
    let run = "Attaching to web-1\nweb-1  | 10:15:00 up\nweb-1  | 10:15:01 down\nweb-1 exited with code 0\n";
    let runs = ask(run.repeat(2), &["summary"]).lines();
    assert_eq!(
        runs.iter().map(|run| run["processes"].to_string()).collect::<Vec<_>>(),
        [r#"{"web-1":2}"#; 2]
    );
}

#[test]
fn the_kubelets_folders_name_the_pod() {
    let line = "2026-01-05T10:00:01.000000000Z stdout F up\n";
    let folder = Folder::with(&[
        ("shop_a_0f/app/0.log", line),
        ("shop_a_0f/proxy/0.log", line),
        ("shop_b_1e/app/1.log.20260105-100000", line),
    ]);
    let summary = folder.run(&["summary", "--json", "."]).json();
    assert_eq!(summary["processes"], json!({"a": 2, "b": 1}));
    let reading = json!({"layout": "text in CRI", "process": "the pod in its path", "time": "the envelope", "text": "the rest of the line", "continued_lines": 0});
    assert_eq!(summary["files"]["./shop_a_0f/app/0.log"], reading);
}

#[test]
fn a_date_that_could_be_read_otherwise_is_an_error_that_its_pattern_mends() {
    for (first, second, pattern) in
        [("03/04/2026", "04/04/2026", "%d/%m/%Y %T"), ("30/06/09", "01/07/09", "%d/%m/%y %T")]
    {
        let folder = Folder::with(&[
            ("a.log", &format!("{first} 23:59:59 up\n")),
            ("b.log", &format!("{second} 00:00:01 up\n")),
        ]);
        let question = ["finally", "b.now() - a.now() == 2s", "."];
        folder.run(&question).says(2, &["--time-format"]);
        folder.run(&["summary", "."]).says(2, &["--time-format"]);
        folder.run(&[&question[..], &["--time-format", pattern]].concat()).says(0, &[]);
    }
}

#[test]
fn what_is_half_understood_is_refused_at_its_line() {
    let log = "10:15:00 up\nn1 10:15:01 enter\nn2 10:15:02 enter\n";
    ask(log, &["summary"]).says(2, &["n1 10:15:01 enter", "--regex"]);
    let json = r#"{"ts":1772619300,"msg":"up"}"#;
    for damaged in [&json[..9], &json[4..]] {
        ask(format!("{json}\n{damaged}\n{json}\n"), &["summary"]).says(2, &["<stdin>:2"]);
    }
}

/// etcd's own lines have microseconds, and those of its Raft whole seconds.
#[test]
fn a_logger_that_writes_fewer_digits_gets_no_precision_from_its_neighbour() {
    let log = |second: u8, text| {
        format!(
            "2026-03-04 10:15:00.123456 I | etcdmain: start\nraft2026/03/04 10:15:0{second} INFO: {text} at term 1\n"
        )
    };
    let is_possible = |second| {
        let a = log(1, "became leader") + "raft2026/03/04 10:15:02 INFO: became follower at term 2\n";
        let spec = "[[rule]]\nmatch = '/became (?<role>\\w+)/'";
        let folder =
            Folder::with(&[("a.log", &a), ("b.log", &log(second, "became leader")), ("spec.toml", spec)]);
        folder
            .run(&[
                "possibly",
                r#"count(p: p.role == "leader") > 1"#,
                ".",
                "--spec",
                "spec.toml",
                "--skew",
                "5ms",
                "--json",
            ])
            .verdict()
    };
    assert_eq!([3, 4].map(is_possible), [true, false]);
}

#[test]
fn the_timeline_respects_the_order_and_marks_what_is_concurrent() {
    for_seeds(40, |rng| {
        let width = rng.usize(2..5);
        let execution = crate::support::generate::execution(rng, width, 24);
        let rows = ask(execution.log(), &["timeline"]).lines();
        let events: Vec<_> = rows.iter().map(|row| execution.event(&row["name"])).collect();
        assert_eq!(events.len(), execution.events().len());
        for (at, &event) in events.iter().enumerate() {
            assert!(events[..at].iter().all(|&earlier| !execution.reaches(event, earlier)));
            let is_beside = |&other: &_| {
                other != event && !execution.reaches(event, other) && !execution.reaches(other, event)
            };
            assert_eq!(
                rows[at]["concurrent"],
                events[at.saturating_sub(1)..events.len().min(at + 2)].iter().any(is_beside)
            );
        }
    });
}

#[test]
fn the_timeline_is_narrowed_by_times_events_and_conditions() {
    let folder = Folder::with(&[
        ("a.log", "2026-03-04 10:15:01.5 one\n2026-03-04 10:15:04.5 four\n"),
        ("b.log", "2026-03-04 10:15:02.5 two\n2026-03-04 10:15:03.5 three\n"),
    ]);
    let texts = |flags: &[&str]| {
        timeline(&folder, flags).iter().map(|row| row["text"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(texts(&["--from", "10:15:02", "--to", "2026-03-04 10:15:03"]), "two three");
    assert_eq!(texts(&["--from", "b:2"]), "three four");
    assert_eq!(texts(&["--where", "/o/", "--to", "b:2"]), "one two");
    assert_eq!(texts(&["--around", "b:1", "--context", "1"]), "one two three");
}

#[test]
fn a_long_timeline_has_each_line_in_order_and_each_date_once() {
    // The rows are made a thousand at a time. One day starts with such a page, and one within one.
    let day = |number: usize| 4 + usize::from(number >= 17_000) + usize::from(number >= 18_500);
    let line = |number| format!("2026-03-0{} 10:15:00.{number:06} row{number}\n", day(number));
    let log = |odd| (0..20_000).filter(|number| number % 2 == odd).map(line).collect::<String>();
    let shown = Folder::with(&[("a.log", &log(0)), ("b.log", &log(1))]).run(&["timeline", "."]).stdout;
    let mut wanted = Vec::new();
    for number in 0..20_000 {
        wanted.extend(
            (number == 0 || day(number) != day(number - 1)).then(|| format!("2026-03-0{}", day(number))),
        );
        wanted.push(format!("row{number}"));
    }
    assert!(shown.lines().skip(1).map(|line| line.rsplit(' ').next().unwrap()).eq(&wanted));
}

#[test]
fn a_witness_offers_the_timeline_around_it() {
    let answer =
        run(&["possibly", "count(p: p.cs) >= 2", "lock-race.jsonl", "--init", "x=1", "--timeout", "9s"])
            .stdout;
    let offer = answer.lines().find_map(|line| line.strip_prefix("Around it: cutline ")).unwrap();
    let words = shlex::split(offer).unwrap();
    let shown = run(&words.iter().map(String::as_str).collect::<Vec<_>>()).stdout;
    assert!(shown.lines().any(|line| line.contains("> ") && line.contains("bob:2")), "{shown}");
}
