//! The compiled form of a tree, as Rust for an image.

use std::fmt::Write;

use sha2::{Digest, Sha256};
use ticktree_codegen::{Field, Glue, LeafCode};
use ticktree_xml::{LeafKind, Supply};

use super::Tree;

/// Generated code. No text of the user's appears in it but through the generator.
pub struct Rust {
    /// A module that holds the tree's type.
    pub items: String,
    /// The expression that registers it with the agent.
    pub subject: String,
}

impl Tree {
    /// The name of its compiled form in an image. Equal trees have the same.
    pub fn subject_name(&self) -> &str {
        self.subject_name
            .get_or_init(|| format!("t{:.16x}", Sha256::digest(self.type_with_stand_ins())))
    }

    /// With leaves that answer from scripts and report their calls.
    pub fn rust_with_stand_ins(&self) -> Rust {
        let name = self.subject_name();
        let build = format!("|| ({name}_traced::Tree::new(), tickbench_agent::StandIns)");
        Rust {
            items: format!("mod {name}_traced {{\n{}}}\n", self.type_with_stand_ins()),
            subject: format!("tickbench_agent::tree({name:?}, \"compiled\", {build})"),
        }
    }

    /// With the benchmark leaves: one function for each, as real leaves would be.
    pub fn rust_on_tape(&self) -> Rust {
        let name = self.subject_name();
        let mut leaves = String::new();
        for (id, leaf) in self.definition.leaves().iter().enumerate() {
            let _ = match leaf.kind {
                LeafKind::Action => {
                    writeln!(leaves, "action {id} action_{id}; halt {id} halt_{id};")
                }
                LeafKind::Condition => writeln!(leaves, "condition {id} condition_{id};"),
            };
        }
        let tree = self.print("tickbench_leaves::Tape", |verb, id| {
            format!("{verb}_{id}(context)")
        });
        Rust {
            items: format!(
                "mod {name}_counted {{\ntickbench_leaves::leaves! {{\n{leaves}}}\n{tree}}}\n"
            ),
            subject: format!(
                "tickbench_agent::tree_on_tape({name:?}, \"compiled\", {name}_counted::Tree::new)"
            ),
        }
    }

    fn type_with_stand_ins(&self) -> String {
        self.print("tickbench_agent::StandIns", |verb, id| {
            format!("context.{verb}({id})")
        })
    }

    /// `call` spells the `action`, `condition` or `halt` of a leaf.
    fn print(&self, context: &str, call: impl Fn(&str, usize) -> String) -> String {
        let leaves = self
            .definition
            .leaves()
            .iter()
            .enumerate()
            .map(|(id, leaf)| match leaf.kind {
                LeafKind::Action => LeafCode {
                    call: call("action", id),
                    halt: Some(call("halt", id)),
                },
                LeafKind::Condition => LeafCode {
                    call: call("condition", id),
                    halt: None,
                },
            });
        let mut glue = Glue {
            header: "pub".into(),
            name: "Tree".into(),
            context: context.into(),
            leaves: leaves.collect(),
            ..Glue::default()
        };
        for (id, control) in self.definition.controls().iter().enumerate() {
            if let Supply::Shipped(shipped) = &control.supply {
                glue.fields.push(Field {
                    header: String::new(),
                    name: format!("c{id}"),
                    ty: shipped.rust_type(),
                    initial: shipped.rust_value(),
                });
                glue.controls.push(format!("self.c{id}"));
            }
        }
        self.definition.graph().print(&glue)
    }
}
