//! A tree drawn as an outline, one node to a line, so that it reads at any size and on any screen.
//!
//! All edges are one SVG path behind the lines, which keeps a tree of thousands of nodes light.

use std::fmt::Write;

use super::percent;
use crate::{
    Benchmark, ProfiledNode, Reply,
    render::summary::NAME,
    text::{clipped, significant},
};

/// The height of a line, in pixels; `report.css` is given the same value.
pub const LINE_HEIGHT: usize = 24;
/// A smaller tree is taken in at a glance, and needs no overview.
const FEWEST_NODES_WITH_OVERVIEW: usize = 16;
const OVERVIEW_LEVELS: usize = 12;
const NARROWEST_BLOCK_PERCENT: f64 = 0.25;

pub struct Drawing {
    pub lines: Vec<NodeLine>,
    pub edges: String,
    pub worst_edges: String,
    pub is_profiled: bool,
    pub overview: Vec<Block>,
}

pub struct NodeLine {
    pub name: String,
    /// Empty if it is the same as the name.
    pub kind: String,
    pub indent: usize,
    pub on_worst_path: bool,
    /// What the node answered in the worst tick, if the path says.
    pub reply: Option<Reply>,
    /// These three are per tick; `total` includes the children.
    pub calls: String,
    pub own: String,
    pub total: String,
    pub total_percent: f64,
}

/// A node in the overview, as wide as its share of the tick.
pub struct Block {
    pub node: usize,
    pub level: usize,
    pub left_percent: f64,
    pub width_percent: f64,
}

/// What follows for a node from its place in the tree.
#[derive(Clone, Default)]
struct NodeLayout {
    parent: Option<usize>,
    level: usize,
    total_cost: f64,
    on_worst_path: bool,
    reply: Option<Reply>,
}

impl Drawing {
    pub fn new(form: &Benchmark) -> Option<Self> {
        let places = places(form);
        let levels = places.iter().map(|place| place.level).max()?;
        let step = (240 / levels.max(1)).clamp(4, 16);
        let ticks = form.profile.map_or(1, |profile| profile.ticks.max(1)) as f64;
        let per_tick = |total: f64| significant(total / ticks).to_string();
        let whole = places[0].total_cost;
        let line = |(node, place): (&ProfiledNode, &NodeLayout)| NodeLine {
            name: clipped(&node.name, NAME),
            kind: if node.kind == node.name {
                String::new()
            } else {
                clipped(&node.kind, NAME)
            },
            indent: place.level * step,
            on_worst_path: place.on_worst_path,
            reply: place.reply,
            calls: node
                .calls
                .map(|calls| per_tick(calls as f64))
                .unwrap_or_default(),
            own: node
                .cycles
                .map(|cycles| per_tick(cycles as f64))
                .unwrap_or_default(),
            total: if place.total_cost > 0.0 {
                per_tick(place.total_cost)
            } else {
                String::new()
            },
            total_percent: percent(place.total_cost, whole),
        };
        Some(Self {
            lines: form.nodes.iter().zip(&places).map(line).collect(),
            edges: edges(&places, step, |_| true),
            worst_edges: edges(&places, step, |place| place.on_worst_path),
            is_profiled: form
                .nodes
                .iter()
                .any(|node| node.calls.or(node.cycles).is_some()),
            overview: overview(&places),
        })
    }

    pub fn has_worst_path(&self) -> bool {
        self.lines[0].on_worst_path
    }

    pub fn overview_levels(&self) -> usize {
        self.overview
            .iter()
            .map(|block| block.level + 1)
            .max()
            .unwrap_or(0)
    }

    /// The room that the deepest line's indent takes, in pixels.
    pub fn widest_indent(&self) -> usize {
        self.lines.iter().map(|line| line.indent).max().unwrap_or(0)
    }
}

fn places(form: &Benchmark) -> Vec<NodeLayout> {
    let nodes = &form.nodes;
    let mut places = Vec::with_capacity(nodes.len());
    let mut ancestors: Vec<usize> = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        while ancestors
            .pop_if(|last| nodes[*last].depth >= node.depth)
            .is_some()
        {}
        places.push(NodeLayout {
            parent: ancestors.last().copied(),
            level: ancestors.len(),
            total_cost: node.cycles.unwrap_or(0) as f64,
            ..NodeLayout::default()
        });
        ancestors.push(index);
    }
    for call in form.worst.iter().flat_map(|worst| &worst.path) {
        if let Some(place) = call.node.and_then(|node| places.get_mut(node)) {
            place.on_worst_path = true;
            place.reply = Some(call.reply);
        }
    }
    // Backwards, so that each node is complete before it is added to its parent.
    for index in (0..places.len()).rev() {
        if let NodeLayout {
            parent: Some(parent),
            total_cost,
            on_worst_path,
            ..
        } = places[index]
        {
            places[parent].total_cost += total_cost;
            places[parent].on_worst_path |= on_worst_path;
        }
    }
    places
}

/// An elbow to each chosen node, from its parent or from where its elder sibling's turned off.
fn edges(places: &[NodeLayout], step: usize, chosen: impl Fn(&NodeLayout) -> bool) -> String {
    let mut drawn_to: Vec<usize> = (0..places.len()).collect();
    let mut path = String::new();
    for (index, place) in places.iter().enumerate().filter(|(_, place)| chosen(place)) {
        if let Some(parent) = place.parent {
            let x = places[parent].level * step;
            let [from, to] = [drawn_to[parent], index].map(|line| line * LINE_HEIGHT);
            write!(path, "M{x} {from}V{to}h{step}").expect("writing to memory cannot fail");
            drawn_to[parent] = index;
        }
    }
    path
}

fn overview(places: &[NodeLayout]) -> Vec<Block> {
    if places.len() < FEWEST_NODES_WITH_OVERVIEW {
        return Vec::new();
    }
    let whole = places[0].total_cost;
    // For each node, where its next child starts.
    let mut cursors = vec![0.0; places.len()];
    let mut blocks = Vec::new();
    for (node, place) in places.iter().enumerate() {
        if let Some(parent) = place.parent {
            cursors[node] = cursors[parent];
            cursors[parent] += place.total_cost;
        }
        let width_percent = percent(place.total_cost, whole);
        if width_percent >= NARROWEST_BLOCK_PERCENT && place.level < OVERVIEW_LEVELS {
            let left_percent = percent(cursors[node], whole);
            blocks.push(Block {
                node,
                level: place.level,
                left_percent,
                width_percent,
            });
        }
    }
    blocks
}
