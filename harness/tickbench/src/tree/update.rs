//! A table that a scenario sends to a tree in the firmware.

use std::path::PathBuf;

use ticktree::table::Table;
use ticktree::table::interface::{EntryKind, Interface};
use ticktree_xml::{Definition, Description, EntryInfo, Options, TreeSource, generate};

use crate::{Error, Exit, OrExit};

/// What a scenario's `update` names.
pub enum UpdateFile {
    /// A tree file. It is compiled once the firmware has said how its own tree was.
    Xml(PathBuf, Box<Options>),
    /// What `tickbench table` wrote. It goes to the board as it is, for that to judge.
    Table(Vec<u8>),
}

/// An update that is ready to send.
pub struct TreeUpdate {
    /// Its bytes.
    pub table: Vec<u8>,
    /// The names behind its numbers. A table file names only the entries of its main tree.
    pub description: Description,
    /// The tree, if it came as XML.
    pub definition: Option<Definition>,
}

impl UpdateFile {
    /// The update for a tree that was built from `source`.
    pub fn for_firmware(&self, source: TreeSource) -> Result<TreeUpdate, Error> {
        let mut update = match self {
            Self::Table(table) => TreeUpdate {
                table: table.clone(),
                description: Table::from_bytes(table).map(describe).unwrap_or_default(),
                definition: None,
            },
            Self::Xml(path, given) => {
                let options = Options {
                    tree: given.tree.clone(),
                    packages: given.packages.clone(),
                    ..source.options()
                };
                // A file with several trees and no main one means the tree that it replaces.
                let of_same_id = || {
                    Definition::load(
                        path,
                        &Options {
                            tree: Some(source.id.clone()),
                            ..options.clone()
                        },
                    )
                };
                let definition =
                    Definition::load(path, &options).or_else(|error| match given.tree {
                        None => of_same_id().or(Err(error)),
                        Some(_) => Err(error),
                    });
                let definition = definition.or_exit(Exit::BadInput)?;
                definition.require_wrap_choice().or_exit(Exit::BadInput)?;
                TreeUpdate {
                    table: generate::table(&definition).or_exit(Exit::BadInput)?,
                    description: definition.describe(),
                    definition: Some(definition),
                }
            }
        };
        update.description.source = Some(source);
        Ok(update)
    }
}

fn describe(table: Table<'_>) -> Description {
    let interface = Interface::of(table);
    let unnamed = EntryInfo {
        name: String::new(),
        root: false,
        type_name: "opaque".into(),
    };
    let mut entries = vec![unnamed; interface.entry_count().into()];
    for named in interface.names() {
        if let (Some(entry), Some(layout)) = (
            entries.get_mut(named.id.index()),
            interface.layout(named.id),
        ) {
            let type_name = match layout.kind {
                EntryKind::Number(number) => number.name(),
                EntryKind::Text(_) | EntryKind::Symbol => "text",
                EntryKind::Own { .. } | EntryKind::Empty => "opaque",
            };
            *entry = EntryInfo {
                name: named.name.into(),
                root: true,
                type_name: type_name.into(),
            };
        }
    }
    Description {
        entries,
        ..Description::default()
    }
}
