//! Draws a tree with each node's state, for a failure.

use std::collections::HashSet;

use tickbench_model::trace::Event;
use tickbench_scenario::StatusWord;

use crate::drive::Observed;
use crate::tree::Outline;

/// Of a larger tree, the idle nodes are left out.
const MAX_LINES: usize = 60;

/// One line for each node. A leaf that is not running shows what it last did in `last`.
pub fn draw(outline: &Outline, last: &Observed) -> Vec<String> {
    let running: HashSet<usize> = last.active.iter().map(|node| node.index()).collect();
    let state = |index: usize| {
        let node = &outline.nodes[index];
        let mut calls = last.calls.iter().rev();
        let event = calls.find(|call| node.is_leaf && outline.leaf_name(call.0) == node.type_name);
        match event {
            _ if running.contains(&index) => Some("running".to_owned()),
            _ if index == 0 => Some(StatusWord(last.status).to_string()),
            Some((_, Event::Halted)) => Some("halted".to_owned()),
            Some((_, Event::Answered(ticktree::Answer::Running))) | None => None,
            Some((_, Event::Answered(answer))) => {
                Some(format!("answered {}", StatusWord((*answer).into())))
            }
        }
    };
    let is_small = outline.nodes.len() <= MAX_LINES;
    let rows: Vec<(String, String)> = (outline.nodes.iter().enumerate())
        .filter_map(|(index, node)| {
            let state = state(index).or_else(|| is_small.then(|| "idle".to_owned()))?;
            let name = if node.name == node.type_name {
                node.name.clone()
            } else {
                format!("{} {:?}", node.type_name, node.name)
            };
            Some((format!("{}{name:.60}", "  ".repeat(node.depth)), state))
        })
        .take(MAX_LINES)
        .collect();
    let width = rows
        .iter()
        .map(|row| row.0.chars().count())
        .max()
        .unwrap_or(0);
    let mut lines: Vec<String> = rows
        .iter()
        .map(|(name, state)| format!("{name:width$}  {state}"))
        .collect();
    if lines.len() < outline.nodes.len() {
        lines.push(format!(
            "… and {} more nodes",
            outline.nodes.len() - lines.len()
        ));
    }
    lines
}
