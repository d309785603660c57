//! The lattice of cuts: regions of it, its reduction to what a predicate reads, counting and enumeration.

mod boxes;
mod count;
mod enumerate;
mod reduction;
mod region;
mod tabulation;
mod tally;

pub use boxes::{Boxes, Search, Summary};
pub use count::count_where;
pub use enumerate::{each_cut, each_cut_where};
pub use reduction::Reduction;
pub use region::Region;
pub use tabulation::{Cell, Tabulation};
pub use tally::Tally;
