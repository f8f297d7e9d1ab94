//! A tree's blackboard and scripts, compiled.

use std::collections::BTreeMap;
use std::sync::Arc;
use ticktree_codegen::Graph;

use ticktree_core::ScriptId;
use ticktree_core::script::{EntryId, Type, WriteTracking, text};

use crate::Result;
use crate::blackboard::infer::infer;
use crate::blackboard::lower::{TypedEntry, lower};
use crate::blackboard::port_reads::{PortConversions, add_conversions};
use crate::blackboard::step::{ScriptStep, StepOperand, TypedScript, walk};
use crate::blackboard::table::{HostInterpreter, HostScripts};
use crate::blackboard::untyped::UntypedProgram;
use crate::blackboard::{BlackboardEntry, Constant, LeafPorts, Purpose, flow};
use crate::diagnostic::Span;
use crate::text::SpannedText;

/// The entries and scripts of one tree, ready for either form.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) entries: Vec<BlackboardEntry>,
    pub(crate) scripts: Vec<TypedScript>,
    /// By `ScriptId`, the attribute that each script was made from.
    pub(crate) sources: Vec<SpannedText>,
    /// What its leaves do with their ports.
    pub leaf_ports: LeafPorts,
    /// The `SetBlackboard` nodes that BehaviorTree.CPP gets wrong.
    pub(crate) emptying_sets: Vec<ScriptId>,
    pub(crate) conversions: PortConversions,
    constants: BTreeMap<String, i32>,
    /// `None` only while it is compiled.
    on_host: Option<Arc<HostScripts>>,
}

impl Program {
    pub(crate) fn compile(
        mut untyped: UntypedProgram,
        purpose: Purpose,
        graph: &Graph,
    ) -> Result<Self> {
        let layouts = untyped.entries.iter().zip(infer(&untyped));
        let mut layouts: Vec<_> = layouts
            .map(|(entry, inferred)| TypedEntry::new(entry, inferred))
            .collect::<Result<_, _>>()?;
        add_conversions(&mut untyped, &mut layouts)?;
        let untyped = &untyped;
        let set: Vec<_> = layouts
            .iter()
            .map(|layout| layout.start.is_some())
            .collect();

        let mut scripts = lower(untyped, &mut layouts)?;
        let named = checked_entries(&scripts, layouts.len());
        flow::drop_needless_checks(&mut scripts, graph, &untyped.entries, &set);
        let mut input = checked_entries(&scripts, layouts.len());
        let mut grew = false;
        for (index, (entry, layout)) in untyped.entries.iter().zip(&mut layouts).enumerate() {
            input[index] |= named[index] && (entry.leaf_writes || entry.given.is_some());
            grew |= input[index] && layout.open();
        }
        if grew {
            scripts = lower(untyped, &mut layouts)?;
            flow::drop_needless_checks(&mut scripts, graph, &untyped.entries, &set);
        }

        let checked = checked_entries(&scripts, layouts.len());
        let entries: Vec<_> = (untyped.entries.iter().zip(layouts).enumerate())
            .map(|(index, (entry, layout))| {
                let stored = layout.storage.stored;
                let may_be_empty = !set[index] || entry.can_be_unset;
                let observed = purpose == Purpose::Test && entry.root && stored != Type::Opaque;
                BlackboardEntry {
                    id: EntryId(index as u16),
                    name: entry.name.clone(),
                    root: entry.root,
                    stored,
                    number: layout.number(),
                    capacity: match stored {
                        Type::Text => text::capacity(layout.storage.words()),
                        _ => 0,
                    },
                    declared: entry.declared.clone().map(|(declared, _)| declared),
                    start: layout.start,
                    literal: entry.literal.clone(),
                    constant: layout.constant,
                    written: entry.tree_writes || entry.leaf_writes || entry.literal.is_some(),
                    leaf_writes: entry.leaf_writes,
                    unconnected: entry.is_unconnected(stored),
                    closed: stored == Type::Text
                        && entry.given.is_none()
                        && !(input[index] || entry.on_port || layout.constant),
                    input: input[index],
                    writable: !layout.constant && (entry.root || input[index]),
                    mark: match entry.watched {
                        true => WriteTracking::Count,
                        false if checked[index] || observed && may_be_empty => WriteTracking::Flag,
                        false => WriteTracking::None,
                    },
                    starts_set: set[index],
                    span: entry.site.as_ref().map(|site| site.text.span.clone()),
                }
            })
            .collect();
        let mut program = Self {
            constants: untyped.constants.clone(),
            on_host: None,
            sources: untyped.tasks.iter().map(|(_, text)| text.clone()).collect(),
            leaf_ports: untyped.leaf_ports,
            emptying_sets: untyped.emptying_sets(&entries),
            conversions: untyped.conversions.clone(),
            entries,
            scripts,
        };
        program.on_host = Some(HostScripts::new(&program)?.into());
        Ok(program)
    }

