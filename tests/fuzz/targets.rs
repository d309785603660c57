//! What the fuzzer runs. An error is fine; a panic, a hang or a contradiction is not.

use std::sync::LazyLock;
use std::time::Duration;

use cutline::{Execution, Predicate};

const PATIENCE: Duration = Duration::from_millis(200);

/// Every type, unset values, and integers that can overflow.
const LOG: &str = r#"
{"process":"a","clock":{},"vars":{"x":1,"up":false,"s":"é"}}
{"process":"a","clock":{"a":1},"event":"term 1","vars":{"x":9223372036854775807,"up":true}}
{"process":"b","clock":{"b":1},"event":"open","vars":{"x":-2,"up":true,"s":[1]}}
{"process":"b","clock":{"a":1,"b":2},"event":"close","vars":{"x":0.5,"up":null}}
{"process":"c","clock":{"c":1},"event":"term 2","vars":{"x":0,"up":true,"s":"t"}}
{"process":"a","clock":{"a":2,"c":1},"event":"open","vars":{"x":3,"up":false}}
"#;

/// Returns whether both questions got a verdict.
fn ask(execution: &Execution, predicate: &Predicate) -> bool {
    let answers = [execution.possibly(predicate), execution.definitely(predicate)];
    let verdicts =
        answers.map(|answer| answer.map(|verdict| verdict.holds()).map_err(|error| error.to_string()));
    assert_ne!(verdicts, [Ok(Some(false)), Ok(Some(true))], "what is inevitable is possible");
    verdicts.iter().all(|verdict| matches!(verdict, Ok(Some(_))))
}

/// Returns whether the log was read and answered.
pub fn log(bytes: &[u8]) -> bool {
    static PREDICATE: LazyLock<Predicate> =
        LazyLock::new(|| Predicate::parse("count(p: p.times(true) % 2 == 1) >= 2").unwrap());
    match Execution::parse(bytes) {
        Ok(execution) => {
            execution.warnings().for_each(|warning| assert_ne!(warning.to_string(), ""));
            ask(&execution.with_timeout(PATIENCE), &PREDICATE)
        }
        Err(error) => {
            assert_ne!(error.to_string(), "");
            false
        }
    }
}

/// Returns whether the predicate was parsed and answered.
pub fn predicate(bytes: &[u8]) -> bool {
    static EXECUTION: LazyLock<Execution> =
        LazyLock::new(|| Execution::parse(LOG).unwrap().with_timeout(PATIENCE));
    match Predicate::parse(&String::from_utf8_lossy(bytes)) {
        Ok(predicate) => ask(&EXECUTION, &predicate),
        Err(error) => {
            assert_ne!(error.to_string(), "");
            false
        }
    }
}
