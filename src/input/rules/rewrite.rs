//! Applies the rules to the records of a batch.

use std::cmp::Ordering;
use std::sync::atomic::Ordering::Relaxed;

use arcstr::ArcStr;

use super::rule::{Rule, Rules, Setting};
use super::template::{Filling, RuleTemplate};
use crate::base::value::Value;
use crate::execution::{Batch, LogProblem, Record, VariableId};
use crate::input::record::{Fields, Part, Role};

/// A prime, so that aligned addresses spread over all the places.
const SIFTED_TEXTS: usize = 31;

/// A record, as the rules so far have left it.
struct Rewriting<'a> {
    batch: &'a mut Batch,
    fields: &'a Fields,
    record: Record,
    /// Where the writes that rules made start, among the batch's.
    first_made: usize,
    sends: Vec<Value>,
    receives: Vec<Value>,
    is_dropped: bool,
}

/// The rules that may fit each of some recent texts. Logs repeat their texts, and the readers share the repeats.
#[derive(Default)]
struct Sifted<'a>([(Option<ArcStr>, Vec<&'a Rule>); SIFTED_TEXTS]);

impl<'a> Sifted<'a> {
    fn matching(&mut self, rules: &'a Rules, text: &ArcStr) -> Result<&[&'a Rule], LogProblem> {
        let (known, matching) = &mut self.0[text.as_ptr().addr() % SIFTED_TEXTS];
        if !known.as_ref().is_some_and(|known| ArcStr::ptr_eq(known, text)) {
            matching.splice(.., rules.matching(text)?);
            *known = Some(text.clone());
        }
        Ok(matching)
    }
}

pub fn apply_rules(rules: &Rules, fields: &Fields, part: &mut Part) {
    if rules.is_empty() {
        return;
    }
    let (records, mut writes) =
        (std::mem::take(&mut part.batch.records), std::mem::take(&mut part.batch.writes).into_iter());
    part.batch.records.reserve(records.len());
    let mut sifted = Sifted::default();
    for record in records {
        let (start, text, origin) = (part.batch.writes.len() as u32, record.text.clone(), record.origin);
        part.batch.writes.extend(writes.by_ref().take(record.writes.len()));
        let (first_made, record) = (part.batch.writes.len(), Record { writes: start..start, ..record });
        let mut rewriting = Rewriting {
            batch: &mut part.batch,
            fields,
            record,
            first_made,
            sends: Vec::new(),
            receives: Vec::new(),
            is_dropped: false,
        };
        let matching = sifted.matching(rules, &text);
        match matching.and_then(|matching| matching.iter().try_for_each(|rule| rewriting.apply(rule, &text)))
        {
            Ok(()) => rewriting.close(),
            Err(fault) => {
                part.error = Some(fault.at(origin, &text, "this record"));
                return;
            }
        }
    }
}

impl Rewriting<'_> {
    fn field(&self, name: &str) -> Option<Value> {
        let written = |variable| {
            let writes = &self.batch.writes[self.record.writes.start as usize..];
            Some(writes.iter().rfind(|write| write.variable == variable)?.value.clone()).filter(Value::is_set)
        };
        let by_role = |role: Role| match role {
            Role::Process => {
                Some(Value::Text(self.batch.processes.list()[self.record.process as usize].clone()))
            }
            Role::Event => Some(Value::Text(self.record.text.clone())),
            other => written(other.variable()?),
        };
        let native = || Role::ALL.into_iter().find(|role| role.native_name() == name);
        self.batch
            .variables
            .find(name)
            .and_then(written)
            .or_else(|| by_role(self.fields.role(name).or_else(native)?))
    }

    /// The regex of the rule, if it has one, matches `text`.
    fn apply(&mut self, rule: &Rule, text: &str) -> Result<(), LogProblem> {
        let is_met = |(name, wanted): &(String, Value)| {
            self.field(name).is_some_and(|value| {
                value.compare(wanted).map_or_else(|| value.spelling() == wanted.spelling(), Ordering::is_eq)
            })
        };
        if !rule.conditions.iter().all(is_met) {
            return Ok(());
        }
        let pattern = rule.pattern.as_ref().filter(|pattern| !pattern.groups.is_empty());
        let groups = pattern.map(|pattern| pattern.capture(text)).transpose()?.flatten();
        if pattern.is_some() && groups.is_none() {
            return Ok(());
        }
        if !rule.has_fitted.load(Relaxed) {
            rule.has_fitted.store(true, Relaxed);
        }
        let names = || rule.group_names();
        let group = |name: &str| {
            let (number, _) = pattern?.groups.iter().find(|(_, own)| own == name)?;
            text.get(groups.as_ref()?.range(*number)?)
        };
        let lookup = |name: &str| {
            group(name)
                .map(|text| Filling::Text(text.into()))
                .or_else(|| self.field(name).map(Filling::Value))
        };
        let fill = |template: &RuleTemplate| template.fill(lookup).map_err(|name| missing(name, template));
        let setting = |(_, setting): &(String, Setting)| match setting {
            Setting::Constant(value) => Ok(value.clone()),
            Setting::Template(template) => match template.fill(lookup) {
                // The group took no part in the match.
                Err(name) if names().any(|group| group == name) => Ok(Value::Unset),
                filled => filled.map(Filling::typed).map_err(|name| missing(name, template)),
            },
        };
        let values = rule.settings.iter().map(setting).collect::<Result<Vec<_>, _>>()?;
        let [process, send, recv] =
            [&rule.process, &rule.send, &rule.recv].map(|template| template.as_ref().map(fill).transpose());

        if let Some(process) = process? {
            let name = Some(process.spelling()).filter(|name| !name.is_empty());
            let nameless = || LogProblem {
                excerpt: Some(Box::new(rule.place.clone())),
                ..LogProblem::new("a rule gives a record to a process with no name")
            };
            let process = self.batch.processes.number(&name.ok_or_else(nameless)?);
            self.record.is_moved |= std::mem::replace(&mut self.record.process, process) != process;
        }
        if rule.resets {
            self.record.resets = true;
            self.batch.writes.truncate(self.first_made);
        }
        for (name, text) in names().filter_map(|name| Some((name, group(name)?))) {
            let value = self.batch.captured(text);
            self.batch.write_named(name, value);
        }
        rule.settings.iter().zip(values).for_each(|((name, _), value)| self.batch.write_named(name, value));
        self.sends.extend(send?.into_iter().flat_map(Filling::ids));
        self.receives.extend(recv?.into_iter().flat_map(Filling::ids));
        self.is_dropped |= rule.drops;
        Ok(())
    }

    fn close(mut self) {
        if self.is_dropped {
            return self.batch.writes.truncate(self.record.writes.start as usize);
        }
        for (field, mut ids) in [(VariableId::SEND, self.sends), (VariableId::RECV, self.receives)] {
            match ids.len() {
                0 => {}
                1 => self.batch.write(field, ids.remove(0)),
                _ => self.batch.write(field, Value::array(&ids)),
            }
        }
        self.record.writes.end = self.batch.writes.len() as u32;
        self.batch.records.push(self.record);
    }
}

fn missing(name: &str, template: &RuleTemplate) -> LogProblem {
    let fault = LogProblem::new(format!(
        "`{name}` is no group of the rule's regex, and no field of a record that the rule fits"
    ));
    LogProblem { excerpt: Some(Box::new(template.span.excerpt("this template"))), ..fault }
        .help("check its spelling, or narrow the rule with `match` or `where`")
}
