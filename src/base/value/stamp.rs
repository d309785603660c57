//! The ways that loggers write a time, found at the start of a text with no pattern given.

use jiff::civil::DateTime;

use super::instant::{LEAP_YEAR, Lacks, Moment, SECOND, WrittenTime, step_of};
use super::time::Nanoseconds;
use super::zone::Zone;

const MONTHS: [&[u8; 3]; 12] =
    [b"jan", b"feb", b"mar", b"apr", b"may", b"jun", b"jul", b"aug", b"sep", b"oct", b"nov", b"dec"];
const WEEKDAYS: [&[u8; 3]; 7] = [b"mon", b"tue", b"wed", b"thu", b"fri", b"sat", b"sun"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Date {
    Absent,
    Known {
        year: Option<i32>,
        month: i32,
        day: i32,
    },
    /// As in `17/06/09`. Spark and others that write this put the year first.
    Short {
        year: i32,
        month: i32,
        day: i32,
    },
    /// As in `03/04/2026`.
    Ambiguous,
}

/// A time of day, with the date and the zone that it has.
#[derive(Clone, Copy, Debug)]
pub struct Stamp<'a> {
    pub text: &'a str,
    pub date: Date,
    hour: i32,
    minute: i32,
    second: Option<i32>,
    fraction: &'a str,
    pub zone: &'a str,
}

#[derive(Clone, Copy)]
struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    fn take_while(&mut self, holds: impl Fn(&u8) -> bool) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.bytes().take_while(holds).count());
        taken
    }

    #[inline(always)]
    fn eat(&mut self, text: &str) -> Option<()> {
        self.0.strip_prefix(text).map(|rest| self.0 = rest)
    }

    #[inline(always)]
    fn one_of<const N: usize>(&mut self, marks: &[u8; N]) -> Option<u8> {
        let next = self.0.bytes().next().filter(|next| marks.contains(next))?;
        self.0 = &self.0[1..];
        Some(next)
    }

    /// It is left where it was if `read` fails.
    #[inline(always)]
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    #[inline]
    fn number(&mut self, lengths: std::ops::RangeInclusive<usize>) -> Option<i32> {
        let (mut number, mut length) = (0_i32, 0);
        while let Some(digit @ b'0'..=b'9') = self.0.as_bytes().get(length) {
            (number, length) = (number.wrapping_mul(10).wrapping_add((digit - b'0').into()), length + 1);
        }
        lengths.contains(&length).then(|| self.0 = &self.0[length..]).map(|()| number)
    }

    /// Its position among `names`, from 1.
    #[inline]
    fn name(&mut self, names: &[&[u8; 3]]) -> Option<i32> {
        let (word, rest) = self.0.as_bytes().split_first_chunk::<3>()?;
        if !word[0].is_ascii_alphabetic() || rest.first().is_some_and(u8::is_ascii_alphabetic) {
            return None;
        }
        let word = word.map(|letter| letter.to_ascii_lowercase());
        let position = names.iter().position(|name| **name == word)?;
        self.0 = &self.0[word.len()..];
        Some(position as i32 + 1)
    }

    fn gap(&mut self) {
        self.take_while(|byte| matches!(byte, b' ' | b','));
    }

    fn date(&mut self) -> Option<Date> {
        let known = |year, month, day| Some(Date::Known { year, month, day });
        if let Some(month) = self.name(&MONTHS) {
            self.gap();
            let day = self.number(1..=2)?;
            known(self.attempt(Self::year), month, day)
        } else if let Some(first) = self.number(4..=4) {
            let Some(mark) = self.one_of(b"-/.") else { return known(None, first / 100, first % 100) };
            let month = self.number(1..=2).or_else(|| self.name(&MONTHS))?;
            self.one_of(&[mark])?;
            known(Some(first), month, self.number(1..=2)?)
        } else if let Some(all) = self.number(8..=8) {
            known(Some(all / 10_000), all / 100 % 100, all % 100)
        } else {
            let (first, mark) = (self.number(1..=2)?, self.one_of(b" -/.")?);
            let Some(month) = self.name(&MONTHS) else { return self.date_in_numbers(first, mark) };
            self.one_of(&[mark])?;
            known(Some(self.number(4..=4)?), month, first)
        }
    }

    fn date_in_numbers(&mut self, first: i32, mark: u8) -> Option<Date> {
        let second = self.number(1..=2).filter(|_| mark != b' ')?;
        if self.one_of(&[mark]).is_none() {
            // Android's logcat writes `03-04`.
            return Some(if mark == b'-' {
                Date::Known { year: None, month: first, day: second }
            } else {
                Date::Ambiguous
            });
        }
        let Some(year) = self.number(4..=4) else {
            let day = self.number(2..=2)?;
            let is_valid = second <= 12 && day <= 31;
            return Some(if is_valid {
                Date::Short { year: 2000 + first, month: second, day }
            } else {
                Date::Ambiguous
            });
        };
        Some(match (first, second) {
            (day, month) if mark == b'.' || day > 12 || day == month => {
                Date::Known { year: Some(year), month, day }
            }
            (month, day) if day > 12 => Date::Known { year: Some(year), month, day },
            _ => Date::Ambiguous,
        })
    }

    fn year(&mut self) -> Option<i32> {
        self.gap();
        self.number(4..=4).filter(|&year| year >= 1970)
    }

    /// The hours that it adds to an hour below twelve.
    fn half_of_day(&mut self) -> Option<i32> {
        // Java writes a narrow space here.
        _ = self.eat(" ").or_else(|| self.eat("\u{202f}"));
        match self.take_while(u8::is_ascii_alphabetic) {
            "AM" => Some(0),
            "PM" => Some(12),
            _ => None,
        }
    }

    fn fraction(&mut self) -> Option<&'a str> {
        let (mark, digits) = (self.one_of(b".,:")?, self.take_while(u8::is_ascii_digit));
        (if mark == b':' { digits.len() == 3 } else { !digits.is_empty() }).then_some(digits)
    }

    fn offset(&mut self) -> Option<()> {
        _ = self.eat(" ");
        self.one_of(b"+-")?;
        let colon = |ahead: &mut Self| ahead.eat(":").and_then(|()| ahead.number(2..=2));
        let hours = match self.number(4..=4) {
            Some(both) => both / 100,
            None => self.number(2..=2).inspect(|_| _ = self.attempt(colon))?,
        };
        (hours <= 14).then_some(())
    }

    fn zone_name(&mut self) -> Option<()> {
        self.eat(" ")?;
        let word = self.take_while(u8::is_ascii_alphanumeric);
        ((3..=4).contains(&word.len())
            && word.ends_with(['T', 'C', 'K', 'B'])
            && Zone::of_word(word).is_some())
        .then_some(())
    }
}

