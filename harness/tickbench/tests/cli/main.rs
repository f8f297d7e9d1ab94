//! The `tickbench` command, run as a user runs it.

mod boards;
mod bundled;
mod check;
mod faults;
mod files;
mod gates;
mod own_firmware;
mod replay;
mod report;
mod sandbox;
mod scenarios;
mod searches;
mod studies;
mod terminal;
mod trees;
mod wake_ups;
