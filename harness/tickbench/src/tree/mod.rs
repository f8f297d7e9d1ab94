//! A tree from XML, ready for a board in either form.

mod outline;
mod rust;
mod upload;

use std::collections::BTreeMap;

use tickbench_model::trace::Value;
use tickbench_reports::{Engine, Input};
use tickbench_scenario::{Located, Source};
use ticktree_blackboard::{Constant, Entry, Outside, Purpose};
use ticktree_script::Incident;
use ticktree_xml::{Definition, Options, Substitution};

pub use outline::{Outline, OutlineNode, leaf_of};
pub use upload::Upload;

use crate::{Error, Exit, OrExit};

/// A loaded tree, with what the runner derives from it.
pub struct Tree {
    definition: Definition,
    outline: Outline,
    upload: Upload,
    /// The name of its compiled form in an image. Equal trees have the same.
    subject_name: std::cell::OnceCell<String>,
}

impl Tree {
    /// A tree to run with stand-in leaves. One with control nodes that we lack is refused.
    pub fn new(definition: Definition) -> Result<Self, Error> {
        definition.require_controls().or_exit(Exit::BadInput)?;
        Ok(Self::in_firmware(definition))
    }

    /// A tree that the user's firmware runs, with control nodes of its own if need be.
    pub fn in_firmware(definition: Definition) -> Self {
        Self {
            outline: Outline::of(&definition),
            upload: Upload::of(&definition),
            subject_name: Default::default(),
            definition,
        }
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
            default: entry
                .start
                .as_ref()
                .map(Constant::to_string)
                .unwrap_or_default(),
        };
        entries.filter(|entry| entry.input).map(input).collect()
    }

    /// A script's fault, with the script's place in the file.
    pub fn explain(&self, incident: Incident) -> String {
        let origin = self.definition.blackboard().origin(incident.script());
        match origin {
            Some(origin) => format!(
                "the script at {} stopped: {}",
                self.definition.place_of(origin),
                incident.fault
            ),
            None => incident.to_string(),
        }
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

/// Options for a tree whose entries are written from outside, with these values.
pub fn for_tests<'a>(
    mut options: Options,
    sets: impl Iterator<Item = (&'a str, Value)>,
) -> Options {
    options.outside = Outside::new(Purpose::Test);
    for (name, value) in sets {
        let constant = match value {
            Value::Bool(flag) => Constant::Bool(flag),
            Value::Int(number) => number
                .try_into()
                .map_or(Constant::Real(number as f64), Constant::Int),
            Value::Real(number) => Constant::Real(number),
            Value::Text(text) => Constant::Text(text),
        };
        options.outside.allow(name, &constant);
    }
    options
}

/// Options for a tree that is only measured, so that its inputs get defaults.
pub fn for_measuring(mut options: Options) -> Options {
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
