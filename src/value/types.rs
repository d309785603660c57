//! Sets of the predicate language's types.

use std::fmt::{self, Display};
use std::ops::{BitAnd, BitOr, BitOrAssign};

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
