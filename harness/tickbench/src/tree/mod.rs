//! A tree from XML, ready for a board in either form.

mod outline;
mod own;
mod rust;
mod upload;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use sha2::{Digest, Sha256};
use tickbench_reports::{Engine, Input};
use tickbench_scenario::{Located, Source};
use ticktree::{LeafId, Node};
use ticktree_xml::blackboard::{Constant, Entry, Outside, Purpose, Type};
use ticktree_xml::generate::Generated;
use ticktree_xml::{Definition, Options, Substitution};

pub use outline::Outline;
pub use own::{OwnTree, TreeFiles, tree_names};
pub use upload::Upload;

use crate::{Error, Exit, OrExit};

/// A loaded tree, with what the runner derives from it.
pub struct Tree {
    definition: Definition,
    outline: Outline,
    upload: Upload,
    program_id: OnceCell<String>,
    generated: OnceCell<ticktree_xml::Result<Generated>>,
}

impl Tree {
    /// A tree to run with stand-in leaves. One with control nodes that we lack is refused.
    pub fn new(definition: Definition) -> Result<Self, Error> {
        definition.require_controls().or_exit(Exit::BadInput)?;
        Ok(Self {
            outline: Outline::of(&definition),
            upload: Upload::of(&definition),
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
            let entries: Vec<_> = entries.map(|it| (&it.name, it.stored, it.mark)).collect();
            let text = format!("{xml}{entries:?}{:?}", program.words());
            format!("t{:.16x}", Sha256::digest(text))
        })
    }

    /// Its nodes, leaves and blackboard.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// Its names.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// Its table form.
    pub fn upload(&self) -> &Upload {
        &self.upload
    }

    /// The entries that it reads before it sets them.
    pub fn inputs(&self) -> Vec<Input> {
        let entries = self.definition.blackboard().entries().iter();
        let input = |entry: &Entry| Input {
            name: entry.name.clone(),
            kind: format!("{:?}", entry.stored).to_lowercase(),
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

/// The name that firmware registers a form under.
pub fn engine_name(engine: Engine) -> &'static str {
    match engine {
        Engine::IfElse => "if-else",
        Engine::Compiled => "compiled",
        Engine::Table => "table",
    }
}

/// The leaf that a node calls, if it calls one.
pub fn leaf_of(node: &Node) -> Option<LeafId> {
    match *node {
        Node::Action(leaf) | Node::Condition(leaf) => Some(leaf),
        _ => None,
    }
}

/// Options for the very program that `generate::build` makes of a file.
pub fn as_shipped(mut options: Options) -> Options {
    options.outside = Outside::new(Purpose::Ship);
    options
}

/// The `[as]` table of a scenario or a project file.
pub fn substitutions(
    source: &Source,
    written: &BTreeMap<String, Located<String>>,
) -> Result<Vec<Substitution>, Error> {
    let parse = |(theirs, ours): (&String, &Located<String>)| {
        let parsed = format!("{theirs}={ours}").parse();
        parsed.map_err(|cause: String| Error::bad_input(source.problem(ours.span(), &cause, "")))
    };
    written.iter().map(parse).collect()
}
