//! Expressions over values of every type, and their meanings with integers of any size.

use std::cmp::Ordering;
use std::fmt::{self, Display};

use fastrand::Rng;
use num_bigint::BigInt;

use super::oracle::NAMES;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Unset,
    Bool(bool),
    Int(BigInt),
    Float(f64),
    Text(String),
    List(String),
}

impl Value {
    pub fn parse(json: &str) -> Self {
        match json.as_bytes()[0] {
            b'n' => Self::Unset,
            b't' | b'f' => Self::Bool(json == "true"),
            b'"' => Self::Text(json.trim_matches('"').to_owned()),
            b'[' => Self::List(json.replace(".0", "")),
            _ => json.parse().map_or_else(|_| Self::Float(json.parse().unwrap()), Self::Int),
        }
    }

    fn float(&self) -> Option<f64> {
        match self {
            Self::Int(whole) => whole.to_string().parse().ok(),
            Self::Float(float) => Some(*float),
            _ => None,
        }
    }

    /// A number as its whole part and its fraction, which order it exactly.
    fn parts(&self) -> Option<(BigInt, f64)> {
        match self {
            Self::Int(whole) => Some((whole.clone(), 0.0)),
            Self::Float(float) => Some((format!("{:.0}", float.trunc()).parse().ok()?, float.fract())),
            _ => None,
        }
    }

    pub fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Bool(left), Self::Bool(right)) => Some(left.cmp(right)),
            (Self::Text(left), Self::Text(right)) => Some(left.cmp(right)),
            _ => self.parts()?.partial_cmp(&other.parts()?),
        }
    }

    fn truth(&self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(*truth) } else { None }
    }
}

