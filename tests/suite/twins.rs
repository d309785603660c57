//! Traces that are nearly alike share work. Each must still get the answer of brute force.

use std::collections::HashSet;

use fastrand::Rng;

use crate::spans::{Number, log};
use crate::support::span_files::Span;
use crate::support::traces::{self, Traced};
use crate::support::{Folder, for_seeds};

const TRACES: u64 = 40;

/// Copies of one trace, most of them with one thing changed.
fn near_copies(rng: &mut Rng) -> Vec<Traced> {
    let original = traces::spans(rng, 1, 5, true);
    let copy = |trace| {
        let mut spans: Vec<_> = original.iter().map(|span| Span { trace, ..span.clone() }).collect();
        let span = &mut spans[rng.usize(..original.len())];
        match rng.u8(..8) {
            0 => span.name = if span.name == "read" { "write" } else { "read" },
            1 => span.is_error = !span.is_error,
            2 => span.order = Some(rng.u64(..2)),
            3 => span.link = None,
            4 => span.kind = "internal",
            5 => {
                let swapped = |name: &str| {
                    ["b", "a", name][["a", "b", name].iter().position(|it| *it == name).unwrap()].to_owned()
                };
                spans.iter_mut().for_each(|span| span.service = swapped(&span.service));
            }
            // The same order, in a run that went otherwise.
            6 => spans.iter_mut().filter(|span| span.service == "b").for_each(|span| {
                (span.start, span.end) = (span.start + 2000, span.end.map(|end| end + 2000));
            }),
            _ => {}
        }
        Traced::new(spans, true)
    };
    (1..=TRACES).filter_map(copy).collect()
}

fn folder_of(all: &[Traced]) -> Folder {
    Folder::with(&[("log", &log(&all.iter().flat_map(|traced| traced.spans.clone()).collect::<Vec<_>>()))])
}

#[test]
fn each_gets_the_range_and_the_verdict_of_its_own_lattice() {
    for_seeds(25, |rng| {
        let (all, number) = (near_copies(rng), Number::new(rng));
        let folder = folder_of(&all);
        let ranges = folder.run(&["range", &number.text(), "log", "--per-trace", "--json"]);
        if all.is_empty() || ranges.stdout.is_empty() {
            // The names that it asks for are in no span.
            return assert_eq!(ranges.status, 2);
        }
        let lines = ranges.lines();
        for traced in &all {
            let line = lines.iter().find(|line| line["execution"] == traced.spans[0].trace_id()).unwrap();
            assert_eq!(
                ["min", "max"].map(|end| line[end]["value"].as_i64().unwrap()),
                number.range(traced),
                "{line}"
            );
        }
        let reaching = all.iter().filter(|traced| number.range(traced)[1] >= 1).count();
        let text = folder.run(&["possibly", &format!("{} >= 1", number.text()), "log", "--per-trace"]).stdout;
        let count =
            if reaching > 0 { format!("true for {reaching}") } else { format!("false for {}", all.len()) };
        assert!(
            text.contains(&format!("{count} ")) || text.contains(&format!("{count},")),
            "{count}: {text}"
        );
    });
}

#[test]
fn before_fails_and_is_said_to_have_happened_in_just_those_where_it_does() {
    let mut seen = HashSet::new();
    for_seeds(40, |rng| {
        let all = near_copies(rng);
        let lacks = |Traced { spans, .. }: &Traced, precedes: &dyn Fn(usize, usize) -> bool| {
            let named = |name| (0..spans.len()).filter(move |&at| spans[at].name == name);
            named("write")
                .any(|then| !named("read").any(|first| spans[first].end.is_some() && precedes(first, then)))
        };
        let fails = |own: &&Traced| lacks(own, &|first, then| own.execution.reaches((first, 2), (then, 1)));
        let failing = all.iter().filter(fails).count();
        let folder = folder_of(&all);
        let check = "name = 'c'\nallow_unmatched = true\nbefore = { first = '/read/', then = '/write/' }";
        folder.write("spec.toml", format!("[input]\nper_trace = true\n[[check]]\n{check}"));
        let checked = folder.run(&["check", "spec.toml", "log"]);
        assert_eq!(checked.status, i32::from(failing > 0), "{checked:?}");
        if failing > 0 {
            // With JSON each trace is decided by itself, for its evidence.
            let lines = folder.run(&["check", "spec.toml", "log", "--json"]).lines();
            let happened = lines.iter().filter(|line| line["checks"][0]["happened"] == true).count();
            let rest = failing - happened;
            assert!(checked.stdout.contains(&format!("c  {failing} of")), "{failing}: {checked:?}");
            assert!(
                happened.min(rest) == 0
                    || checked
                        .stdout
                        .contains(&format!("happened in {happened}, and could have happened in {rest} more")),
                "{checked:?}"
            );
            seen.insert((failing < all.len(), happened.min(rest) > 0));
        }
    });
    assert!(seen.contains(&(true, true)), "{seen:?}");
}
