//! Figure 1 of the Interaction Analyzer paper: the questions that finding a planted root cause takes.

use fastrand::Rng;

use crate::clocks::{Clocks, Event};
use crate::measure::{Bench, header};

const PROCESSES: usize = 8;
const TRIALS: usize = 40;

/// A fault that spreads to the whole future of its cause.
struct Fault<'a> {
    clocks: &'a Clocks,
    cause: Event,
    symptom: Event,
}

impl Fault<'_> {
    fn is_wrong(&self, event: Event) -> bool {
        self.clocks.reaches(self.cause, event)
    }

    fn half_walk(&self, bench: &Bench, log: &str) -> usize {
        let first_wrong = |process: usize| {
            self.clocks.0[process].partition_point(|clock| clock[self.cause.process] < self.cause.counter)
        };
        let cases: String = (0..PROCESSES)
            .map(|process| format!("p{process}:*) first={};; ", first_wrong(process)))
            .collect();
        let test = format!("case $CUTLINE_EVENT in {cases}esac; [ ${{CUTLINE_EVENT#*:}} -lt $first ]");
        let json = bench.once(&format!("why {} --test '{test}' --json {log}", name(self.symptom))).json();
        assert_eq!(json["cause"], name(self.cause));
        json["questions"].as_u64().unwrap() as usize
    }

    /// The paper's baseline: back from the symptom, each time to a random direct cause that proves wrong.
    fn random_walk(&self, random: &mut Rng) -> usize {
        let (mut at, mut questions) = (self.symptom, 0);
        loop {
            let known = self.clocks.of(at).iter().enumerate();
            let latest: Vec<_> = known
                .map(|(process, &counter)| Event {
                    process,
                    counter: counter - u32::from(process == at.process),
                })
                .collect();
            let is_direct = |cause: &Event| {
                cause.counter > 0
                    && latest.iter().all(|other| other == cause || !self.clocks.reaches(*cause, *other))
            };
            let mut causes: Vec<_> = latest.iter().copied().filter(is_direct).collect();
            random.shuffle(&mut causes);
            match causes.iter().inspect(|_| questions += 1).find(|&&cause| self.is_wrong(cause)) {
                Some(&cause) => at = cause,
                None => return questions,
            }
        }
    }

    /// A stronger baseline: any suspect at random, with Half-Walk's pruning after each answer.
    fn random_suspect(&self, random: &mut Rng) -> usize {
        let (mut suspects, mut questions) = (self.clocks.past(self.symptom), 0);
        suspects.retain(|&event| event != self.symptom);
        while let Some(&asked) = random.choice(&suspects) {
            questions += 1;
            suspects
                .retain(|&event| event != asked && self.clocks.reaches(event, asked) == self.is_wrong(asked));
        }
        questions
    }
}

fn name(event: Event) -> String {
    format!("p{}:{}", event.process, event.counter)
}

pub fn questions(bench: &Bench) {
    let log = bench.simulate("mutex", 16, 1_000_000, "");
    let reading = bench.fastest(&[format!("summary {log}")])[0].seconds;
    let last = &bench.once(&format!("summary --json {log}")).json()["processes"]["p0"];
    let why = bench
        .once(&format!("why p0:{last} --test '[ ${{CUTLINE_EVENT#*:}} -lt 30000 ]' --json {log}"))
        .json();
    let pick = why["longest_pick_seconds"].as_f64().unwrap();
    println!(
        "\nOn {log} the slowest pick takes {:.0} µs, 1/{:.0} of the time to read it.",
        pick * 1e6,
        reading / pick
    );

    header(&["Events", "log₂", "Half-Walk", "Random suspect", "Random walk back"]);
    let mut random = Rng::with_seed(1);
    for events in [200, 2000, 20_000, 200_000] {
        let log = bench.simulate("mutex", PROCESSES, events, "");
        let clocks = Clocks::read(&bench.path(&log), PROCESSES);
        let symptom = Event { process: 0, counter: clocks.0[0].len() as u32 - 1 };
        let (past, mut totals) = (clocks.past(symptom), [0; 3]);
        for _ in 0..TRIALS {
            let fault = Fault { clocks: &clocks, cause: *random.choice(&past).unwrap(), symptom };
            let counts = [
                fault.half_walk(bench, &log),
                fault.random_suspect(&mut random),
                fault.random_walk(&mut random),
            ];
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        }
        let [half, suspect, walk] = totals.map(|total| total as f64 / TRIALS as f64);
        println!("| {events} | {:.1} | {half:.1} | {suspect:.1} | {walk:.0} |", (past.len() as f64).log2());
    }
}
