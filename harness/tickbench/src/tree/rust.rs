//! A tree as Rust for an image.

use std::fmt::Write;

use sha2::{Digest, Sha256};
use ticktree::LeafId;
use ticktree::table::Table;
use ticktree_xml::LeafKind;
use ticktree_xml::generate::{self, Call};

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
        let (name, entries) = (self.subject_name(), self.with_entries());
        let build = format!("|| ({name}_traced::Tree::new(), tickbench_agent::StandIns)");
        Rust {
            items: format!("mod {name}_traced {{\n{}}}\n", self.type_with_stand_ins()),
            subject: format!("tickbench_agent::tree({name:?}, \"compiled\", {build}){entries}"),
        }
    }

    /// With the benchmark leaves: one function for each, as real leaves would be.
    pub fn rust_on_tape(&self) -> Rust {
        let (name, entries) = (self.subject_name(), self.with_entries());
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
                "tickbench_agent::tree_on_tape({name:?}, \"compiled\", {name}_counted::Tree::new){entries}"
            ),
        }
    }

    /// Its table in flash, with the benchmark leaves: one of each kind, as a table that is sent has.
    pub fn rust_for_table(&self) -> Rust {
        let name = self.subject_name();
        let mut table = self.definition.graph().table();
        let ops = Table::validate(&table)
            .expect("the builder made it")
            .op_range();
        for word in &mut table[ops] {
            word.set_leaf(LeafId(word.is_condition().into()));
        }
        let words: String = table.iter().map(|word| format!("{word:?},\n")).collect();
        let cells = self.definition.graph().outline.cells;
        Rust {
            items: format!(
                "mod {name}_table {{
use ticktree::table::{{Leaf, Leaves, StaticTable, Word}};
tickbench_leaves::leaves! {{ action 0 action; halt 0 halt; condition 1 condition; }}
#[allow(long_running_const_eval)]
pub static TABLE: StaticTable<tickbench_leaves::Tape, 2, {cells}> = StaticTable::new(
&[\n{words}], &Leaves::new([Leaf::haltable(action, halt), Leaf::condition(condition)]), &[]);
}}\n"
            ),
            subject: format!(
                "tickbench_agent::tree_on_tape({name:?}, \"table\", || {name}_table::TABLE.start()).table_bytes({})",
                size_of_val(&table[..])
            ),
        }
    }

    fn type_with_stand_ins(&self) -> String {
        self.print("tickbench_agent::StandIns", |verb, id| {
            format!("context.{verb}({id})")
        })
    }

    /// `call` spells the `action`, `condition` or `halt` of a leaf.
    fn print(&self, context: &str, call: impl Fn(&str, u16) -> String) -> String {
        let call = |kind, LeafId(leaf)| match kind {
            Call::Action => call("action", leaf),
            Call::Condition => call("condition", leaf),
            Call::Halt => call("halt", leaf),
        };
        generate::with_stand_ins(&self.definition, "Tree", context, call)
            .expect("a tree with stand-ins has only our control nodes")
    }

    /// What lets the agent read and write the blackboard. Without entries it would only cost flash.
    fn with_entries(&self) -> String {
        match self.definition.blackboard() {
            program if program.is_empty() => String::new(),
            program => format!(".with_entries({})", program.entries().len()),
        }
    }
}
