//! Steps through a line of JSON. Plain strings and integers, which are nearly all of a log, are read in place;
//! serde_json reads the rest.

use std::borrow::Cow;

use serde_json::Value as Json;

/// Each method returns `None` where the text is not what it reads.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The next byte that is not white space.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    /// Passes `"name":`, if that is exactly what comes next. `name` must need no escapes.
    #[inline]
    pub fn eat_key(&mut self, name: &str) -> bool {
        match self.text.as_bytes().get(self.at..self.at + name.len() + 3) {
            Some([b'"', middle @ .., b'"', b':'])
                if middle.iter().zip(name.as_bytes()).all(|(a, b)| a == b) =>
            {
                self.at += name.len() + 3;
                true
            }
            _ => false,
        }
    }

    #[inline]
    pub fn string(&mut self) -> Option<Cow<'a, str>> {
        if self.peek()? != b'"' {
            return None;
        }
        let start = self.at + 1;
        let bytes = &self.text.as_bytes()[start..];
        let length = bytes.iter().position(|&byte| byte == b'"' || byte == b'\\' || byte < b' ')?;
        if bytes[length] != b'"' {
            return self.parse::<String>().map(Cow::Owned);
        }
        self.at = start + length + 1;
        Some(Cow::Borrowed(&self.text[start..start + length]))
    }

    /// A whole number from 0 to 10^18. Stays put on anything else.
    #[inline]
    pub fn natural(&mut self) -> Option<u64> {
        self.peek()?;
        let bytes = &self.text.as_bytes()[self.at..];
        let (mut value, mut length) = (0_u64, 0);
        while let Some(digit @ b'0'..=b'9') = bytes.get(length) {
            value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            length += 1;
        }
        let plain = (length == 1 || (2..=18).contains(&length) && bytes[0] != b'0')
            && !matches!(bytes.get(length), Some(b'.' | b'e' | b'E'));
        plain.then(|| {
            self.at += length;
            value
        })
    }

    pub fn json(&mut self) -> Option<Json> {
        self.parse()
    }

    fn parse<T: serde::de::DeserializeOwned>(&mut self) -> Option<T> {
        let mut values = serde_json::Deserializer::from_str(self.rest()).into_iter();
        let value = values.next()?.ok()?;
        self.at += values.byte_offset();
        Some(value)
    }

    /// Reads an object. `member` is called at each key, and must pass the key and its value.
    #[inline]
    pub fn object(&mut self, mut member: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.eat(b'{')?;
        if self.eat(b'}').is_some() {
            return Some(());
        }
        loop {
            self.peek()?;
            member(self)?;
            if self.eat(b',').is_none() {
                return self.eat(b'}');
            }
        }
    }

    #[inline]
    pub fn key(&mut self) -> Option<Cow<'a, str>> {
        let key = self.string()?;
        self.eat(b':').map(|()| key)
    }
}
