//! The model does what the recordings show.

use tickbench_model::play;

#[track_caller]
fn model_matches(file: &str, count: usize) {
    let cases = crate::recorded(file);
    assert_eq!(cases.len(), count);
    let failures = cases.iter().filter_map(|case| {
        let checked = play(case).map_err(|error| error.to_string());
        let checked =
            checked.and_then(|outcomes| case.check(&outcomes).map_err(|error| error.to_string()));
        Some(format!("{}: {}", case.id, checked.err()?))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn single_nodes() {
    model_matches("btcpp-single", 276);
}

#[test]
fn nested_nodes() {
    model_matches("btcpp-nested", 400);
}

#[test]
fn skipped_children() {
    model_matches("btcpp-skip", 432);
}

#[test]
fn scripts() {
    model_matches("btcpp-scripts", 302);
}

#[test]
fn core_nodes() {
    model_matches("newosp", 181);
}
