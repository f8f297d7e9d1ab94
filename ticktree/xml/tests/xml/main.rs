//! Tests of the loader, through its public interface.

mod controls;
mod errors;
mod files;
mod fuzz;
mod hazards;
mod like_btcpp;
mod limits;
mod manual;
mod numbers;
mod scripts;
mod spellings;
mod support;
mod version3;
mod writing;
