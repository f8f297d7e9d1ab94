//! The trees in a user's firmware, as the image describes them.
//!
//! The harness never loads such a tree from the project's XML. It reads that file only to refuse an
//! image that was built from something else.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use tickbench_reports::Engine;
use tickbench_wire::SubjectKind;
use ticktree_xml::{Definition, Description, Options, printable};

use super::TreeNames;
use crate::board::{AttemptError, Client};
use crate::{Error, Exit, OrExit};

/// The `[trees]` of a project file: what each tree in the firmware should be.
#[derive(Default)]
pub struct TreeFiles {
    /// By the tree's name in the firmware.
    pub paths: BTreeMap<String, PathBuf>,
    /// For the files' includes.
    pub packages: BTreeMap<String, PathBuf>,
}

/// What the image says of one tree that was generated from a file.
#[derive(Default)]
pub struct OwnTree {
    /// The tree on this computer, for the model and the search. `None` if it is not from a file, or
    /// if this release would number it otherwise than the one that built it.
    pub definition: Option<Definition>,
    /// The warnings of its build.
    pub warnings: Vec<String>,
}

impl TreeFiles {
    /// Refuses a file that is given for a tree that the firmware does not have.
    pub fn check_names(&self, client: &Client) -> Result<(), Error> {
        let names = registered_trees(client);
        match self.paths.keys().find(|name| !names.contains(*name)) {
            None => Ok(()),
            Some(name) => Err(Error::bad_input(format_args!(
                "the project file has `{}` under [trees], and the firmware registers no such tree; {}",
                printable(name),
                tickbench_scenario::suggest(name, names.iter().map(String::as_str))
            ))),
        }
    }

    /// Reads the description of the tree with this name, and holds it to its file.
    pub fn open(&self, client: &mut Client, name: &str) -> Result<OwnTree, AttemptError> {
        let description = description_of(client, name)?;
        self.check(name, &description)?;
        let Some(source) = &description.source else {
            return Ok(OwnTree::default());
        };
        let is_numbered_alike = |definition: &Definition| {
            let ours = definition.describe();
            (&ours.nodes, &ours.entries) == (&description.nodes, &description.entries)
        };
        let mut warnings = source.warnings.clone();
        let definition = source.load().ok().filter(is_numbered_alike);
        if definition.is_none() {
            let cause = "another release of Ticktree built it, so its worst tick is not searched";
            warnings.push(cause.into());
        }
        Ok(OwnTree {
            definition,
            warnings,
        })
    }

    fn check(&self, name: &str, description: &Description) -> Result<(), Error> {
        let Some(path) = self.paths.get(name) else {
            return Ok(());
        };
        let (name, file) = (printable(name), path.display());
        let Some(source) = &description.source else {
            return Err(Error::bad_input(format_args!(
                "the firmware's tree `{name}` was not generated from {file} or any other file; \
                 register the type that `generate::build` makes, or remove the line from [trees]"
            )));
        };
        let options = Options {
            packages: self.packages.clone(),
            ..source.options()
        };
        let stale = format!(
            "the firmware's tree `{name}` is not the one in {file}; build the firmware again, \
             or put the file that its build script reads under [trees]"
        );
        let loaded = Definition::load(path, &options);
        let loaded = loaded.map_err(|error| anyhow::Error::new(error).context(stale.clone()));
        if loaded.or_exit(Exit::BadInput)?.to_xml() != source.xml {
            return Err(Error::bad_input(stale));
        }
        Ok(())
    }
}

/// The name of each tree that the firmware registers, once.
pub fn registered_trees(client: &Client) -> BTreeSet<String> {
    let trees = client.subjects_of(SubjectKind::Tree);
    trees.map(|(_, it)| it.name.clone()).collect()
}

/// A tree is registered once for each form, and again with traced leaves. Behaviour is checked on
/// one of those and cost is counted on another, so all must be the same tree.
fn description_of(client: &mut Client, name: &str) -> Result<Description, AttemptError> {
    let mut descriptions = Vec::new();
    let forms = client.subjects_of(SubjectKind::Tree);
    let forms = forms.filter(|(_, it)| it.name == name && it.engine != Engine::IfElse.name());
    for place in forms.map(|(place, _)| place).collect::<Vec<_>>() {
        client.select(place)?;
        descriptions.push(TreeNames::of_selected(client)?.description);
    }
    descriptions.retain(|description| description.source.is_some());
    let built_from = |description: &Description| {
        let source = description.source.as_ref();
        source.map(|it| (it.xml.clone(), it.outside.clone()))
    };
    descriptions.dedup_by_key(|description| built_from(description));
    if descriptions.len() > 1 {
        return Err(Error::bad_input(format_args!(
            "the firmware registers different trees as `{}`; give each a name of its own",
            printable(name)
        ))
        .into());
    }
    Ok(descriptions.pop().unwrap_or_default())
}
