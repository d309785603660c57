//! Tables that number the names of processes and variables.

use std::hash::BuildHasher;

use arcstr::ArcStr;
use foldhash::HashMap;
use foldhash::fast::FixedState;

#[derive(Clone, Debug, Default)]
pub struct Names {
    list: Vec<ArcStr>,
    numbers: HashMap<ArcStr, u32>,
}

impl Names {
    #[inline]
    pub fn number(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| {
            let (name, number) = (ArcStr::from(name), self.list.len() as u32);
            self.numbers.insert(name.clone(), number);
            self.list.push(name);
            number
        })
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<u32> {
        // A few names are told apart by their lengths and first bytes sooner than they are hashed.
        const FEW: usize = 6;
        if self.list.len() > FEW {
            return self.numbers.get(name).copied();
        }
        let is_it = |known: &ArcStr| {
            known.len() == name.len() && known.bytes().zip(name.bytes()).all(|(a, b)| a == b)
        };
        self.list.iter().position(is_it).map(|position| position as u32)
    }

    #[inline]
    pub fn list(&self) -> &[ArcStr] {
        &self.list
    }
}

/// A variable, by its number in [`Variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(u32);

impl VariableId {
    /// The fields of a record that can define its order. They are kept apart from ordinary variables, which
    /// may have the same names.
    pub const TIME: Self = Self(0);
    pub const SEND: Self = Self(1);
    pub const RECV: Self = Self(2);
    /// Written just before a time whose digits a float would not keep, with all its digits.
    pub const TIME_DIGITS: Self = Self(3);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_field(self) -> bool {
        self.index() < FIELDS.len()
    }
}

const FIELDS: [&str; 4] = ["time", "send", "recv", "time"];
pub const STORED_EVENT: &str = "vars.event";

/// The names of an execution's variables.
#[derive(Clone, Debug, Default)]
pub struct Variables(Names);

impl Variables {
    #[inline]
    pub fn id(&mut self, name: &str) -> VariableId {
        // `event` always means the event's text.
        let name = if name == "event" { STORED_EVENT } else { name };
        VariableId(self.0.number(name) + FIELDS.len() as u32)
    }

    /// What a predicate means by `name`: an ordinary variable if there is one, else the record's field.
    pub fn find(&self, name: &str) -> Option<VariableId> {
        let ordinary = self.0.find(name).map(|number| number + FIELDS.len() as u32);
        ordinary.or(FIELDS.iter().position(|field| *field == name).map(|index| index as u32)).map(VariableId)
    }

    pub fn name(&self, variable: VariableId) -> &str {
        FIELDS.get(variable.index()).copied().unwrap_or_else(|| &self.0.list[variable.index() - FIELDS.len()])
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = VariableId> + use<> {
        (0..(FIELDS.len() + self.0.list.len()) as u32).map(VariableId)
    }

    /// Adds the names of `other`, and returns the id here of each of its variables.
    pub fn adopt(&mut self, other: &Self) -> Vec<VariableId> {
        other.ids().map(|id| if id.is_field() { id } else { self.id(other.name(id)) }).collect()
    }
}

/// Logs repeat their texts, so a recent equal one is shared instead of stored again.
#[derive(Clone, Debug, Default)]
pub struct RecentTexts(Vec<ArcStr>);

impl RecentTexts {
    pub fn share(&mut self, text: &str) -> ArcStr {
        const REMEMBERED: usize = 256;
        self.0.resize(REMEMBERED, ArcStr::new());
        let recent = &mut self.0[FixedState::default().hash_one(text) as usize % REMEMBERED];
        if recent.as_str() != text {
            *recent = text.into();
        }
        recent.clone()
    }
}
