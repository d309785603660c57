//! The command that repeats one answer alone.

use std::path::PathBuf;

use crate::predicate::Key;
use crate::render::page::{FAINT, paint, plain};
use crate::trace::Trace;
use crate::words::shell_words;

/// The command line, narrowed to one execution and key. `logs` are the arguments that named logs.
pub fn replay(logs: &[PathBuf], trace: &Trace, key_names: &[String], keys: &[Key], more: &[&str]) -> String {
    let given = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let (mut words, mut is_dropped): (Vec<String>, bool) = (vec!["cutline".to_owned()], false);
    for word in given {
        let is_other_run = trace.provenance.path.is_some() && logs.iter().any(|log| *log == *word);
        let is_report = ["--junit", "--html", "--github"].iter().any(|flag| word.starts_with(flag));
        if !std::mem::replace(&mut is_dropped, word == "--junit" || word == "--html")
            && !is_other_run
            && !is_report
        {
            words.push(word);
        }
    }
    words.extend(trace.provenance.path.clone());
    words.extend(
        trace.provenance.number.into_iter().flat_map(|number| ["--execution".to_owned(), number.to_string()]),
    );
    words.extend(more.iter().map(|&word| word.to_owned()));
    words.extend(
        key_names
            .iter()
            .zip(keys)
            .flat_map(|(name, key)| ["--only".to_owned(), format!("{name}={}", key.spelling)]),
    );
    format!("{} {}", paint(FAINT, "Alone:"), plain(shell_words(words)))
}
