//! Checks evidence by plain evaluation before it is shown, so that a fault in a search is an error and not a verdict.
//!
//! Nothing here uses a reduction, bounds or a linear form: only the graph, and the values of the terms.

use super::case::Case;
use crate::base::budget::Halt;
use crate::base::value::Value;
use crate::engine::temporal::{Atom, Claim};
use crate::execution::order::{Cut, EventId, ProcessId, Walker};
use crate::predicate::{Expr, Operator, TermId, Terms};

fn ensure(is_sound: bool) -> Result<(), Halt> {
    if is_sound { Ok(()) } else { Err(Halt::Unsound) }
}

/// Takes the events of an observation, and keeps the truth of some conditions up to date.
struct Walk<'a> {
    case: &'a Case<'a>,
    walker: Walker<'a>,
    conditions: &'a [&'a Expr<TermId>],
    /// By process: the positions of the conditions that read it, and their total size.
    readers: Vec<(Vec<usize>, usize)>,
    cut: Cut,
    /// By process and term: the current run of its column.
    runs: Vec<Vec<usize>>,
    truths: Vec<bool>,
}

impl<'a> Walk<'a> {
    fn start(case: &'a Case, conditions: &'a [&'a Expr<TermId>]) -> Result<Self, Halt> {
        let order = case.order;
        let mut readers = vec![(Vec::new(), 0); order.width()];
        for (position, condition) in conditions.iter().enumerate() {
            let size = condition.size();
            for process in condition.processes() {
                readers[process].0.push(position);
                readers[process].1 += size;
            }
        }
        let runs = case.machines.iter().map(|machine| vec![0; machine.terms.len()]).collect();
        let mut walk = Self {
            case,
            walker: Walker::new(order),
            conditions,
            readers,
            cut: order.bottom(),
            runs,
            truths: Vec::new(),
        };
        walk.truths = conditions.iter().map(|condition| walk.holds(condition)).collect::<Result<_, _>>()?;
        Ok(walk)
    }

    fn holds(&self, condition: &Expr<TermId>) -> Result<bool, Halt> {
        let value =
            |&term: &TermId| self.case.column(term).values[self.runs[term.process][term.index]].clone();
        condition.evaluate(self.case.keys, &value).map(|value| value.is_true())
    }

    /// Returns whether any condition changed.
    fn step(&mut self, event: EventId) -> Result<bool, Halt> {
        let process = event.process;
        let mut taken = 0;
        self.walker.go_to(event, |_| taken += 1);
        ensure(taken == 1)?;
        self.cut[process] = event.rank;
        let mut is_fresh = false;
        for (index, corpus) in self.runs[process].iter_mut().enumerate() {
            if self.case.column(TermId { process, index }).run(*corpus).end == event.rank {
                (*corpus, is_fresh) = (*corpus + 1, true);
            }
        }
        let (readers, size) = &self.readers[process];
        self.case.budget.spend(8 + if is_fresh { *size } else { 0 })?;
        let mut has_changed = false;
        for &position in readers.iter().filter(|_| is_fresh) {
            let holds = self.holds(self.conditions[position])?;
            has_changed |= std::mem::replace(&mut self.truths[position], holds) != holds;
        }
        Ok(has_changed)
    }
}

impl Case<'_> {
    pub fn recheck_cut(&self, cut: &Cut) -> Result<(), Halt> {
        let order = self.order;
        ensure(order.is_consistent(cut))
    }

    pub fn recheck_witness(&self, condition: &Expr<TermId>, cut: &Cut) -> Result<(), Halt> {
        self.recheck_cut(cut)?;
        ensure(condition.value_in(cut, self, self.keys)? == Value::Bool(true))
    }

    /// The observation must end in the full cut, or where one of `stops` has ended.
    pub fn recheck_avoidance(
        &self,
        condition: &Expr<TermId>,
        events: &[EventId],
        stops: &[ProcessId],
    ) -> Result<(), Halt> {
        // A step changes few of the many disjuncts that a quantifier over pairs has.
        let parts: Vec<_> = condition.parts(&Operator::Any).iter().collect();
        let (order, mut walk) = (self.order, Walk::start(self, &parts)?);
        ensure(!walk.truths.contains(&true))?;
        for &event in events {
            ensure(!walk.step(event)?)?;
        }
        let has_stopped = stops.iter().any(|&process| walk.cut[process] == order.last_rank(process));
        ensure(has_stopped || walk.cut == *order.top())
    }

