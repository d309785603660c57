//! What each regex of a predicate finds in the log, so that a misspelt one can be reported.

use std::ops::ControlFlow;

use arcstr::ArcStr;

use super::expr::Operator;
use super::keys::KeyTable;
use super::pattern::Pattern;
use super::syntax::{Kind, Node};
use crate::trace::{Trace, Types, Value};

#[derive(Clone, Debug)]
pub struct Sighting {
    pub pattern: Pattern,
    /// The variable that the regex is applied to.
    pub variable: ArcStr,
    is_captured: bool,
    pub matches: usize,
    /// The types of what it captured.
    pub types: Types,
}

#[derive(Clone, Debug, Default)]
pub struct Sightings(pub Vec<Sighting>);

impl Sightings {
    /// An empty record for each regex that is applied to a variable.
    pub fn new(root: &Node) -> Self {
        let mut sightings = Self::default();
        sightings.collect(root);
        sightings
    }

    fn collect(&mut self, node: &Node) {
        if let Kind::Apply(operator @ (Operator::Matches(pattern) | Operator::Capture(pattern)), operands) =
            &node.kind
            && let Kind::Read(_, variable) = &operands[0].kind
        {
            let is_captured = matches!(operator, Operator::Capture(_));
            match self.0.iter_mut().find(|known| known.pattern == *pattern && known.variable == *variable) {
                Some(known) => known.is_captured |= is_captured,
                None => {
                    let (pattern, variable) = (pattern.clone(), variable.clone());
                    self.0.push(Sighting { pattern, variable, is_captured, matches: 0, types: Types::NONE });
                }
            }
        }
        node.children().iter().for_each(|child| self.collect(child));
    }

    /// Looks until each regex has matched, or `captures` times if what it captures matters.
    pub fn search(&mut self, trace: &Trace, keys: &KeyTable, captures: usize) {
        for sighting in &mut self.0 {
            let enough = if sighting.is_captured { captures } else { 1 };
            let (is_text, variable) =
                (sighting.variable == "event", trace.variables.find(&sighting.variable));
            for process in &trace.processes {
                let mut previous = None;
                for entry in &process.entries {
                    if sighting.matches >= enough {
                        break;
                    }
                    let text = match variable.and_then(|variable| process.written(entry, variable)) {
                        _ if is_text && entry.counter > 0 => &entry.text,
                        Some(Value::Text(text)) => text,
                        _ => continue,
                    };
                    if previous.replace(text).is_none_or(|previous| !ArcStr::ptr_eq(previous, text)) {
                        sighting.observe(text, keys);
                    }
                }
            }
        }
    }

    /// The types that a capture of `pattern` has, if it was looked for and found.
    pub fn captured(&self, pattern: &Pattern) -> Option<Types> {
        let found = self.0.iter().filter(|sighting| sighting.pattern == *pattern && sighting.matches > 0);
        found.map(|sighting| sighting.types).reduce(|all, more| all | more)
    }
}

impl Sighting {
    pub fn observe(&mut self, text: &str, keys: &KeyTable) {
        if self.matches > 0 && !self.is_captured || !self.pattern.may_match(text) {
            return;
        }
        let mut note = |captured: &str| {
            self.matches += 1;
            self.types |= Value::typed(captured).map_or(Types::TEXT, |value| value.types());
        };
        match self.pattern.template() {
            None => self.pattern.capture(text, &[]).into_iter().for_each(note),
            Some(template) => {
                let visit = |_, captured| {
                    note(&text[captured]);
                    ControlFlow::<()>::Continue(())
                };
                _ = template.walk(text, |_, rest, choose| keys.offer(rest, choose), visit);
            }
        }
    }
}
