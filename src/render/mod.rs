//! Turns answers into text, JSON and reports. Nothing here prints.

pub mod ci;
pub mod convert;
pub mod html;
pub mod json;
pub mod picture;
pub mod roff;
pub mod simulated;
pub mod text;