    /// Whether a tree needs no blackboard at run time: no script, and no entry that holds anything.
    pub fn is_empty(&self) -> bool {
        self.scripts.is_empty() && self.memory_words() == 0
    }

    /// Every entry, by [`EntryId`].
    pub fn entries(&self) -> &[BlackboardEntry] {
        &self.entries
    }

    /// The root entry of this name, with or without `@`.
    pub fn find(&self, name: &str) -> Option<&BlackboardEntry> {
        let name = name.strip_prefix('@').unwrap_or(name);
        self.entries.iter().find(|it| it.root && it.name == name)
    }

    /// [`BlackboardEntry::default_input`] for each input that starts with no value. A tree that has no
    /// scenario is given these before its first tick, as an application would give it its own.
    pub fn default_inputs(&self) -> Vec<(EntryId, Constant)> {
        let unset = self.entries.iter().filter(|it| it.input && !it.starts_set);
        unset
            .map(|entry| (entry.id, entry.default_input()))
            .collect()
    }

    /// How many scripts there are.
    pub fn script_count(&self) -> usize {
        self.scripts.len()
    }

    /// Whether a script has nothing left to do.
    pub(crate) fn is_idle(&self, script: ScriptId) -> bool {
        let is_needless = |step: &ScriptStep| matches!(step, ScriptStep::StandInWrote(entry) if self.entries[entry.index()].mark == WriteTracking::None);
        self.scripts[script.index()].steps.iter().all(is_needless)
    }

    /// The entries whose values, or lack of one, a script depends on.
    pub fn reads(&self, script: ScriptId) -> Vec<EntryId> {
        let script = self.scripts.get(script.index());
        script.map_or(Vec::new(), |script| script.reads().into_iter().collect())
    }

    /// Each pair of opaque entries of which a script copies the second to the first.
    pub(crate) fn opaque_copies(&self) -> Vec<(EntryId, EntryId)> {
        let mut copies = Vec::new();
        for script in &self.scripts {
            walk(&script.steps, &mut |step| {
                if let &ScriptStep::Copy {
                    to: StepOperand::Entry(to),
                    from: StepOperand::Entry(from),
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
    pub fn span(&self, script: ScriptId) -> Option<&Span> {
        Some(&self.sources.get(script.index())?.span)
    }

    /// The number by which a table says which constants it was made with. 0 for none.
    pub(crate) fn constants_digest(&self) -> u32 {
        let constants = self
            .constants
            .iter()
            .map(|(name, value)| format!("{name}={value};"));
        ticktree_core::table::digest(&String::from_iter(constants))
    }

    fn on_host(&self) -> &Arc<HostScripts> {
        self.on_host.as_ref().expect("it has been compiled")
    }

    /// The words of memory that its entries take in an interpreter.
    pub fn memory_words(&self) -> usize {
        self.on_host().state.len()
    }

    /// An interpreter in its starting state.
    pub fn interpreter(&self) -> HostInterpreter {
        HostInterpreter::new(self.on_host().clone())
    }
}

/// For each entry, whether a step tests that it has a value.
fn checked_entries(scripts: &[TypedScript], entries: usize) -> Vec<bool> {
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
