//! What the harness knows of a tree.
//!
//! A tree from an XML file is a [`LoadedTree`], which can be sent as a table or generated
//! into an image (`rust`). A tree in a user's firmware is known only by what that image says of it
//! (`own`), and a scenario may send it an `update`. Either way a board reports numbers, and [`TreeNames`] turns them back into names.

mod loaded;
mod names;
mod own;
mod rust;
mod update;

use std::collections::BTreeMap;

use tickbench_scenario::{Located, TomlFile};
use ticktree_xml::blackboard::{BlackboardOptions, Purpose};
use ticktree_xml::{Options, Substitution};

use crate::Error;

pub use loaded::LoadedTree;
pub use names::{ScriptFault, TreeNames};
pub use own::{OwnTree, TreeFiles, registered_trees};
pub use update::{TreeUpdate, UpdateFile};

/// Options for the very program that `generate::build` makes of a file.
pub fn as_shipped(mut options: Options) -> Options {
    options.outside = BlackboardOptions::new(Purpose::Ship);
    options
}

/// The `[as]` table of a scenario or a project file.
pub fn substitutions(
    source: &TomlFile,
    written: &BTreeMap<String, Located<String>>,
) -> Result<Vec<Substitution>, Error> {
    let parse = |(theirs, ours): (&String, &Located<String>)| {
        let parsed = format!("{theirs}={ours}").parse();
        parsed.map_err(|cause: String| Error::bad_input(source.problem(ours.span(), &cause, "")))
    };
    written.iter().map(parse).collect()
}