impl<'a> Stamp<'a> {
    /// The one that `text` starts with.
    pub fn scan(text: &'a str) -> Option<Self> {
        let mut scanner = Scanner(text);
        let has_weekday = scanner.name(&WEEKDAYS).inspect(|_| scanner.gap()).is_some();
        let dated = |ahead: &mut Scanner| {
            let date = ahead.date()?;
            (1..=3)
                .contains(
                    &ahead.take_while(|byte| matches!(byte, b'T' | b' ' | b':' | b'_' | b'-' | b',')).len(),
                )
                .then_some(date)
        };
        let mut date = scanner.attempt(dated).unwrap_or(Date::Absent);
        let (hour, (), minute) = (scanner.number(1..=2)?, scanner.eat(":")?, scanner.number(2..=2)?);
        let second = scanner.attempt(|ahead| ahead.eat(":").and_then(|()| ahead.number(2..=2)));
        let fraction = second.and_then(|_| scanner.attempt(Scanner::fraction)).unwrap_or_default();
        let half = scanner.attempt(Scanner::half_of_day);
        let before_zone = scanner.0;
        if scanner.eat("Z").is_none() {
            // Go writes an offset and then a name, and JavaScript a name and then an offset.
            let has_offset = scanner.attempt(Scanner::offset).is_some();
            if scanner.attempt(Scanner::zone_name).is_some() && !has_offset && !scanner.0.starts_with(' ') {
                scanner.attempt(Scanner::offset);
            }
        }
        let zone = &before_zone[..before_zone.len() - scanner.0.len()];
        if let (Date::Known { year: year @ None, .. }, true) = (&mut date, has_weekday) {
            *year = scanner.attempt(Scanner::year);
        }
        let is_date = !matches!(date, Date::Known { month, day, .. } if !(1..=12).contains(&month) || !(1..=31).contains(&day));
        let is_time = hour < 24 && minute < 60 && second.map_or(half.is_some(), |second| second <= 60);
        let text = &text[..text.len() - scanner.0.len()];
        let is_address =
            scanner.eat(":").is_some() && scanner.0.starts_with(|next: char| next.is_ascii_digit());
        let hour = half.map_or(hour, |half| hour % 12 + half);
        (is_date && is_time && !is_address).then_some(Self {
            text,
            date,
            hour,
            minute,
            second,
            fraction,
            zone,
        })
    }

