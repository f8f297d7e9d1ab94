//! A bare tree file, measured with stand-in leaves.

use tickbench_reports::Engine::{Compiled, Table};

use crate::sandbox::{Sandbox, benchmark};

/// Nested sequences of three leaves each, with about so many nodes.
fn nested(nodes: usize) -> (String, usize) {
    fn grow(sequences: usize) -> String {
        let Some(below) = sequences.checked_sub(1) else {
            return String::new();
        };
        format!(
            "<Sequence><A/>{}<B/>{}<C/></Sequence>",
            grow(below / 2),
            grow(below - below / 2)
        )
    }
    (grow(nodes / 4), nodes / 4 * 3)
}

#[test]
fn a_tick_costs_in_proportion_to_its_leaves() {
    let sandbox = Sandbox::new();
    for nodes in [12, 100, 1000] {
        sandbox.tree(&format!("{nodes}.xml"), &nested(nodes).0);
    }
    let results = sandbox
        .run("hil 12.xml 100.xml 1000.xml")
        .exits(0)
        .results();
    for nodes in [12, 100, 1000] {
        for (engine, most) in [(Compiled, 19.0), (Table, 56.0)] {
            let per_leaf =
                benchmark(&results, &nodes.to_string(), engine).tick.mean / nested(nodes).1 as f64;
            assert!(
                (11.0..=most).contains(&per_leaf),
                "{nodes} nodes, {engine}: {per_leaf} cycles a leaf"
            );
        }
    }
}

#[test]
fn resuming_costs_the_same_at_any_depth() {
    let sandbox = Sandbox::new();
    for depth in [5, 100] {
        let tree = format!(
            "{}<Sleep msec='100000'/>{}",
            "<Sequence><A/>".repeat(depth),
            "<B/></Sequence>".repeat(depth)
        );
        sandbox.tree(&format!("{depth}.xml"), &tree);
    }
    let results = sandbox.run("hil 5.xml 100.xml").exits(0).results();
    for engine in [Compiled, Table] {
        let [shallow, deep] = ["5", "100"].map(|tree| benchmark(&results, tree, engine).tick.p50);
        assert!(
            deep <= shallow + shallow / 4,
            "{engine}: {shallow} cycles under 5, {deep} under 100"
        );
    }
}

#[test]
fn a_malformed_file_gets_a_short_message_with_its_place() {
    let sandbox = Sandbox::new();
    let ran = sandbox
        .tree(
            "a.xml",
            &format!("<Sequence name='{}'><A></Sequence>", "x".repeat(1 << 20)),
        )
        .run("hil a.xml");
    ran.exits(2).says(&["a.xml:3"]);
    assert!(ran.stderr.len() < 2000);
    sandbox.run("hil gone.xml").exits(2).says(&["gone.xml"]);
}

#[test]
fn a_control_node_of_the_users_own_is_never_guessed() {
    let sandbox = Sandbox::new();
    sandbox.tree("b.xml", "<Sequense><A/></Sequense>");
    sandbox
        .run("hil b.xml")
        .exits(2)
        .says(&["did you mean `Sequence`?"]);
    sandbox.tree("a.xml", "<Theirs><A/><B/></Theirs>");
    sandbox
        .run("hil a.xml")
        .exits(2)
        .says(&["Theirs", "--as Theirs=Sequence"]);
    let mean = |ours: &str| {
        let results = sandbox
            .run(&format!("hil a.xml --engine table --as Theirs={ours}"))
            .exits(0)
            .results();
        benchmark(&results, "a", Table).tick.mean
    };
    assert!(mean("Sequence") > mean("Fallback"));
}

#[test]
fn a_tree_too_large_for_its_board_gives_the_bytes_needed_and_available() {
    let ran = Sandbox::new()
        .tree(
            "a.xml",
            &format!(
                "<Sequence><Script code='a := 1'/>{}</Sequence>",
                nested(16_000).0
            ),
        )
        .run("hil a.xml --board qemu-m0 --engine table");
    ran.exits(2).says(&[
        "too large for qemu-m0: it needs",
        "bytes of RAM",
        "are available",
    ]);
}

#[test]
fn a_table_of_thousands_of_nodes_is_sent_over_the_link() {
    let (tree, leaves) = nested(5000);
    let results = Sandbox::new()
        .tree("a.xml", &tree)
        .run("hil a.xml --engine table")
        .exits(0)
        .results();
    let table = benchmark(&results, "a", Table);
    let per_leaf = table.tick.mean / leaves as f64;
    assert!((11.0..=56.0).contains(&per_leaf), "{per_leaf}");
    // A pointer, a cell, and a link for each of the three leaves.
    assert_eq!(table.ram_bytes, Some(40));
}

#[test]
fn relinking_records_the_range_over_code_offsets() {
    let ran = Sandbox::new()
        .tree("a.xml", "<A/>")
        .run("hil a.xml --engine table --offsets 2");
    let results = ran.exits(0).results();
    let table = benchmark(&results, "a", Table);
    let spread = table.spread.unwrap();
    // The model has no wait states, so alignment costs it nothing.
    assert_eq!(
        (spread.offsets, spread.lowest, spread.highest),
        (2, table.tick.mean, table.tick.mean)
    );
}
