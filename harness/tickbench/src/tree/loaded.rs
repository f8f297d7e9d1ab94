//! A tree from XML, with what the runner derives from it.

use std::cell::OnceCell;

use sha2::{Digest, Sha256};
use tickbench_reports::TreeInput;
use ticktree_xml::Definition;
use ticktree_xml::blackboard::{BlackboardEntry, Constant, Type};
use ticktree_xml::generate::{self, Forms, Generated};

use super::TreeNames;
use crate::{Error, Exit, OrExit};

/// A loaded tree, with what the runner derives from it.
pub struct LoadedTree {
    definition: Definition,
    names: TreeNames,
    /// With its scripts, for leaves that are bound by id.
    stand_in_table: Vec<u8>,
    table_file: OnceCell<ticktree_xml::Result<Vec<u8>>>,
    program_id: OnceCell<String>,
    generated: OnceCell<ticktree_xml::Result<Generated>>,
}

impl LoadedTree {
    /// A tree to run with stand-in leaves. One with control nodes that we lack is refused.
    pub fn new(definition: Definition) -> Result<Self, Error> {
        definition.require_controls().or_exit(Exit::BadInput)?;
        Ok(Self {
            names: TreeNames::of(&definition),
            stand_in_table: definition
                .blackboard()
                .table(definition.graph())
                .or_exit(Exit::BadInput)?,
            table_file: OnceCell::new(),
            program_id: OnceCell::new(),
            generated: OnceCell::new(),
            definition,
        })
    }

    /// The same for two trees that compile to the same program. It names the tree in an image.
    pub fn program_id(&self) -> &str {
        self.program_id.get_or_init(|| {
            let (xml, program) = (self.definition.to_xml(), self.definition.blackboard());
            let entries = program.entries().iter();
            let entries: Vec<_> = entries
                .map(|it| (&it.name, it.stored, it.number, it.mark))
                .collect();
            let text = format!("{xml}{entries:?}{:?}", self.stand_in_table);
            format!("t{:.16x}", Sha256::digest(text))
        })
    }

    /// Its nodes, leaves and blackboard.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// What `generate::build` writes for it. A tree that a build would refuse has no compiled form.
    pub fn generated(&self) -> Result<&Generated, Error> {
        let generate = || generate::for_firmware(&self.definition, "Tree", Forms::Compiled, None);
        let generated = self.generated.get_or_init(generate).as_ref();
        generated.map_err(Clone::clone).or_exit(Exit::BadInput)
    }

    /// Its names.
    pub fn names(&self) -> &TreeNames {
        &self.names
    }

    /// Its table for stand-in leaves.
    pub fn stand_in_table(&self) -> &[u8] {
        &self.stand_in_table
    }

    /// What `tickbench table` writes for it.
    pub fn table_file(&self) -> Result<&[u8], Error> {
        let table = self
            .table_file
            .get_or_init(|| generate::table(&self.definition))
            .as_deref();
        table.map_err(Clone::clone).or_exit(Exit::BadInput)
    }

    /// The entries that it reads before it sets them.
    pub fn inputs(&self) -> Vec<TreeInput> {
        let entries = self.definition.blackboard().entries().iter();
        let input = |entry: &BlackboardEntry| TreeInput {
            name: entry.name.clone(),
            kind: format!("{:?}", entry.stored)
                .to_lowercase()
                .replace("long", "int"),
            default: (entry.start.clone().or(Constant::default_of(entry.stored)))
                .map(|value| value.to_string())
                .unwrap_or_default(),
        };
        entries
            .filter(|entry| entry.input && entry.stored != Type::Opaque)
            .map(input)
            .collect()
    }
}