    pub(super) fn written(&self) -> Option<WrittenTime> {
        let (year, month, day, lacks) = match self.date {
            Date::Absent => (LEAP_YEAR.into(), 1, 1, Lacks::Date),
            Date::Known { year: None, month, day } => (LEAP_YEAR.into(), month, day, Lacks::Year),
            Date::Known { year: Some(year), month, day } | Date::Short { year, month, day } => {
                (year, month, day, Lacks::Nothing)
            }
            Date::Ambiguous => return None,
        };
        let digits = self.fraction.bytes().chain(std::iter::repeat(b'0')).take(9);
        let nanosecond = digits.fold(0, |number, digit| 10 * number + i32::from(digit - b'0'));
        let [month, day, hour, minute, second] =
            [month, day, self.hour, self.minute, self.second.unwrap_or(0).min(59)].map(|part| part as i8);
        let time = DateTime::new(year as i16, month, day, hour, minute, second, nanosecond).ok()?;
        let step = self.second.map_or(Nanoseconds(60 * SECOND), |_| step_of(SECOND, self.fraction.len()));
        Some(WrittenTime { moment: Moment::Civil { time, lacks, zone: Zone::of_suffix(self.zone)? }, step })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<String> {
        let line = format!("{text} GET 12 items");
        let stamp = Stamp::scan(&line)?;
        assert_eq!(stamp.text, text);
        let WrittenTime { moment: Moment::Civil { time, zone, .. }, .. } = stamp.written()? else {
            return None;
        };
        Some(match zone {
            Zone::Stated(zone) => zone.to_timestamp(time).unwrap().to_string(),
            _ => time.to_string(),
        })
    }

    #[test]
    fn each_spelling_gives_its_time() {
        for (text, time) in [
            ("2026/03/04 22:15:00.25", "2026-03-04T22:15:00.25"),
            ("2026-Mar-04 22:15:00,250", "2026-03-04T22:15:00.25"),
            ("20260304 22:15:00:250", "2026-03-04T22:15:00.25"),
            ("2026/03/04 - 22:15:00", "2026-03-04T22:15:00"),
            ("Mar 04, 2026 10:15:00\u{202f}PM", "2026-03-04T22:15:00"),
            ("Mar 4, 2026 12:15:00 AM", "2026-03-04T00:15:00"),
            ("Wed Mar  4 22:15:00 CET 2026", "2026-03-04T21:15:00Z"),
            ("Wed, 04 Mar 2026 22:15:00 GMT+0100", "2026-03-04T21:15:00Z"),
            ("04/Mar/2026:22:15:00 -0130", "2026-03-04T23:45:00Z"),
            ("2026-03-04 22:15:00 +01:00 CET", "2026-03-04T21:15:00Z"),
            ("04.03.2026 22:15:00", "2026-03-04T22:15:00"),
            ("03/24/2026, 10:15:00 PM", "2026-03-24T22:15:00"),
            ("17/06/09 22:15:00", "2017-06-09T22:15:00"),
            ("Mar  4 22:15:00", "2000-03-04T22:15:00"),
            ("0304 22:15:00.000001", "2000-03-04T22:15:00.000001"),
            ("10:15PM", "2000-01-01T22:15:00"),
        ] {
            assert_eq!(read(text).as_deref(), Some(time), "{text}");
        }
        for text in ["03/04/2026 10:15:00", "00:11:22:33:44:55", "10:15", "25:00:00", "2026-13-01 10:00:00"] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn no_damage_makes_it_panic() {
        let samples = ["Wed, 04 Mar 2026 22:15:00.25 GMT+0100", "03/24/2026, 10:15:00\u{202f}PM"];
        crate::base::damage::fuzz(&samples, 20_000, |text| {
            Stamp::scan(text).and_then(|stamp| stamp.written()).is_some()
        });
    }
}
