//! A million spans over 2,000 instances.

use std::io::Write;

use crate::measure::{Bench, ROUNDS};
use crate::reading::{parse_value, seconds_for_lines};
use crate::span_files::{Span, otlp_json, otlp_protobuf};

/// Five spans a request, as each service exports them. Each stores and then indexes, and one in 1,000 does not wait between.
pub fn each_export(
    traces: u64,
    mut take: impl FnMut(usize, &[Span]) -> std::io::Result<()>,
) -> std::io::Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    for trace in 1..=traces {
        let span = |(service, instance): (&str, usize),
                    name,
                    kind,
                    id,
                    parent: Option<u64>,
                    [start, end]: [u64; 2]| Span {
            service: service.to_owned(),
            instance,
            trace,
            name,
            kind,
            id: 8 * trace + id,
            parent: parent.map(|parent| 8 * trace + parent),
            start: 1000 * (3 * trace + start),
            end: Some(1000 * (3 * trace + end)),
            ..Span::default()
        };
        let (api, kind) = (("api", rng.usize(..20)), if trace % 1000 == 0 { "producer" } else { "client" });
        let exports = [
            &[
                span(api, "order", "server", 0, None, [0, 40]),
                span(api, "call", kind, 1, Some(0), [1, 15]),
                span(api, "call", "client", 2, Some(0), [20, 35]),
            ][..],
            &[span(("store", rng.usize(..990)), "store", "server", 3, Some(1), [2, 12])],
            &[span(("index", rng.usize(..990)), "index", "server", 4, Some(2), [21, 31])],
        ];
        exports.into_iter().enumerate().try_for_each(|(service, spans)| take(service, spans))?;
    }
    Ok(())
}

pub fn write_requests(bench: &Bench) -> std::io::Result<()> {
    let (mut json, mut protobuf) = (bench.create("spans.jsonl"), bench.create("spans.pb"));
    each_export(200_000, |_, spans| {
        writeln!(json, "{}", otlp_json(spans))?;
        protobuf.write_all(&otlp_protobuf(spans))
    })?;
    json.flush().and(protobuf.flush())
}

pub fn million(bench: &Bench) {
    write_requests(bench).unwrap();
    for (name, check) in [
        ("never.toml", "never = 'started(/index/) > finished(/store/)'"),
        ("before.toml", "before = { first = '/store/', then = '/index/' }"),
    ] {
        let spec = format!("[input]\nper_trace = true\n[[check]]\nname = 'stored first'\n{check}\n");
        std::fs::write(bench.path(name), spec).unwrap();
    }
    bench.against_first(&[
        "summary spans.jsonl",
        "summary spans.pb",
        "possibly 'started(/index/) > finished(/store/)' --per-trace spans.jsonl",
        "check never.toml spans.jsonl",
        "check before.toml spans.jsonl",
        "range 'open(/order/)' spans.jsonl",
    ]);
    let values =
        (0..ROUNDS).map(|_| seconds_for_lines(bench, "spans.jsonl", parse_value)).fold(f64::MAX, f64::min);
    let [json, protobuf] = ["spans.jsonl", "spans.pb"].map(|log| bench.megabytes(log));
    println!(
        "\nThe files have {json:.0} and {protobuf:.0} MB. `serde_json::Value` parses the first in {values:.2} s."
    );
}

/// Each service has a file of its own, so every trace is in all three.
pub fn past_memory(bench: &Bench) {
    let spec = "[input]\nper_trace = true\n[[check]]\nname = 'stored first'\nnever = 'started(/index/) > finished(/store/)'";
    std::fs::write(bench.path("spec.toml"), spec).unwrap();
    for millions in [3, 30] {
        std::fs::create_dir_all(bench.path(&format!("{millions}M"))).unwrap();
        let mut files = [0, 1, 2].map(|service| bench.create(&format!("{millions}M/{service}.jsonl")));
        each_export(200_000 * millions, |service, spans| writeln!(files[service], "{}", otlp_json(spans)))
            .unwrap();
    }
    bench.against_first(&[
        "check spec.toml 3M --max-memory 8G",
        "check spec.toml 3M --max-memory 300M",
        "check spec.toml 30M --max-memory 300M",
        "summary 3M --max-memory 8G",
        "summary 3M --max-memory 300M",
        "summary 30M --max-memory 300M",
    ]);
    std::fs::remove_dir_all(bench.path("30M")).unwrap();
}

/// One request whose children all overlap.
pub fn parallel_children(bench: &Bench) {
    let question = |count: u64| {
        let span = |name, id, parent, start, end| Span {
            service: "api".to_owned(),
            trace: 1,
            name,
            kind: "internal",
            id,
            parent,
            start,
            end: Some(end),
            ..Span::default()
        };
        let children = (2..count + 2).map(|id| span("work", id, Some(1), id, count + id));
        let spans: Vec<_> = children.chain([span("order", 1, None, 0, 3 * count)]).collect();
        let name = format!("children-{count}.jsonl");
        std::fs::write(bench.path(&name), format!("{}\n", otlp_json(&spans))).unwrap();
        format!("range 'open(/work/)' {name}")
    };
    bench.against_first(&[10_000, 20_000, 40_000].map(question).each_ref().map(String::as_str));
}
