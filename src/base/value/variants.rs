//! The values of variables.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use arcstr::ArcStr;
use num_bigint::BigInt;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::time::Nanoseconds;
use super::types::Types;

/// `==` on values is identity. [`Value::compare`] has the predicate language's meaning.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Unset,
    Bool(bool),
    Int(i64),
    /// An integer above `i64::MAX`, such as a 64-bit id. It compares exactly; arithmetic on it overflows.
    Large(u64),
    /// An integer that needs more than 64 bits, within the range of floats. Likewise.
    Huge(Arc<BigInt>),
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
            Self::Huge(value) => value.hash(state),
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
            Json::Array(items) => Self::array(&items.iter().map(Self::from_json).collect::<Vec<_>>()),
            Json::Object(members) => {
                Self::object(members.iter().map(|(key, value)| (key.as_str(), Self::from_json(value))))
            }
        }
    }

    /// The number that JSON intervals so. An integer keeps every digit.
    pub fn number(json: &str) -> Option<Self> {
        // Most are small counts. JSON allows no sign or zero before those.
        if json.starts_with(|first| matches!(first, '1'..='9'))
            && let Ok(count) = json.parse()
        {
            return Some(Self::Int(count));
        }
        let rounded = Self::from_json(&Json::Number(json.parse().ok()?));
        match rounded {
            Self::Float(value) if value != 0.0 && !json.contains(['.', 'e', 'E']) => {
                json.parse().ok().map(Self::integer)
            }
            exact => Some(exact),
        }
    }

    pub fn integer(value: BigInt) -> Self {
        (i64::try_from(&value).map(Self::Int))
            .or_else(|_| u64::try_from(&value).map(Self::Large))
            .unwrap_or_else(|_| Self::Huge(Arc::new(value)))
    }

    pub fn array(items: &[Self]) -> Self {
        let items: Vec<_> = items.iter().map(Self::normal).collect();
        Self::Whole(serde_json::to_string(&items).unwrap_or_default().into())
    }

    /// Its keys are sorted and `2.0` is written `2`, so that equal objects have equal text.
    pub fn object<'a>(members: impl Iterator<Item = (&'a str, Self)>) -> Self {
        let members: BTreeMap<_, _> = members.map(|(key, value)| (key, value.normal())).collect();
        Self::Whole(serde_json::to_string(&members).unwrap_or_default().into())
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
            b'"' => serde_json::from_str::<String>(text).ok().map(|text| Self::Text(text.into())),
            // In text, more than 64 bits of digits are an id, like its neighbours that have letters too.
            b'-' | b'0'..=b'9' => {
                Self::number(text.trim_end()).filter(|value| !matches!(value, Self::Huge(_)))
            }
            _ => None,
        }
    }

    /// The number that this string spells.
    pub fn number_in_text(&self) -> Option<Self> {
        let Self::Text(text) = self else { return None };
        text.starts_with(|first: char| first.is_ascii_digit() || first == '-').then(|| Self::typed(text))?
    }

    /// An integer of more than 64 bits is rounded. Serialising the value itself keeps its digits.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Unset => Json::Null,
            Self::Bool(value) => (*value).into(),
            Self::Int(value) => (*value).into(),
            Self::Large(value) => (*value).into(),
            Self::Huge(_) => self.as_f64().into(),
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

    /// Whether this is a float that may have lost some digits of the plain decimal `text`, if only zeros at its end.
    pub fn loses_digits_of(&self, text: &str) -> bool {
        matches!(self, Self::Float(_))
            && (text.len() > 16 || text.ends_with('0'))
            && !text.contains(['e', 'E'])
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
            Self::Huge(ref value) => value.to_string().parse().ok(),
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

    /// The integer that this equals, if any.
    pub fn as_big_integer(&self) -> Option<BigInt> {
        match self {
            Self::Huge(value) => Some(BigInt::clone(value)),
            Self::Float(value) if value.fract() == 0.0 => format!("{value:.0}").parse().ok(),
            other => other.as_integer().map(BigInt::from),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Large(_) | Self::Huge(_) | Self::Float(_))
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
                match left.partial_cmp(&right)? {
                    // Rounding may hide a difference between whole numbers of this size.
                    Ordering::Equal if left.abs() >= (1_u64 << 53) as f64 => {
                        Some(self.as_big_integer().cmp(&other.as_big_integer()))
                    }
                    ordering => Some(ordering),
                }
            }
        }
    }

    /// One representative of the values that compare equal to this one: `2.0` becomes `2`.
    pub fn normal(&self) -> Self {
        match *self {
            Self::Float(value) if value as i32 as f64 == value => Self::Int(value as i64),
            Self::Float(value) => self.as_big_integer().map_or(Self::Float(value), Self::integer),
            _ => self.clone(),
        }
    }

    pub fn types(&self) -> Types {
        match self {
            Self::Unset => Types::empty(),
            Self::Bool(_) => Types::BOOL,
            Self::Int(_) | Self::Large(_) | Self::Huge(_) | Self::Float(_) => Types::NUMBER,
            Self::Text(_) => Types::TEXT,
            Self::Whole(_) => Types::WHOLE,
        }
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unset => out.write_str("unset"),
            Self::Whole(text) => out.write_str(text),
            Self::Huge(value) => value.fmt(out),
            other => other.to_json().fmt(out),
        }
    }
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unset => serializer.serialize_none(),
            Self::Bool(value) => value.serialize(serializer),
            Self::Int(value) => value.serialize(serializer),
            Self::Large(value) => value.serialize(serializer),
            Self::Float(value) => value.serialize(serializer),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Huge(_) | Self::Whole(_) => RawValue::from_string(self.to_string())
                .map_err(serde::ser::Error::custom)?
                .serialize(serializer),
        }
    }
}

impl From<Nanoseconds> for Value {
    fn from(Nanoseconds(time): Nanoseconds) -> Self {
        i64::try_from(time).map_or_else(|_| Self::integer(time.into()), Self::Int)
    }
}
