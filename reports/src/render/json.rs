//! `results.json`: one object, or an array of them for several boards.

use serde::Serialize;

use crate::Results;

pub fn render(runs: &[Results]) -> String {
    match runs {
        [run] => pretty(run),
        _ => pretty(&runs),
    }
}

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every map has string keys") + "\n"
}
