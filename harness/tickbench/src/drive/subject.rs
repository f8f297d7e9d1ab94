//! Finds a tree on the board, or sends it there.

use std::collections::BTreeMap;

use tickbench_reports::Engine;
use tickbench_wire::{Batch, Choice, Leaves, Observe, Reply, Request, Selected};
use ticktree::{Answer, LeafId};

use super::{Move, Observed};
use crate::board::{Client, Trouble};
use crate::tree::{Tree, Upload};

/// What a subject is selected for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// To see its calls.
    Trace,
    /// To count its cost.
    Count,
}

/// Something that can be ticked.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// A table that is sent over the link.
    Sent(&'a Upload),
    /// One that is built into the image.
    Built {
        /// Its name there.
        name: &'a str,
        /// What runs it, such as `compiled`.
        engine: &'a str,
    },
}

/// A tree from XML, in one form.
#[derive(Clone, Copy)]
pub struct Form<'a> {
    /// The tree.
    pub tree: &'a Tree,
    /// What runs it on the board.
    pub subject: Subject<'a>,
}

impl Subject<'_> {
    /// Its place in the image's list, and the leaves that it has there.
    pub fn find(&self, client: &Client, aim: Aim) -> Option<(Choice, Leaves)> {
        let preferred: &[Leaves] = match aim {
            Aim::Trace => &[Leaves::StandIns, Leaves::OwnTraced, Leaves::Own],
            Aim::Count => &[Leaves::Tape, Leaves::Own],
        };
        match (*self, aim) {
            (Self::Sent(_), Aim::Trace) => Some((Choice::TableOnStandIns, Leaves::StandIns)),
            (Self::Sent(_), Aim::Count) => Some((Choice::TableOnTape, Leaves::Tape)),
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
        aim: Aim,
        stand_ins: usize,
        observe: Observe,
    ) -> Result<Batch, Trouble> {
        let missing = || Trouble::Wrong("the image has no such tree in this form".into());
        let (choice, _) = self.find(client, aim).ok_or_else(missing)?;
        let mut batch = Batch::new();
        if let Self::Sent(upload) = self {
            upload.add_to(&mut batch, choice);
        }
        let stand_ins = stand_ins as u16;
        batch.push(&Request::Select {
            choice,
            leaves: stand_ins,
            scripts: stand_ins,
        });
        batch.push(&Request::Observe(observe));
        Ok(batch)
    }

    /// Builds it afresh for counting, and gives its size and place.
    pub fn select_to_count(&self, client: &mut Client) -> Result<Selected, Trouble> {
        let batch = self.selecting(client, Aim::Count, 0, Observe::default())?;
        match client.exchange(&batch)?[..] {
            [Reply::Selected(selected)] => Ok(selected),
            _ => Err(Trouble::unexpected("the subject's size")),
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

impl<'a> Form<'a> {
    /// As a table that is sent over the link, which needs no reflash.
    pub fn sent(tree: &'a Tree) -> Self {
        let subject = Subject::Sent(tree.upload());
        Self { tree, subject }
    }

    /// As Rust that was generated into the image.
    pub fn compiled(tree: &'a Tree) -> Self {
        let (name, engine) = (tree.program_id(), "compiled");
        let subject = Subject::Built { name, engine };
        Self { tree, subject }
    }

    /// In one of the two forms that XML can take.
    pub fn of(tree: &'a Tree, engine: Engine) -> Self {
        match engine {
            Engine::Table => Self::sent(tree),
            _ => Self::compiled(tree),
        }
    }

    /// Makes `moves` on a fresh tree whose leaves answer from `scripts`, or else succeed.
    pub fn trace(
        &self,
        client: &mut Client,
        scripts: &BTreeMap<String, Vec<Answer>>,
        moves: &[Move],
        observe: Observe,
    ) -> Result<Vec<Observed>, Trouble> {
        let leaves = self.tree.definition().leaves().len();
        let observe = self.tree.outline().observing(observe);
        let mut batch = self
            .subject
            .selecting(client, Aim::Trace, leaves, observe)?;
        for (name, answers) in scripts {
            script_leaf(&mut batch, self.tree.outline().leaves_named(name), answers);
        }
        for step in moves.iter().flat_map(Move::steps) {
            batch.step(step);
        }
        Observed::all(client.exchange(&batch)?, moves.len())
    }
}
