//! A tree as Rust for an image.

use std::fmt::Write;

use ticktree_xml::generate::LeafMethod;

use super::LoadedTree;
use crate::Error;

/// Generated code. A tree on the tape is sound because the host sizes the tape by running that tree.
/// No text of the user's appears in it but through the generator.
pub struct ImageSource {
    /// A module that holds the tree's type.
    pub items: String,
    /// The expression that registers it with the agent.
    pub subject: String,
}

impl LoadedTree {
    /// With leaves that answer from scripts and report their calls.
    pub fn rust_with_stand_ins(&self) -> Result<ImageSource, Error> {
        let name = self.program_id();
        let tree = self.with_leaves("tickbench_agent::StandIns", |verb, id| {
            format!("tickbench_agent::StandIns::{verb}(self, {id})")
        })?;
        let build = format!("|| ({name}_traced::Tree::new(), tickbench_agent::StandIns)");
        Ok(ImageSource {
            items: format!("mod {name}_traced {{\n{tree}}}\n"),
            subject: format!("tickbench_agent::tree({name:?}, \"compiled\", {build})"),
        })
    }

    /// With the benchmark leaves: one function for each, as real leaves would be.
    pub fn rust_on_tape(&self) -> Result<ImageSource, Error> {
        let name = self.program_id();
        let mut leaves = String::new();
        for method in &self.generated()?.methods {
            let (verb, id) = (verb(method), method.leaf.0);
            let _ = writeln!(leaves, "{verb} {id} {verb}_{id};");
            if method.halt.is_some() {
                let _ = writeln!(leaves, "halt {id} halt_{id};");
            }
        }
        let tree = self.with_leaves("tickbench_agent::leaves::Tape", |verb, id| {
            format!("self::leaves::{verb}_{id}(self)")
        })?;
        Ok(ImageSource {
            items: format!(
                "mod {name}_counted {{\nmod leaves {{ tickbench_agent::leaves! {{\n{leaves}}} }}\n{tree}}}\n"
            ),
            subject: format!(
                "unsafe {{ tickbench_agent::tree_on_tape({name:?}, \"compiled\", {name}_counted::Tree::new) }}"
            ),
        })
    }

    /// The code that ships, and its trait of leaves implemented for `context`. Each leaf takes its
    /// ports and then does what `call` spells for its `action`, `condition` or `halt`.
    fn with_leaves(
        &self,
        context: &str,
        call: impl Fn(&str, u16) -> String,
    ) -> Result<String, Error> {
        let generated = self.generated()?;
        let mut items = String::new();
        for name in &generated.own_types {
            let _ = writeln!(items, "type {name} = tickbench_agent::leaves::Opaque;");
        }
        for method in &generated.methods {
            let arguments = method.arguments.iter();
            let ports: String = arguments
                .map(|name| format!("tickbench_agent::leaves::PortArgument::pass({name}); "))
                .collect();
            let (signature, id) = (&method.signature, method.leaf.0);
            let tick = call(verb(method), id);
            let _ = writeln!(items, "#[inline(always)] {signature} {{ {ports}{tick} }}");
            if let Some(halt) = &method.halt {
                let _ = writeln!(items, "#[inline(always)] {halt} {{ {} }}", call("halt", id));
            }
        }
        let tree = &generated.rust;
        Ok(format!(
            "{tree}impl TreeLeaves for {context} {{\n{items}}}\n"
        ))
    }
}

fn verb(method: &LeafMethod) -> &'static str {
    match method.halt {
        Some(_) => "action",
        None => "condition",
    }
}
