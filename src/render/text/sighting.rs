//! Whether what was found happened, and if not, which order is missing.

use crate::base::page::{Page, STRONG, paint, plain};
use crate::base::value::Nanoseconds;
use crate::base::words::{clip, grouped};
use crate::execution::order::EventId;
use crate::execution::{Execution, Phase};
use crate::run::{Sighting, Totals};

/// As in "`insert` (store)", and what it does: "end", "ends", "ended".
fn subject(execution: &Execution, event: EventId) -> (String, [&'static str; 3]) {
    let (name, verbs) = match execution.span_at(event) {
        Some(at) if at.phase == Phase::Start => {
            (at.store.name(at.record().name), ["start", "starts", "started"])
        }
        Some(at) if at.phase == Phase::End => (at.store.name(at.record().name), ["end", "ends", "ended"]),
        _ => (&execution.entry(event).text, ["happen", "happens", "happened"]),
    };
    (format!("`{}` ({})", clip(name, 60), execution.name(event.process)), verbs)
}

pub fn missing_order(execution: &Execution, events @ [earlier, later]: [EventId; 2]) -> String {
    let [(first, [end, _, ended]), (then, [_, starts, _])] = events.map(|event| subject(execution, event));
    let [own, other] = events.map(|event| execution.span_at(event).map(|at| at.record().trace));
    let place = if own == other { "this trace" } else { "this run" };
    let gap =
        execution.time_of(later).zip(execution.time_of(earlier)).map(|(later, earlier)| later.0 - earlier.0);
    let when =
        gap.filter(|&gap| gap > 0).map_or("first".to_owned(), |gap| format!("{} earlier", Nanoseconds(gap)));
    format!("nothing makes {first} {end} before {then} {starts}; in {place} it {ended} {when}")
}

pub fn write(page: &mut Page, execution: &Execution, sighting: Sighting) {
    page.paragraph(match sighting {
        Sighting::Happened => {
            format!("This {}: the recorded times show it too.", paint(STRONG, "happened"))
        }
        Sighting::CouldHave(events) => {
            let reason = events.map(|events| format!(": {}", plain(missing_order(execution, events))));
            format!("This {}{}.", paint(STRONG, "could have happened"), reason.unwrap_or_default())
        }
    });
}

/// Of many answers.
pub fn counts(totals: &Totals) -> Option<String> {
    let (happened, could_have) = (grouped(totals.happened), grouped(totals.could_have));
    (totals.total() > 1 && totals.happened + totals.could_have > 0)
        .then(|| format!("It happened in {happened}, and could have happened in {could_have} more."))
}
