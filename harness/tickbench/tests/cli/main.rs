//! The `tickbench` command, run as a user runs it.

mod architecture;
mod boards;
mod bundled;
mod check;
mod expectations;
mod faults;
mod files;
mod gates;
mod own_firmware;
mod ports;
mod projects;
mod replay;
mod report;
mod sandbox;
mod scenarios;
mod script_faults;
mod searches;
mod silence;
mod studies;
mod terminal;
mod tree_dumps;
mod trees;
mod updates;
mod wake_ups;
