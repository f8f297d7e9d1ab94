//! Tells a scenario from the other TOML files that a folder holds, by what is in it.

use std::fs;
use std::path::Path;

use tickbench_scenario::TomlFile;
use toml::{Table, Value};

/// A scenario has one of these at its top, to say what it runs.
const SUBJECT_KEYS: [&str; 3] = ["tree", "xml", "study"];
/// Keys that other tools seldom have at the top.
const TELLING_KEYS: [&str; 6] = ["step", "steps", "tree_id", "leaves", "blackboard", "budget"];
/// Keys that a scenario may have, and so may anything else.
const COMMON_KEYS: [&str; 6] = ["format", "name", "description", "engine", "context", "as"];

/// How much a file is like a scenario.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScenarioLikeness {
    /// It names what to run, or has steps as only a scenario writes them.
    Scenario,
    /// It may be a scenario that is misspelt or damaged.
    Doubtful,
    /// It has no key that tells, as at the start of any file.
    Blank,
    /// It is TOML with other keys.
    Other,
}

impl ScenarioLikeness {
    pub fn of(path: &Path) -> Self {
        match TomlFile::read(path).ok().and_then(|source| source.table()) {
            Some(table) => Self::of_table(&table),
            None => {
                let bytes = fs::read(path).unwrap_or_default();
                let text = String::from_utf8_lossy(&bytes);
                if text
                    .lines()
                    .any(|line| line.trim_start().starts_with("[[step"))
                {
                    Self::Scenario
                } else {
                    Self::Doubtful
                }
            }
        }
    }

    fn of_table(table: &Table) -> Self {
        let keys = || table.iter().map(|(key, value)| (key.to_lowercase(), value));
        let has_actions = |steps: &Value| {
            let mut steps = steps.as_array().into_iter().flatten();
            steps.any(|step| step.get("do").is_some())
        };
        if keys().any(|(key, value)| {
            SUBJECT_KEYS.contains(&&*key) && value.is_str() || has_actions(value)
        }) {
            Self::Scenario
        } else if keys().any(|(key, _)| TELLING_KEYS.contains(&&*key)) {
            Self::Doubtful
        } else if keys()
            .all(|(key, _)| COMMON_KEYS.contains(&&*key) || SUBJECT_KEYS.contains(&&*key))
        {
            Self::Blank
        } else {
            Self::Other
        }
    }
}
