//! The model does what the recordings show.

use tickbench_model::play;
use ticktree_xml::{Definition, Options};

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
fn files_as_people_write_them() {
    model_matches("btcpp-files", 8);
}

#[test]
fn nav2_nodes() {
    model_matches("nav2", 300);
}

#[test]
fn core_nodes() {
    model_matches("newosp", 181);
}

/// An image holds its tree as `to_xml` writes it, and the harness must number that alike.
#[test]
fn a_tree_that_is_written_out_loads_as_the_same_tree() {
    let files = [
        "btcpp-single",
        "btcpp-nested",
        "btcpp-skip",
        "btcpp-scripts",
        "btcpp-files",
    ];
    for case in files.into_iter().flat_map(crate::recorded) {
        let built = Definition::parse(&case.xml, &case.options()).unwrap();
        let options = Options {
            tree: None,
            ..case.options()
        };
        let loaded = Definition::parse(&built.to_xml(), &options).unwrap();
        assert_eq!(loaded.graph().ops, built.graph().ops, "{}", case.id);
        let (built, loaded) = (built.describe(), loaded.describe());
        assert_eq!(loaded.nodes, built.nodes, "{}", case.id);
        assert_eq!(loaded.entries, built.entries, "{}", case.id);
    }
}
