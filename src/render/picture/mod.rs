//! Drawings as SVG and DOT.

pub mod focus;
pub mod graph;
pub mod hasse;
mod svg;
