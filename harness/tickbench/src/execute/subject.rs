//! Finds a subject on the board, or sends it there.
//!
//! A *subject* is whatever the agent can tick: one form of a tree, or a function. An image may list
//! the same tree twice, with leaves that report their calls and with leaves that are quick.

use tickbench_reports::Engine;
use tickbench_wire::{Batch, Choice, LeafSource, Observe, Refusal, Reply, Request, Selected};
use ticktree::{Answer, LeafId};
use ticktree_xml::printable;

use crate::Error;
use crate::board::{AttemptError, Client};
use crate::tree::{LoadedTree, TreeNames, TreeUpdate};

/// What a subject is selected for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunMode {
    /// To see its calls.
    Trace,
    /// To count its cost.
    Count,
}

/// Something that can be ticked.
#[derive(Clone, Copy)]
pub enum BoardSubject<'a> {
    /// A tree whose table is sent over the link.
    Sent(&'a LoadedTree),
    /// A table for stand-in leaves, which is sent too.
    SentForStandIns(&'a [u8]),
    /// A table that takes the place of a tree in the image, with that one's name and [`Engine`].
    Update(&'a TreeUpdate, &'a str, Engine),
    /// One that is built into the image.
    Built {
        /// Its name there.
        name: &'a str,
        /// The name of a tree's [`Engine`], or of a function's variant.
        engine: &'a str,
    },
}

impl<'a> BoardSubject<'a> {
    /// A tree from XML. Its table is sent over the link, which needs no reflash. Its compiled form
    /// must have been generated into the image.
    pub fn of(tree: &'a LoadedTree, engine: Engine) -> Self {
        match engine {
            Engine::Table => Self::Sent(tree),
            _ => Self::built(tree.program_id(), engine),
        }
    }

    /// One form of a tree that the image registers under this name.
    pub fn built(name: &'a str, engine: Engine) -> Self {
        let engine = engine.name();
        Self::Built { name, engine }
    }

    /// Its place in the image's list, and the leaves that it has there.
    pub fn find(&self, client: &Client, mode: RunMode) -> Option<(Choice, LeafSource)> {
        let preferred: &[LeafSource] = match mode {
            RunMode::Trace => &[LeafSource::StandIns, LeafSource::OwnTraced, LeafSource::Own],
            RunMode::Count => &[LeafSource::Tape, LeafSource::Own],
        };
        match (*self, mode) {
            (Self::Update(_, name, engine), _) => {
                match Self::built(name, engine).find(client, mode)? {
                    (Choice::Listed(place), leaves) => Some((Choice::Update(place), leaves)),
                    _ => None,
                }
            }
            (Self::Sent(_), RunMode::Trace) | (Self::SentForStandIns(_), _) => {
                Some((Choice::TableOnStandIns, LeafSource::StandIns))
            }
            (Self::Sent(_), RunMode::Count) => Some((Choice::TableOnTape, LeafSource::Tape)),
            (Self::Built { name, engine }, _) => preferred.iter().find_map(|&leaves| {
                let mut listed = client.subjects().iter();
                let place = listed
                    .position(|it| it.leaves == leaves && it.name == name && it.engine == engine)?;
                Some((Choice::Listed(place as u16), leaves))
            }),
        }
    }

    /// Starts a batch that builds it afresh, with so many stand-in leaves.
    pub fn selecting(
        &self,
        client: &Client,
        mode: RunMode,
        stand_ins: usize,
        observe: Observe,
    ) -> Result<Batch, AttemptError> {
        let missing = || AttemptError::Wrong("the image has no such tree in this form".into());
        let (choice, _) = self.find(client, mode).ok_or_else(missing)?;
        let mut batch = Batch::new();
        match *self {
            Self::Sent(tree) if mode == RunMode::Count => batch.table(tree.table_file()?),
            Self::Sent(tree) => batch.table(tree.stand_in_table()),
            Self::SentForStandIns(table) => batch.table(table),
            Self::Update(update, ..) => batch.table(&update.table),
            Self::Built { .. } => &mut batch,
        };
        let stand_ins = stand_ins as u16;
        batch.push(&Request::Select {
            choice,
            leaves: stand_ins,
            scripts: stand_ins,
        });
        batch.push(&Request::Observe(observe));
        Ok(batch)
    }

    /// Builds it afresh for a traced run with its own leaves, and asks for its names.
    pub fn select_and_describe(&self, client: &mut Client) -> Result<TreeNames, AttemptError> {
        let selected =
            client.exchange(&self.selecting(client, RunMode::Trace, 0, Observe::default())?);
        let Self::Update(update, ..) = self else {
            selected?;
            return TreeNames::of_selected(client);
        };
        match (selected, &client.take_unfinished()[..]) {
            (Err(AttemptError::Refused(Refusal::BadTable)), [.., Reply::Log(cause), Reply::Refused(_)]) => {
                Err(AttemptError::Wrong(format!("the firmware refuses the update: {}", printable(cause))))
            }
            (Err(AttemptError::Refused(Refusal::Unsupported)), _) => Err(Error::bad_input(
                "the firmware takes no `update`; in its Cargo.toml, give `tickbench-agent` the feature \"updates\"",
            ).into()),
            (selected, _) => {
                selected?;
                let mut names = TreeNames::of_selected(client)?;
                names.description = update.description.clone();
                Ok(names)
            }
        }
    }

    /// Builds it afresh for counting, and gives its size and place.
    pub fn select_to_count(&self, client: &mut Client) -> Result<Selected, AttemptError> {
        let batch = self.selecting(client, RunMode::Count, 0, Observe::default())?;
        match client.exchange(&batch)?[..] {
            [Reply::Selected(selected)] => Ok(selected),
            _ => Err(AttemptError::unexpected("the subject's size")),
        }
    }
}

/// Makes stand-in leaves answer from one script, in which they share a position.
pub fn script_leaf(batch: &mut Batch, leaves: &[LeafId], answers: &[Answer]) {
    let Some(&LeafId(script)) = leaves.first() else {
        return;
    };
    batch.script(script, answers);
    for &leaf in leaves {
        batch.push(&Request::Bind { leaf, script });
    }
}
