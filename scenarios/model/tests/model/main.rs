//! Tests of the trace format, and of the model against the recordings.

mod format;
mod manual;
mod random;
mod recordings;

use std::path::Path;

use tickbench_model::trace::{self, Case};

fn recorded(name: &str) -> Vec<Case> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/traces/{name}.jsonl"));
    let cases = trace::read(&file).unwrap();
    cases.into_iter().map(|(_, case)| case).collect()
}
