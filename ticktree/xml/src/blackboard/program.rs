//! A tree's blackboard and scripts, compiled.

use std::sync::Arc;

use ticktree_core::ScriptId;
use ticktree_core::script::bytecode::{BytecodeHeader, WriteTracking};
use ticktree_core::script::{Bytecode, EntryId, Interpreter, Type, text};

use crate::blackboard::draft::Draft;
use crate::blackboard::infer::infer;
use crate::blackboard::lower::{Shape, lower};
use crate::blackboard::step::{Operand, Script, Step, Storage, walk};
use crate::blackboard::{
    Builder, Constant, Error, Footprint, Origin, Outline, PortType, Purpose, Writable,
};
use crate::blackboard::{bytecode, flow, inputs};

/// An interpreter that owns its bytecode and memory. It is `Clone`, `Eq` and `Hash`.
pub type HostInterpreter = Interpreter<Arc<[u32]>, Vec<u32>>;

/// One entry, after all remapping.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Its id, which is also its position in [`Program::entries`].
    pub id: EntryId,
    /// Its name in the scope that owns it. Empty if it is a node's own memory.
    pub name: String,
    /// Whether the main tree's scope owns it.
    pub root: bool,
    /// How its value is stored.
    pub stored: Type,
    /// The most bytes that it holds, if it is a text.
    pub capacity: usize,
    /// The type that a port declares for it.
    pub declared: Option<PortType>,
    /// The value that it has before the first tick.
    pub start: Option<Constant>,
    /// The text of the literal subtree port that gives `start`.
    pub literal: Option<String>,
    /// Whether nothing can change `start`. Such an entry takes no memory, and reads as opaque.
    pub constant: bool,
    /// Whether it is an input: scripts may use it before it has a value, or they use it and a leaf
    /// may write it.
    pub input: bool,
    /// Whether something other than a script may write it: the application can write any root
    /// entry, and an input has to come from somewhere.
    pub writable: bool,
    /// Whether something in the tree can give it a value.
    pub written: bool,
    /// What is kept of its writes.
    pub mark: WriteTracking,
    /// Whether it has a value before the first tick. An opaque one has no `start` to show that.
    pub starts_set: bool,
    /// Where it is first named. `None` if only the outside names it.
    pub origin: Option<Origin>,
    /// Whether it is a text that only scripts write, and that no leaf reads.
    pub(crate) closed: bool,
}

impl Entry {
    /// False, 0 or the empty text. An opaque entry takes `true`, which only says that it was written.
    pub fn default_input(&self) -> Constant {
        Constant::default_of(self.stored).unwrap_or(Constant::Bool(true))
    }

    pub(crate) fn storage(&self) -> Storage {
        match self.constant {
            true => Storage::of(Type::Opaque),
            false => Storage {
                stored: self.stored,
                bytes: self.capacity,
            },
        }
    }
}

/// The entries and scripts of one tree, ready for either form. The default has none.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub(crate) entries: Vec<Entry>,
    pub(crate) scripts: Vec<Script>,
    origins: Vec<Origin>,
    words: Arc<[u32]>,
}

impl Default for Program {
    fn default() -> Self {
        let empty = Builder::default().finish(&[]);
        empty.expect("an empty blackboard breaks no rule")
    }
}

