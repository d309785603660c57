//! The values of variables.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};
use std::ops::{BitAnd, BitOr, BitOrAssign};

use arcstr::ArcStr;
use serde_json::Value as Json;

/// `==` on values is identity. [`Value::compare`] has the predicate language's meaning.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Unset,
    Bool(bool),
    Int(i64),
    /// An integer above `i64::MAX`, such as a 64-bit id. It compares exactly; arithmetic on it overflows.
    Large(u64),
    /// Always finite.
    Float(f64),
    Text(ArcStr),
    /// An object or array, as canonical JSON.
    Whole(ArcStr),
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Unset => {}
            Self::Bool(value) => value.hash(state),
            Self::Int(value) => value.hash(state),
            Self::Large(value) => value.hash(state),
            // Adding zero turns -0.0 into 0.0, which it equals.
            Self::Float(value) => (value + 0.0).to_bits().hash(state),
            Self::Text(text) | Self::Whole(text) => text.hash(state),
        }
    }
}

impl Value {
    pub fn from_json(json: &Json) -> Self {
        match json {
            Json::Null => Self::Unset,
            Json::Bool(value) => Self::Bool(*value),
            Json::Number(number) => (number.as_i64().map(Self::Int))
                .or(number.as_u64().map(Self::Large))
                .or(number.as_f64().map(Self::Float))
                .unwrap_or_default(),
            Json::String(text) => Self::Text(text.into()),
            Json::Array(_) | Json::Object(_) => Self::Whole(canonical(json).to_string().into()),
        }
    }

    /// Text that reads as a JSON number or string, or as true or false in any letter case, has that type.
    pub fn from_capture(text: &str) -> Self {
        Self::typed(text).unwrap_or_else(|| Self::Text(text.into()))
    }

    /// As [`Value::from_capture`], but `None` for plain text.
    pub fn typed(text: &str) -> Option<Self> {
        match text.as_bytes().first()? {
            b't' | b'T' if text.eq_ignore_ascii_case("true") => Some(Self::Bool(true)),
            b'f' | b'F' if text.eq_ignore_ascii_case("false") => Some(Self::Bool(false)),
            b'"' | b'-' | b'0'..=b'9' => {
                let value = Self::from_json(&serde_json::from_str(text).ok()?);
                // A float would round an id of 20 digits or more, and make different ids equal.
                let rounded =
                    matches!(value, Self::Float(_)) && text.len() > 18 && !text.contains(['.', 'e', 'E']);
                (!rounded).then_some(value)
            }
            _ => None,
        }
    }

    pub fn to_json(&self) -> Json {
        match self {
            Self::Unset => Json::Null,
            Self::Bool(value) => (*value).into(),
            Self::Int(value) => (*value).into(),
            Self::Large(value) => (*value).into(),
            Self::Float(value) => (*value).into(),
            Self::Text(text) => text.as_str().into(),
            Self::Whole(text) => serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into()),
        }
    }

    /// The value as it would stand in running text: a string has no quotes.
    pub fn spelling(&self) -> ArcStr {
        match self {
            Self::Text(text) => text.clone(),
            other => other.to_string().into(),
        }
    }

    #[inline]
    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// The bytes of text that the value holds.
    pub fn text_len(&self) -> usize {
        if let Self::Text(text) | Self::Whole(text) = self { text.len() } else { 0 }
    }

    pub fn is_set(&self) -> bool {
        !matches!(self, Self::Unset)
    }

    /// The nearest float to a number.
    #[inline]
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(value) => Some(value as f64),
            Self::Large(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_integer(&self) -> Option<i128> {
        match *self {
            Self::Int(value) => Some(value.into()),
            Self::Large(value) => Some(value.into()),
            _ => None,
        }
    }

    /// The order of two values of one type. Integers and floats compare exactly.
    #[inline]
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => Some(left.cmp(right)),
            (Self::Bool(left), Self::Bool(right)) => Some(left.cmp(right)),
            (Self::Text(left), Self::Text(right)) => Some(left.cmp(right)),
            _ => {
                let (left, right) = (self.as_f64()?, other.as_f64()?);
                // Where the floats tie, rounding may hide a difference between whole numbers.
                let whole = |value: &Self, float: f64| value.as_integer().unwrap_or(float as i128);
                Some(left.partial_cmp(&right)?.then(whole(self, left).cmp(&whole(other, right))))
            }
        }
    }

    /// One representative of the values that compare equal to this one: `2.0` becomes `2`.
    pub fn normal(&self) -> Self {
        match *self {
            Self::Float(value) if value.fract() == 0.0 => (i64::try_from(value as i128).map(Self::Int))
                .or(u64::try_from(value as i128).map(Self::Large))
                .unwrap_or(Self::Float(value)),
            _ => self.clone(),
        }
    }

    pub fn types(&self) -> Types {
        match self {
            Self::Unset => Types::NONE,
            Self::Bool(_) => Types::BOOL,
            Self::Int(_) | Self::Large(_) | Self::Float(_) => Types::NUMBER,
            Self::Text(_) => Types::TEXT,
            Self::Whole(_) => Types::WHOLE,
        }
    }
}

/// Sorts keys and writes `2.0` as `2`, so that equal values have equal text.
fn canonical(json: &Json) -> Json {
    match json {
        Json::Array(items) => items.iter().map(canonical).collect(),
        Json::Object(members) => {
            let mut members: serde_json::Map<_, _> =
                members.iter().map(|(key, value)| (key.clone(), canonical(value))).collect();
            members.sort_keys();
            members.into()
        }
        Json::Number(_) => Value::from_json(json).normal().to_json(),
        _ => json.clone(),
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unset => out.write_str("unset"),
            Self::Whole(text) => out.write_str(text),
            other => other.to_json().fmt(out),
        }
    }
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

/// A set of the language's types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Types(u8);

impl Types {
    pub const NONE: Self = Self(0);
    pub const BOOL: Self = Self(1);
    pub const NUMBER: Self = Self(2);
    pub const TEXT: Self = Self(4);
    pub const WHOLE: Self = Self(8);
    pub const ANY: Self = Self(15);
}

impl BitOr for Types {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Types {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Types {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Display for Types {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names = ["a boolean", "a number", "a string", "an object or array"];
        let held: Vec<_> = (0..4).filter(|bit| self.0 >> bit & 1 == 1).map(|bit| names[bit]).collect();
        out.write_str(&if held.is_empty() { "always unset".to_owned() } else { held.join(" or ") })
    }
}
