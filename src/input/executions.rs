//! Says which execution the records of a file belong to.
//!
//! A delimiter starts the next one. But GoVector's marks are written by each process into its own file, and its
//! merged log is those files end to end. There the second mark of any process starts that process's second execution.

use arcstr::ArcStr;
use indexmap::IndexMap;

use super::record::Part;
use super::text::is_append_mark;

#[derive(Debug, Default)]
pub struct Executions {
    labels: Vec<String>,
    current: Option<usize>,
    /// A delimiter has been passed, and no execution has been chosen since.
    next_label: Option<String>,
    /// For each process, one more than the last execution that it has a record in.
    reached: IndexMap<ArcStr, usize>,
    has_gone_back: bool,
}

impl Executions {
    pub fn count(&self) -> usize {
        self.labels.len()
    }

    pub fn current(&self) -> Option<usize> {
        self.current
    }

    pub fn label(&self, index: usize) -> &str {
        &self.labels[index]
    }

    /// The index of the part's execution. `None` if it has no record, and goes with whatever comes next.
    pub fn place(&mut self, part: &Part) -> Option<usize> {
        self.next_label = part.label.clone().or(self.next_label.take());
        let names = part.batch.processes.list();
        let first = part.batch.records.first().map(|record| &names[record.process as usize]);
        let can_wait = match &self.next_label {
            Some(label) => is_append_mark(label) || part.is_blank(),
            None => self.current.is_none(),
        };
        if can_wait && first.is_none() && part.error.is_none() {
            return None;
        }
        let index = match (self.next_label.take(), self.current) {
            (None, Some(current)) => current,
            (label, _) => self.begin(label.unwrap_or_default(), first),
        };
        let mut has_record = vec![false; names.len()];
        part.batch.records.iter().for_each(|record| has_record[record.process as usize] = true);
        for (name, _) in names.iter().zip(has_record).filter(|&(_, has_record)| has_record) {
            self.reached.insert(name.clone(), index + 1);
        }
        self.current = Some(index);
        self.current
    }

    fn begin(&mut self, label: String, process: Option<&ArcStr>) -> usize {
        let own = process.map_or(self.count(), |process| self.reached.get(process).copied().unwrap_or(0));
        // Older versions number their marks, and so do people who mean whole executions.
        let is_numbered =
            label.ends_with(|last: char| last.is_ascii_digit()) && label.split_whitespace().count() == 2;
        if is_append_mark(&label) && self.labels.get(own).is_some_and(|known| !is_numbered || *known == label)
        {
            self.has_gone_back = true;
            return own;
        }
        self.labels.push(label);
        self.count() - 1
    }

    /// In a merged log, a process with the most executions and one with fewer, each with its number.
    pub fn uneven(&self) -> Option<[(&str, usize); 2]> {
        let mut counts = self.reached.iter().map(|(name, &count)| (name.as_str(), count));
        let most = counts.clone().max_by_key(|&(_, count)| count).filter(|_| self.has_gone_back)?;
        Some([most, counts.find(|&(_, count)| count < most.1)?])
    }
}
