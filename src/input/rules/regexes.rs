//! The regexes of rules, for text that is nearly always ASCII.
//!
//! There, a regex means the same without Unicode's classes. It then compiles many times as fast, and finds its groups in one
//! pass. The full regex is compiled only if other text comes.

use std::error::Error;
use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::meta::{BuildError, Config, Regex};
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::prefilter::Prefilter;
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, MatchKind, PatternSet};

use crate::execution::LogProblem;

/// Compiled for ASCII text or for any, when it is first needed.
#[derive(Debug, Default)]
struct Lazy {
    for_ascii: OnceLock<Option<Regex>>,
    for_any: OnceLock<Result<Regex, Box<BuildError>>>,
}

impl Lazy {
    fn suiting(&self, text: &str, sources: &[String], config: fn() -> Config) -> Result<&Regex, LogProblem> {
        let compile = |unicode: bool| {
            let unicode = unicode || !sources.iter().all(|source| source.is_ascii());
            let syntax = syntax::Config::new().unicode(unicode).utf8(false);
            Regex::builder()
                .syntax(syntax)
                .configure(config().utf8_empty(false))
                .build_many(sources)
                .map_err(Box::new)
        };
        let narrow = text.is_ascii().then(|| self.for_ascii.get_or_init(|| compile(false).ok()).as_ref());
        let wide = || self.for_any.get_or_init(|| compile(true)).as_ref();
        narrow.flatten().map_or_else(wide, Ok).map_err(|error| {
            let cause = error.source().map_or(error.to_string(), ToString::to_string);
            LogProblem::new(format!("a rule's regex is too large: {cause}"))
        })
    }
}

/// Where each group of a match starts and ends.
pub struct Captured(Vec<Option<NonMaxUsize>>);

impl Captured {
    pub fn range(&self, group: usize) -> Option<Range<usize>> {
        Some(self.0[2 * group]?.get()..self.0[2 * group + 1]?.get())
    }
}

/// The regex of a rule.
#[derive(Debug)]
pub struct RuleRegex {
    source: String,
    /// The number and the name of each group that has one.
    pub groups: Vec<(usize, String)>,
    /// Finds the words that every match starts with.
    beginning: Option<Prefilter>,
    compiled: Lazy,
}

impl RuleRegex {
    pub fn new(source: &str) -> Result<Self, Box<regex_syntax::Error>> {
        let (parsed, mut groups) = (regex_syntax::parse(source)?, Vec::new());
        named_groups(&parsed, &mut groups);
        let beginning = Prefilter::from_hir_prefix(MatchKind::LeftmostFirst, &parsed);
        Ok(Self { source: source.to_owned(), groups, beginning, compiled: Lazy::default() })
    }

    pub fn capture(&self, text: &str) -> Result<Option<Captured>, LogProblem> {
        let sources = std::slice::from_ref(&self.source);
        let regex = self.compiled.suiting(text, sources, Config::new)?;
        let last_group = self.groups.last().map_or(0, |(number, _)| *number);
        let (whole, mut slots) = (Input::new(text), vec![None; 2 * (last_group + 1)]);
        // From a known start it takes one pass, and otherwise three.
        let first = self.beginning.as_ref().and_then(|words| words.find(text.as_bytes(), whole.get_span()));
        let from_first = first.map(|first| whole.clone().range(first.start..).anchored(Anchored::Yes));
        let is_found =
            from_first.iter().chain([&whole]).any(|input| regex.search_slots(input, &mut slots).is_some());
        Ok(is_found.then_some(Captured(slots)))
    }
}

fn named_groups(hir: &regex_syntax::hir::Hir, groups: &mut Vec<(usize, String)>) {
    if let regex_syntax::hir::HirKind::Capture(group) = hir.kind() {
        groups.extend(group.name.as_deref().map(|name| (group.index as usize, name.to_owned())));
    }
    hir.kind().subs().iter().for_each(|part| named_groups(part, groups));
}

/// Tells in one pass which of many regexes match.
#[derive(Debug, Default)]
pub struct RegexSieve {
    sources: Vec<String>,
    /// A lone regex with groups is run for those anyway.
    is_needed: bool,
    compiled: Lazy,
}

impl RegexSieve {
    /// Where there is no regex, every text passes.
    pub fn new<'a>(regexes: impl Iterator<Item = Option<&'a RuleRegex>>) -> Self {
        let regexes: Vec<_> = regexes.collect();
        let is_needed = !matches!(regexes[..], [Some(only)] if !only.groups.is_empty());
        // An empty regex would be reported again at every byte.
        let sources = regexes.iter().map(|regex| regex.map_or("^", |regex| &regex.source).to_owned());
        Self { sources: sources.collect(), is_needed, compiled: Lazy::default() }
    }

    /// The positions of those that may match, in order.
    pub fn matching(&self, text: &str) -> Result<Vec<usize>, LogProblem> {
        const MOST_BYTES: usize = 256 << 20;
        let config = || {
            let all = Config::new().match_kind(MatchKind::All).which_captures(WhichCaptures::None);
            all.nfa_size_limit(Some(MOST_BYTES)).hybrid_cache_capacity(MOST_BYTES / 8)
        };
        if !self.is_needed {
            return Ok(vec![0]);
        }
        let mut found = PatternSet::new(self.sources.len());
        let regex = self.compiled.suiting(text, &self.sources, config)?;
        regex.which_overlapping_matches(&Input::new(text), &mut found);
        Ok(found.iter().take(found.len()).map(|pattern| pattern.as_usize()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_regex_has_a_lower_limit_than_all_together() {
        let fault = RuleRegex::new(r"(?<a>\w{1000})").unwrap().capture("é").err().unwrap();
        assert!(fault.message.contains("limit of 10485760"), "{}", fault.message);
    }

    #[test]
    fn they_match_and_capture_as_the_full_regex_does() {
        let sources = [
            r"(?<a>\w+) (\d)(?<b>\d*)",
            r"(?i)^k(?<a>.)",
            r"\b(?<a>é|\s)\S",
            r"(?<a>\p{Lu}+)",
            r"[^a]$",
            r"\bk(?<a>\d)?(?<b>a|7 )",
            r"(?<a>a )?(?<b>k|é7)\s(\w)",
            r"(?<a>k){0}(?<b>a)|7$",
            "(?i)\u{212a}",
        ];
        let regexes = sources.map(|source| RuleRegex::new(source).unwrap());
        let sieves = [&regexes[..2], &regexes].map(|some| RegexSieve::new(some.iter().map(Some)));
        let mut rng = fastrand::Rng::with_seed(1);
        let full = sources.map(|source| regex::Regex::new(source).unwrap());
        for _ in 0..2000 {
            let text: String = (0..rng.usize(..12))
                .map(|_| ["a", "K", " ", "7", "é", "٣", "\t", "k"][rng.usize(..8)])
                .collect();
            for sieve in &sieves {
                let wanted: Vec<_> =
                    (0..sieve.sources.len()).filter(|&at| full[at].is_match(&text)).collect();
                assert_eq!(sieve.matching(&text).unwrap(), wanted, "{text}");
            }
            for (regex, full) in regexes.iter().zip(&full) {
                let (ours, theirs) = (regex.capture(&text).unwrap(), full.captures(&text));
                for (number, name) in &regex.groups {
                    let found = ours.as_ref().and_then(|groups| groups.range(*number));
                    assert_eq!(
                        found,
                        theirs.as_ref().and_then(|groups| groups.name(name)).map(|it| it.range()),
                        "{text}"
                    );
                }
            }
        }
    }
}
