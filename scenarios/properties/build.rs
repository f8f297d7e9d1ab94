//! Prints a batch of random trees as Rust, for the tests of the `compiled` form.
//!
//! `COMPILED_SEED` and `COMPILED_TREES` choose another batch.

mod batch;

use std::fmt::Write;
use std::path::PathBuf;

use tickbench_model::ModelTree;
use ticktree::Node;
use ticktree_codegen::{GlueCode, LeafCode, StructField};

fn main() {
    ticktree_xml::generate::Build::new("../format/trees/ports.xml")
        .name("benchmark")
        .start("charge", 0)
        .start("docks", 0)
        .run();
    ticktree_xml::generate::Build::new("../format/trees/vacuum.xml")
        .start("escapes", 0)
        .start("lanes", 0)
        .run();
    let (seed, count) = (setting("COMPILED_SEED", 0), setting("COMPILED_TREES", 200));
    let mut code = format!("pub const SEED: u64 = {seed};\npub const COUNT: u64 = {count};\n");
    let mut runners = String::new();
    for (at, tree) in batch::batch(seed, count).iter().enumerate() {
        let model_tree = ModelTree::from(tree);
        let graph = model_tree.graph().expect("random trees are valid");
        writeln!(
            code,
            "mod tree{at} {{ {} }}",
            graph.print(&glue(&model_tree))
        )
        .unwrap();
        writeln!(runners, "|| Box::new(tree{at}::Compiled::new()),").unwrap();
    }
    writeln!(
        code,
        "pub const TREES: &[fn() -> Box<dyn ticktree::Tree<TrialContext>>] = &[{runners}];"
    )
    .unwrap();
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    std::fs::write(folder.join("compiled.rs"), code).expect("the folder can be written");
}

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

fn glue(model_tree: &ModelTree) -> GlueCode {
    let mut glue = GlueCode {
        header: "pub".into(),
        name: "Compiled".into(),
        context: "tickbench_model::random::TrialContext".into(),
        ..GlueCode::default()
    };
    // Ids are given out in pre-order.
    for place in model_tree.nodes() {
        match place.node {
            Node::Action(leaf) => glue.leaves.push(LeafCode {
                call: format!("context.action(ticktree::{leaf:?})"),
                halt: Some(format!("context.halt(ticktree::{leaf:?})")),
            }),
            Node::Condition(leaf) => glue.leaves.push(LeafCode {
                call: format!("context.condition(ticktree::{leaf:?})"),
                halt: None,
            }),
            Node::Custom(control) => {
                let (name, ty) = (
                    format!("control{}", control.0),
                    "tickbench_model::random::RandomControl",
                );
                glue.controls.push(ticktree_codegen::ControlCode {
                    place: format!("self.{name}"),
                    ..Default::default()
                });
                glue.fields.push(StructField {
                    name,
                    ty: ty.into(),
                    initial: format!("{ty}::new(ticktree::{control:?})"),
                    ..StructField::default()
                });
            }
            _ => {}
        }
        for _ in place.scripts() {
            glue.scripts.push(format!(
                "context.script(ticktree::ScriptId({}))",
                glue.scripts.len()
            ));
        }
    }
    glue
}