impl Program {
    pub(crate) fn compile(
        draft: &Draft,
        purpose: Purpose,
        tree: &[Outline<'_>],
    ) -> Result<Self, Error> {
        let shapes = draft.entries.iter().zip(infer(draft));
        let mut shapes: Vec<_> = shapes
            .map(|(entry, inferred)| Shape::new(entry, inferred))
            .collect::<Result<_, _>>()?;
        let can_be_unset: Vec<_> = draft.entries.iter().map(|it| it.can_be_unset).collect();
        let set: Vec<_> = shapes.iter().map(|shape| shape.start.is_some()).collect();

        let mut scripts = lower(draft, &mut shapes)?;
        let named = checked_entries(&scripts, shapes.len());
        flow::prune(&mut scripts, tree, &set, &can_be_unset);
        let mut input = checked_entries(&scripts, shapes.len());
        let mut grew = false;
        for (index, (entry, shape)) in draft.entries.iter().zip(&mut shapes).enumerate() {
            input[index] |= named[index] && (entry.leaf_writes || entry.given.is_some());
            grew |= input[index] && shape.open();
        }
        if grew {
            scripts = lower(draft, &mut shapes)?;
        }
        flow::prune(&mut scripts, tree, &set, &can_be_unset);

        let checked = checked_entries(&scripts, shapes.len());
        let entries: Vec<_> = (draft.entries.iter().zip(shapes).enumerate())
            .map(|(index, (entry, shape))| {
                let stored = shape.storage.stored;
                let may_be_empty = !set[index] || entry.can_be_unset;
                let observed = purpose == Purpose::Test && entry.root && stored != Type::Opaque;
                Entry {
                    id: EntryId(index as u16),
                    name: entry.name.clone(),
                    root: entry.root,
                    stored,
                    capacity: match stored {
                        Type::Text => text::capacity(shape.storage.words()),
                        _ => 0,
                    },
                    declared: entry.declared.clone().map(|(declared, _)| declared),
                    start: shape.start,
                    literal: entry.literal.clone(),
                    constant: shape.constant,
                    written: entry.tree_writes || entry.leaf_writes || entry.literal.is_some(),
                    closed: stored == Type::Text
                        && entry.given.is_none()
                        && !(input[index] || entry.on_port || shape.constant),
                    input: input[index],
                    writable: !shape.constant && (entry.root || input[index]),
                    mark: match entry.watched {
                        true => WriteTracking::Count,
                        false if checked[index] || observed && may_be_empty => WriteTracking::Flag,
                        false => WriteTracking::None,
                    },
                    starts_set: set[index],
                    origin: entry.site.as_ref().map(|site| site.origin),
                }
            })
            .collect();
        Ok(Self {
            words: bytecode::assemble(&entries, &scripts)?.into(),
            origins: draft.jobs.iter().map(|&(_, origin)| origin).collect(),
            entries,
            scripts,
        })
    }

    /// Whether a tree needs no blackboard at run time: no script, and no entry that holds anything.
    pub fn is_empty(&self) -> bool {
        self.scripts.is_empty() && self.memory_words() == 0
    }

    /// Every entry, by [`EntryId`].
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The root entry of this name, with or without `@`.
    pub fn find(&self, name: &str) -> Option<&Entry> {
        let name = name.strip_prefix('@').unwrap_or(name);
        self.entries.iter().find(|it| it.root && it.name == name)
    }

    /// The entries through which the application or a leaf can steer scripts, in the order of
    /// their ids.
    pub fn writable(&self) -> Vec<Writable> {
        inputs::list(self)
    }

    /// [`Entry::default_input`] for each input that starts with no value. A tree that has no
    /// scenario is given these before its first tick, as an application would give it its own.
    pub fn default_inputs(&self) -> Vec<(EntryId, Constant)> {
        let unset = self.entries.iter().filter(|it| it.input && !it.starts_set);
        unset
            .map(|entry| (entry.id, entry.default_input()))
            .collect()
    }

    /// What each script reads, writes and computes, by [`ScriptId`].
    pub fn footprints(&self) -> Vec<Footprint> {
        self.scripts.iter().map(Footprint::of).collect()
    }

    /// How many scripts there are.
    pub fn script_count(&self) -> usize {
        self.scripts.len()
    }

    /// The entries whose values, or lack of one, a script depends on.
    pub fn reads(&self, script: ScriptId) -> Vec<EntryId> {
        let script = self.scripts.get(script.index());
        script.map_or(Vec::new(), |script| script.reads().into_iter().collect())
    }

    /// Each pair of opaque entries of which a script copies the second to the first.
    pub fn opaque_copies(&self) -> Vec<(EntryId, EntryId)> {
        let mut copies = Vec::new();
        for script in &self.scripts {
            walk(&script.steps, &mut |step| {
                if let &Step::Copy {
                    to: Operand::Entry(to),
                    from: Operand::Entry(from),
                } = step
                    && self.entries[to.index()].stored == Type::Opaque
                {
                    copies.push((to, from));
                }
            });
        }
        copies
    }

    /// Where a script stands in the user's text.
    pub fn origin(&self, script: ScriptId) -> Option<Origin> {
        self.origins.get(script.index()).copied()
    }

    /// The bytecode, for a table.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The words of memory that an interpreter of the bytecode needs.
    pub fn memory_words(&self) -> usize {
        BytecodeHeader::decode(&self.words).map_or(0, |header| header.memory_words.into())
    }

    /// An interpreter in its starting state.
    pub fn interpreter(&self) -> HostInterpreter {
        Bytecode::validate(self.words.clone())
            .and_then(|bytecode| Interpreter::new(bytecode, vec![0; self.memory_words()]))
            .expect("the assembler writes valid bytecode")
    }
}

/// For each entry, whether a step tests that it has a value.
fn checked_entries(scripts: &[Script], entries: usize) -> Vec<bool> {
    let mut checked = vec![false; entries];
    for script in scripts {
        walk(&script.steps, &mut |step| {
            if let Some(entry) = step.checks() {
                checked[entry.index()] = true;
            }
        });
    }
    checked
}
