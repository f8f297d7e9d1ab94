//! `results.json`: one object, or an array of them for several boards.

use serde::Serialize;

use crate::{Results, text::is_unprintable};

pub fn render(runs: &[Results]) -> String {
    match runs {
        [run] => pretty(run),
        _ => pretty(&runs),
    }
}

pub fn pretty(value: &impl Serialize) -> String {
    printable(&serde_json::to_string_pretty(value).expect("every map has string keys")) + "\n"
}

/// The same JSON, with escapes also for the unprintable characters that JSON lets stand.
pub fn printable(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c > '~' && is_unprintable(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}
