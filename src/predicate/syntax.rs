//! Predicates and temporal formulas as written. Nothing here knows of logs.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use arcstr::ArcStr;

use super::expr::Operator;
use super::keys::KeyId;
use super::pattern::Pattern;
use crate::problem::{Excerpt, Problem};
use crate::value::Value;

/// Text to be parsed, and where the user wrote it.
#[derive(Debug)]
pub struct Text {
    pub source: String,
    pub first_line: usize,
    pub content: String,
}

impl Text {
    /// Text from the command line, which errors call `name`.
    pub fn argument(name: &str, content: &str) -> Arc<Self> {
        Arc::new(Self { source: name.to_owned(), first_line: 1, content: content.to_owned() })
    }
}

#[derive(Clone, Debug)]
pub struct Span {
    pub text: Arc<Text>,
    pub range: Range<usize>,
}

impl Span {
    pub fn whole(text: &Arc<Text>) -> Self {
        Self { text: text.clone(), range: 0..text.content.len() }
    }

    pub fn as_str(&self) -> &str {
        &self.text.content[self.range.clone()]
    }

    pub fn excerpt(&self, label: impl Display) -> Excerpt {
        Excerpt::part(&self.text.source, self.text.first_line, &self.text.content, self.range.clone(), label)
    }

    pub fn problem(&self, message: impl Display) -> Problem {
        Problem::new(message).at(self.excerpt(""))
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Literal(Value),
    Key(KeyId),
    /// `a.x`.
    Read(Subject, ArcStr),
    /// `a.seen(…)` and its like.
    History(Subject, History, Vec<Node>),
    /// `name(p)`.
    Name(Subject),
    Apply(Operator, Vec<Node>),
    /// Two operands. It is not rewritten here, since `a -> G(b)` differs from `!a || G(b)` where `a` is unset.
    Implies(Vec<Node>),
    Quantified(Quantifier, Vec<Binding>, Box<Node>),
    Temporal(Temporal, Vec<Node>),
}

#[derive(Clone, Debug)]
pub struct Subject {
    pub who: Who,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Who {
    Named(ArcStr),
    /// A position among the bindings in scope, outermost first.
    Bound(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum History {
    Seen,
    Times,
    /// Its operands are the start and the end.
    Between,
    /// Its operands are the value and the condition.
    Last,
    Ended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Any,
    All,
    Count,
    Sum,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temporal {
    Always,
    Eventually,
    Next,
    Until,
}

/// A name that a quantifier binds, or `_`.
#[derive(Clone, Debug)]
pub struct Binding {
    pub span: Span,
    pub filter: Option<Pattern>,
    /// The variables read through it.
    pub reads: Vec<ArcStr>,
    pub is_used: bool,
}

impl Node {
    pub fn children(&self) -> &[Self] {
        match &self.kind {
            Kind::History(_, _, nodes)
            | Kind::Apply(_, nodes)
            | Kind::Implies(nodes)
            | Kind::Temporal(_, nodes) => nodes,
            Kind::Quantified(_, _, body) => std::slice::from_ref(body),
            Kind::Literal(_) | Kind::Key(_) | Kind::Read(..) | Kind::Name(_) => &[],
        }
    }

    /// The first node, this one included, that passes `test`.
    pub fn find(&self, test: &impl Fn(&Kind) -> bool) -> Option<&Self> {
        if test(&self.kind) { Some(self) } else { self.children().iter().find_map(|child| child.find(test)) }
    }

    pub fn is_temporal(&self) -> bool {
        self.find(&|kind| matches!(kind, Kind::Temporal(..))).is_some()
    }
}

/// What a text is expected to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    Predicate,
    /// A predicate on one process, for which `_` may stand.
    Local,
    Number,
    Temporal,
}

#[derive(Clone, Debug)]
pub struct Predicate {
    pub root: Node,
    pub grammar: Grammar,
    /// All of the text that was parsed.
    pub span: Span,
    /// In a local predicate, the binding of `_`. It is the outermost one.
    pub each: Option<Binding>,
}