    pub fn recheck_counterexample(&self, claim: &Claim<Atom>, events: &[EventId]) -> Result<(), Halt> {
        let atoms: Vec<_> = claim.predicates().into_iter().map(|atom| &atom.holds).collect();
        let (order, mut walk) = (self.order, Walk::start(self, &atoms)?);
        let mut sequences: Vec<_> = walk.truths.iter().map(|&truth| vec![truth]).collect();
        let (counts_steps, mut length) = (claim.counts_steps(), 1);
        for &event in events {
            if walk.step(event)? || counts_steps {
                length += 1;
                self.budget.spend(atoms.len())?;
                self.budget.hold(length * atoms.len())?;
                sequences.iter_mut().zip(&walk.truths).for_each(|(sequence, &truth)| sequence.push(truth));
            }
        }
        ensure(walk.cut == *order.top() && !truths(claim, length, &mut sequences.into_iter())[0])
    }
}

/// Whether `claim` holds from each of `length` cuts on. `atoms` has that for its predicates, in order.
fn truths(claim: &Claim<Atom>, length: usize, atoms: &mut impl Iterator<Item = Vec<bool>>) -> Vec<bool> {
    let parts: Vec<_> = claim.children().iter().map(|child| truths(child, length, atoms)).collect();
    let mut own = vec![false; length];
    for at in (0..length).rev() {
        let later = own.get(at + 1).copied();
        own[at] = match claim {
            Claim::Now(_) => return atoms.next().unwrap_or(own),
            Claim::All(_) => parts.iter().all(|part| part[at]),
            Claim::Any(_) => parts.iter().any(|part| part[at]),
            Claim::Next(..) => parts[0].get(at + 1) == Some(&true),
            Claim::WeakNext(..) => parts[0].get(at + 1) != Some(&false),
            Claim::Always(..) => parts[0][at] && later != Some(false),
            Claim::Eventually(..) => parts[0][at] || later == Some(true),
            Claim::Until(..) => parts[1][at] || parts[0][at] && later == Some(true),
            Claim::Release(..) => parts[1][at] && (parts[0][at] || later != Some(false)),
        };
    }
    own
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::budget::{Allowance, Progress};
    use crate::base::source_text::Text;
    use crate::input::{Corpus, Options};
    use crate::predicate::{Grammar, Predicate, Sense, Vocabulary};
    use crate::run::KeyedCorpus;
    use crate::run::Settings;

    #[test]
    fn false_evidence_is_refused() {
        let corpus =
            Corpus::load(&["fixtures/lock-race.jsonl".into()], &Options::default(), &Progress::default());
        let parse = |text| {
            Predicate::parse(&Text::argument("", text), Grammar::Temporal, &Vocabulary::default()).unwrap()
        };
        let (both, in_turn) = (parse("alice.cs && bob.cs"), parse("!bob.cs U alice.cs"));
        let keyed = KeyedCorpus::new(&corpus, &[], &[], Settings::default().accounts(&corpus)).unwrap();
        let cases = keyed.cases(0, |binder, _| {
            Ok((binder.condition(&both.root, Sense::True)?, Claim::bind(&in_turn.root, true, binder)?))
        });
        let (cases, allowance) = (cases.unwrap(), Allowance::unlimited());
        let (case, (both, in_turn)) = (cases.case(&[], &allowance).unwrap(), &*cases.bound);
        let through = |names: &[&str]| {
            let goals = names.iter().map(|name| case.execution.find_event(name).unwrap()).collect();
            crate::engine::detect::Schedule::through(goals).events(&case.clocks().unwrap().order)
        };
        for (cut, expected) in
            [([2, 2, 3], Ok(())), ([2, 2, 0], Err(Halt::Unsound)), ([3, 2, 3], Err(Halt::Unsound))]
        {
            assert_eq!(case.recheck_witness(both, &Cut(cut.into())), expected);
        }
        let avoids = |events: Vec<_>| case.recheck_avoidance(both, &events, &[]);
        assert_eq!(avoids(through(&["alice:3"])), Ok(()));
        assert_eq!(avoids(through(&["alice:2", "bob:2"])), Err(Halt::Unsound));
        assert_eq!(avoids(through(&["alice:3"])[..5].into()), Err(Halt::Unsound));
        assert_eq!(avoids(through(&["alice:3"]).into_iter().rev().collect()), Err(Halt::Unsound));
        assert_eq!(case.recheck_counterexample(in_turn, &through(&["bob:2"])), Ok(()));
        assert_eq!(case.recheck_counterexample(in_turn, &through(&["alice:2"])), Err(Halt::Unsound));
    }
}
