//! What the pipeline needs to know of any work that reads predicates.

use crate::execution::Execution;
use crate::predicate::{Binder, Predicate};
use crate::stopped::Stopped;

/// Work that is done for each execution and key. Its predicates are searched for typos over all the executions, and
/// then it is bound to each.
pub trait Task {
    type Bound;

    fn predicates(&self) -> Vec<&Predicate>;

    fn bind(&self, binder: &mut Binder, execution: &Execution) -> Result<Self::Bound, Stopped>;
}