/// The values that one log is made of, as JSON.
pub const POOLS: [&[&str]; 8] = [
    &[r#""v1""#, r#""v2""#, r#""v10""#, r#""""#, r#""é""#],
    &["true", "false", "null"],
    &["1", "1.0", "2.5", "-1", r#""1""#, r#""a""#, "true", "false", "null", "[1]"],
    &["0", "1", "2", "3", r#""n/a""#],
    &["[1]", "[1.0]", "[2]", "[]", "7"],
    &["9007199254740991", "9007199254740992", "9007199254740993", "9007199254740992.0", "-1", "0.5"],
    &[
        "9223372036854775807",
        "-9223372036854775808",
        "9223372036854775808",
        "18446744073709551615",
        "1",
        "-1",
        "0",
    ],
    &[
        "100000000000000000001",
        "100000000000000000002",
        "1e20",
        "-100000000000000000001",
        "2",
        "-0.0",
        "1e-300",
    ],
];

/// Each process has one variable, `v`.
#[derive(Clone, Debug)]
pub enum Tree {
    Literal(&'static str),
    Variable(usize),
    Infix(Box<Tree>, &'static str, Box<Tree>),
    Prefix(&'static str, Box<Tree>),
    Call(&'static str, Vec<Tree>),
    /// `sum`, `min` or `max` of every `v`.
    Over(&'static str),
    /// Some two processes compare like this.
    AnyPair(&'static str),
    /// How many processes compare like this with a literal.
    Count(&'static str, &'static str),
}

impl Display for Tree {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Literal(json) => write!(out, "({json})"),
            Self::Variable(process) => write!(out, "{}.v", NAMES[*process]),
            Self::Infix(left, symbol, right) => write!(out, "({left} {symbol} {right})"),
            Self::Prefix(symbol, operand) => write!(out, "({symbol}{operand})"),
            Self::Call(name, operands) => {
                write!(out, "{name}({})", operands.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Over(name) => write!(out, "{name}(p: p.v)"),
            Self::AnyPair(symbol) => write!(out, "any(p, q: p.v {symbol} q.v)"),
            Self::Count(symbol, json) => write!(out, "count(p: p.v {symbol} {json})"),
        }
    }
}

/// Evaluates without limits, and remembers whether 64 bits would have been too few.
#[derive(Default)]
pub struct Evaluator {
    pub has_overflowed: bool,
}

impl Evaluator {
    pub fn value(&mut self, tree: &Tree, values: &[Value]) -> Value {
        let zero = Value::Int(0.into());
        match tree {
            Tree::Literal(json) => Value::parse(json),
            Tree::Variable(process) => values[*process].clone(),
            Tree::Infix(left, symbol, right) => {
                let (left, right) = (self.value(left, values), self.value(right, values));
                self.infix(&left, symbol, &right)
            }
            Tree::Prefix(symbol, operand) => match (*symbol, self.value(operand, values)) {
                ("!", operand) => operand.truth().map_or(Value::Unset, |truth| Value::Bool(!truth)),
                (_, operand) => self.infix(&zero, "-", &operand),
            },
            Tree::Call(name, operands) => {
                let operands: Vec<_> = operands.iter().map(|operand| self.value(operand, values)).collect();
                match *name {
                    "defined" => Value::Bool(operands[0] != Value::Unset),
                    "abs" if operands[0].order(&zero) == Some(Ordering::Less) => {
                        self.infix(&zero, "-", &operands[0])
                    }
                    "abs" => self.infix(&zero, "+", &operands[0]),
                    _ => self.fold(name, &operands),
                }
            }
            Tree::Over("sum") => self.fold("+", &[&[zero], values].concat()),
            Tree::Over(name) => self.fold(name, values),
            Tree::AnyPair(symbol) => {
                let mut pairs = Vec::new();
                for p in 0..values.len() {
                    for q in (0..values.len()).filter(|&q| q != p) {
                        pairs.push(self.infix(&values[p], symbol, &values[q]));
                    }
                }
                self.fold("||", &pairs)
            }
            Tree::Count(symbol, json) => {
                let holds =
                    |value: &&Value| self.infix(value, symbol, &Value::parse(json)) == Value::Bool(true);
                Value::Int(values.iter().filter(holds).count().into())
            }
        }
    }

    fn fold(&mut self, symbol: &str, values: &[Value]) -> Value {
        values[1..].iter().fold(values[0].clone(), |total, next| self.infix(&total, symbol, next))
    }

    fn infix(&mut self, left: &Value, symbol: &str, right: &Value) -> Value {
        let order = left.order(right);
        let truth = match symbol {
            "&&" | "||" => {
                let decisive = Some(symbol == "||");
                if left.truth() == decisive || right.truth() == decisive {
                    decisive
                } else {
                    left.truth().and(right.truth())
                }
            }
            _ if *left == Value::Unset || *right == Value::Unset => None,
            "==" => Some(order.map_or(left == right, Ordering::is_eq)),
            "!=" => Some(order.map_or(left != right, Ordering::is_ne)),
            "<" => order.map(Ordering::is_lt),
            "<=" => order.map(Ordering::is_le),
            ">" => order.map(Ordering::is_gt),
            ">=" => order.map(Ordering::is_ge),
            _ => return self.arithmetic(left, symbol, right),
        };
        truth.map_or(Value::Unset, Value::Bool)
    }

    fn arithmetic(&mut self, left: &Value, symbol: &str, right: &Value) -> Value {
        let (Some(x), Some(y)) = (left.float(), right.float()) else { return Value::Unset };
        let result = match (left, symbol, right) {
            (_, "min", _) => {
                return if right.order(left) == Some(Ordering::Less) { right } else { left }.clone();
            }
            (_, "max", _) => {
                return if right.order(left) == Some(Ordering::Greater) { right } else { left }.clone();
            }
            (_, "/" | "%", _) if y == 0.0 => Value::Unset,
            (Value::Int(a), "+", Value::Int(b)) => Value::Int(a + b),
            (Value::Int(a), "-", Value::Int(b)) => Value::Int(a - b),
            (Value::Int(a), "*", Value::Int(b)) => Value::Int(a * b),
            (Value::Int(a), "%", Value::Int(b)) => Value::Int(a % b),
            (_, "+", _) => Value::Float(x + y),
            (_, "-", _) => Value::Float(x - y),
            (_, "*", _) => Value::Float(x * y),
            (_, "%", _) => Value::Float(x % y),
            _ => Value::Float(x / y),
        };
        self.has_overflowed |= match &result {
            Value::Int(whole) => i64::try_from(whole).is_err(),
            Value::Float(float) => !float.is_finite(),
            _ => false,
        };
        result
    }
}

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

/// Makes expressions that suit the values of one pool.
pub struct Grower<'a> {
    pub rng: &'a mut Rng,
    pub pool: &'static [&'static str],
    pub width: usize,
}

impl Grower<'_> {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn literal(&mut self, fits: impl Fn(&Value) -> bool) -> Option<&'static str> {
        let fitting: Vec<_> = self.pool.iter().copied().filter(|json| fits(&Value::parse(json))).collect();
        self.rng.choice(fitting)
    }

    fn variable(&mut self) -> Tree {
        Tree::Variable(self.rng.usize(..self.width))
    }

    /// `None` if the pool has no numbers.
    pub fn number(&mut self, depth: u8) -> Option<Tree> {
        let literal = Tree::Literal(self.literal(|value| value.float().is_some())?);
        let operand = |grower: &mut Self| grower.number(depth - 1).map(Box::new);
        Some(match self.rng.u8(..if depth == 0 { 5 } else { 12 }) {
            0..=2 => self.variable(),
            3 => literal,
            4 => Tree::Over(self.pick(&["sum", "min", "max"])),
            5..=8 => {
                Tree::Infix(operand(self)?, self.pick(&["+", "+", "-", "-", "*", "/", "%"]), operand(self)?)
            }
            9 => Tree::Prefix("-", operand(self)?),
            10 => Tree::Call("abs", vec![*operand(self)?]),
            _ => Tree::Call(self.pick(&["min", "max"]), vec![*operand(self)?, *operand(self)?]),
        })
    }

    pub fn condition(&mut self, depth: u8) -> Tree {
        let symbol = self.pick(&COMPARISONS);
        let compare = |left, right| Tree::Infix(Box::new(left), symbol, Box::new(right));
        let literal = self.literal(|value| !matches!(value, Value::Unset | Value::List(_))).unwrap();
        match self.rng.u8(..if depth == 0 { 9 } else { 13 }) {
            0..=3 if let Some(left) = self.number(2) => compare(left, self.number(1).unwrap()),
            0..=4 => compare(Tree::Variable(0), Tree::Variable(self.rng.usize(1..self.width))),
            5 => Tree::AnyPair(symbol),
            6 => compare(self.variable(), Tree::Literal(literal)),
            7 => compare(
                Tree::Count(self.pick(&COMPARISONS), literal),
                Tree::Literal(self.pick(&["0", "1", "2"])),
            ),
            8 if self.pool.contains(&"true") => self.variable(),
            8 => Tree::Call("defined", vec![self.variable()]),
            9 => Tree::Prefix("!", Box::new(self.condition(depth - 1))),
            _ => {
                let (left, right) = (self.condition(depth - 1), self.condition(depth - 1));
                Tree::Infix(Box::new(left), self.pick(&["&&", "&&", "||"]), Box::new(right))
            }
        }
    }
}
