//! What a tree from a file says about itself in the firmware's file.

use crate::blackboard::BlackboardOptions;
use serde::{Deserialize, Serialize};
use ticktree_codegen::{EntryInfo, NodeCategory, NodeInfo, ScriptInfo};
use ticktree_core::ScriptId;

use crate::diagnostic::clipped;
use crate::{Definition, Options, Substitution};

/// Characters of a script that a message repeats.
const SHOWN_SCRIPT: usize = 80;

/// The names behind the numbers of a tree, and what it was made from.
pub type Description = ticktree_codegen::Description<TreeSource>;

/// All that is needed to tell whether a file holds this tree, or to load the tree again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeSource {
    /// The tree's `ID` in its file.
    pub id: String,
    /// [`Definition::to_xml`]: its nodes, leaves and ports, whatever the file's layout.
    pub xml: String,
    /// The types, first values and constants that the build script gave.
    pub outside: BlackboardOptions,
    /// The nodes that stood in for the user's own, as `--as` takes them.
    pub substitutions: Vec<String>,
    /// [`Options::wrap_around`].
    pub wrap_around: Option<bool>,
    /// The build's warnings, a line each.
    pub warnings: Vec<String>,
}

impl TreeSource {
    /// The options with which the build loaded its file, as far as they shape the tree.
    pub fn options(&self) -> Options {
        let substitutions = self.substitutions.iter().filter_map(|it| it.parse().ok());
        Options {
            substitutions: substitutions.collect(),
            outside: self.outside.clone(),
            wrap_around: self.wrap_around,
            ..Options::tree(&self.id)
        }
    }

    /// The tree again, with no file. Its places are those of [`TreeSource::xml`].
    pub fn load(&self) -> crate::Result<Definition> {
        let options = Options {
            outside: self.outside.clone(),
            ..Options::default()
        };
        Definition::parse(&self.xml, &options)
    }
}

impl Definition {
    /// Its nodes, entries and scripts, with no source.
    pub fn describe(&self) -> Description {
        let program = self.blackboard();
        let nodes = self.nodes().iter().map(|node| NodeInfo {
            name: node.name.clone(),
            type_name: node.type_name.clone(),
            category: NodeCategory::of(node.node),
            depth: node.level - 1,
        });
        let entries = program.entries().iter().map(|entry| EntryInfo {
            name: entry.name.clone(),
            root: entry.root,
            type_name: entry.type_name().into(),
        });
        let scripts =
            (0..=u16::MAX)
                .map(ScriptId)
                .zip(&program.sources)
                .map(|(script, written)| {
                    let mut entries = program.writes(script);
                    entries.extend(program.reads(script));
                    let words: Vec<&str> = written.split_whitespace().collect();
                    ScriptInfo {
                        place: written.span.short(),
                        text: clipped(&words.join(" "), SHOWN_SCRIPT),
                        entries: entries.iter().map(|entry| entry.0).collect(),
                    }
                });
        Description {
            nodes: nodes.collect(),
            entries: entries.collect(),
            scripts: scripts.collect(),
            source: None,
        }
    }

    pub(crate) fn source(&self, options: &Options, warnings: Vec<String>) -> TreeSource {
        let substitutions = options.substitutions.iter().map(Substitution::to_string);
        TreeSource {
            id: self.id().into(),
            xml: self.to_xml(),
            outside: options.outside.clone(),
            substitutions: substitutions.collect(),
            wrap_around: options.wrap_around,
            warnings,
        }
    }
}
