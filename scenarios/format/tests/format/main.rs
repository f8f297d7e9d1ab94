//! Scenario and project files, as people write and save them.

mod files;
mod studies;
