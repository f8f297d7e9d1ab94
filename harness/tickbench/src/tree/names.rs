//! The names behind the numbers that a board reports.

use std::collections::BTreeMap;

use tickbench_model::trace::LeafCall;
use tickbench_model::{CallEvent, Value};
use tickbench_scenario::FaultWord;
use tickbench_wire::{Observe, Reply, Request};
use ticktree::LeafId;
use ticktree::script::Incident;
use ticktree_xml::{Definition, Description, NodeCategory, NodeInfo, printable};

use crate::Error;
use crate::board::{AttemptError, Client};

/// The names of a tree's nodes, leaves and values.
#[derive(Clone, Debug, Default)]
pub struct TreeNames {
    /// What the tree's generator said of it. It has no nodes if nothing names them.
    pub description: Description,
    /// The values of the firmware's own context.
    pub context: Vec<String>,
    /// The leaves that report their calls.
    leaves: Vec<String>,
    leaves_by_name: BTreeMap<String, Vec<LeafId>>,
}

/// A script's fault, and what may explain it.
#[derive(Clone, Debug)]
pub struct ScriptFault {
    /// Which script, and why.
    pub incident: Incident,
    /// The entries that had a value when the tick or halt ended.
    pub entries: Vec<(u16, Value)>,
}

impl TreeNames {
    pub(super) fn of(definition: &Definition) -> Self {
        let mut names = Self {
            description: definition.describe(),
            ..Self::default()
        };
        for leaf in definition.leaves() {
            names.add_leaf(leaf.name.clone());
        }
        names
    }

    /// Asks the board about the subject that is selected, and reads the rest from the image.
    pub fn of_selected(client: &mut Client) -> Result<Self, AttemptError> {
        let (mut names, mut node_names) = (Self::default(), Vec::new());
        for reply in client.request(&Request::Describe)? {
            match reply {
                Reply::Description(id) => names.description = find(client, id)?,
                Reply::LeafName(name) => names.add_leaf(name),
                Reply::NodeName(name) => node_names.push(name),
                Reply::Value { name, .. } => names.context.push(name),
                _ => {}
            }
        }
        if names.nodes().is_empty() {
            let node = |name: String| NodeInfo {
                category: (names.leaves_by_name.contains_key(&name))
                    .then_some(NodeCategory::Action),
                type_name: name.clone(),
                depth: 0,
                name,
            };
            names.description.nodes = node_names.into_iter().map(node).collect();
        }
        Ok(names)
    }

    fn add_leaf(&mut self, name: String) {
        let id = LeafId(self.leaves.len() as u16);
        let namesakes = self.leaves_by_name.entry(name.clone()).or_default();
        namesakes.push(id);
        self.leaves.push(name);
    }

    /// By `NodeId`.
    pub fn nodes(&self) -> &[NodeInfo] {
        &self.description.nodes
    }

    /// Whether a node is known to have no children.
    pub fn is_leaf(&self, index: usize) -> bool {
        let nodes = self.nodes();
        // A tree that is built at run time has names and no shape.
        if nodes.get(1).is_some_and(|second| second.depth == 0) {
            return nodes[index].category.is_some();
        }
        (nodes.get(index + 1)).is_none_or(|next| next.depth <= nodes[index].depth)
    }

    /// By `NodeId`, each node's parent.
    pub fn parents(&self) -> Vec<Option<usize>> {
        let mut open: Vec<usize> = Vec::new();
        let parent = |(index, node): (usize, &NodeInfo)| {
            open.truncate(node.depth);
            let parent = open.last().copied();
            open.push(index);
            parent
        };
        self.nodes().iter().enumerate().map(parent).collect()
    }

    /// A leaf's name, or `?` if the firmware gave none.
    pub fn leaf_name(&self, leaf: LeafId) -> &str {
        self.leaves.get(leaf.index()).map_or("?", String::as_str)
    }

    /// Calls and halts as a trace holds them.
    pub fn name_calls(&self, calls: &[(LeafId, CallEvent)]) -> Vec<LeafCall> {
        let name = |&(leaf, event)| LeafCall::new(self.leaf_name(leaf), event);
        calls.iter().map(name).collect()
    }

    /// Each name once.
    pub fn leaf_names(&self) -> impl Iterator<Item = &str> {
        self.leaves_by_name.keys().map(String::as_str)
    }

    /// Uses of one name are several leaves where their ports differ.
    pub fn leaves_named(&self, name: &str) -> &[LeafId] {
        self.leaves_by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The index of an entry of the root blackboard.
    pub fn entry(&self, name: &str) -> Option<u16> {
        let name = name.strip_prefix('@').unwrap_or(name);
        let mut entries = self.root_entries();
        entries.find_map(|(index, own)| (own == name).then_some(index))
    }

    /// The name of an entry, unless it belongs to a subtree.
    pub fn root_entry_name(&self, index: u16) -> Option<&str> {
        let entry = self.description.entries.get(usize::from(index))?;
        (entry.root && !entry.name.is_empty()).then_some(&entry.name)
    }

    /// The entries of the root blackboard.
    pub fn root_entries(&self) -> impl Iterator<Item = (u16, &str)> {
        (0..self.entry_count()).filter_map(|index| Some((index, self.root_entry_name(index)?)))
    }

    fn entry_count(&self) -> u16 {
        self.description.entries.len() as u16
    }

    /// `observe`, with what the board must know in order to report this tree's entries.
    pub fn observing(&self, observe: Observe) -> Observe {
        let entry_count = self.entry_count();
        Observe {
            entry_count,
            ..observe
        }
    }

    /// A script's fault, with the script, its line and its entries.
    pub fn explain(&self, fault: &ScriptFault) -> String {
        let incident = fault.incident;
        let cause = format!("{} (`{}`)", incident.fault, FaultWord(incident.fault));
        let Some(script) = self.description.scripts.get(incident.script().index()) else {
            return format!("script {} stopped: {cause}", incident.script().0);
        };
        let state = |&index: &u16| {
            let entry = self.description.entries.get(usize::from(index))?;
            let value = fault.entries.iter().find(|(own, _)| *own == index);
            let name = printable(&entry.name);
            match value {
                _ if name.is_empty() => None,
                _ if entry.type_name == "opaque" => Some(format!("`{name}` cannot be shown")),
                Some((_, value)) => Some(format!("`{name}` is {value}")),
                None => Some(format!("`{name}` has no value")),
            }
        };
        let entries: Vec<String> = script.entries.iter().filter_map(state).collect();
        let afterwards = match entries.is_empty() {
            true => String::new(),
            false => format!("; afterwards {}", entries.join(", ")),
        };
        let (text, place) = (printable(&script.text), printable(&script.place));
        format!("the script at {place} stopped: {cause}, in `{text}`{afterwards}")
    }
}

fn find(client: &Client, id: u64) -> Result<Description, Error> {
    let image = client.firmware().image();
    let found = image.and_then(|image| Description::find(image.bytes(), id));
    found.ok_or_else(|| {
        Error::bad_input(
            "the firmware's file has lost the description of a tree; \
             keep its section `.ticktree` when you link or strip it",
        )
    })
}
