//! A rough cost for each part of a tick, in cycles of a core with no floating-point unit.
//!
//! It ranks ticks for the board to measure, and says how many the board can afford. It is never
//! reported.

use std::collections::HashMap;

use ticktree::script::ops::{ScriptOp, TextEdit};
use ticktree::script::{Blackboard, EntryId, Value};
use ticktree::{Answer, LeafId, Node, ScriptId};
use ticktree_xml::Definition;
use ticktree_xml::blackboard::{Constant, HostInterpreter, ScriptFootprint};

use crate::{CallEvent, leaf_of};

const CALL: u64 = 24;
const HALT: u64 = 24;
/// Noting that an action is running.
const STILL_RUNNING: u64 = 3;
const CONTROL: u64 = 40;
const TIMER: u64 = 25;
const SCRIPT: u64 = 20;
const SCRIPT_STEP: u64 = 10;
/// A remainder is a long division, with one round for each bit by which its operands differ.
const REMAINDER_BIT: u64 = 1200;
/// Reading a number from a text takes a multiplication for each power of ten, and two for a digit.
const PARSED_DIGIT: u64 = 1000;
const PARSED_POWER: u64 = 500;
const COPIED_BYTE: u64 = 30;
/// A node that counts.
const BOOKKEEPING: u64 = 10;
/// Most other nodes only choose where the tick goes next, at almost no cost.
const BRANCH: u64 = 1;

pub struct CostModel {
    nodes: Vec<NodeCost>,
    scripts: Vec<ScriptCost>,
}

struct NodeCost {
    visit: u64,
    call: u64,
    halt: u64,
}

impl CostModel {
    pub fn new(definition: &Definition, leaf_costs: &LeafCosts) -> Self {
        let nodes = definition.nodes().iter().map(|model_node| {
            let own = match model_node.node {
                Node::Parallel { .. }
                | Node::ParallelAll { .. }
                | Node::ReactiveParallel { .. } => {
                    BOOKKEEPING + 2 * model_node.children.len() as u64
                }
                Node::Repeat { .. }
                | Node::RetryUntilSuccessful { .. }
                | Node::RepeatPerTick { .. }
                | Node::PipelineSequence
                | Node::RecoveryNode { .. }
                | Node::RoundRobin { .. } => BOOKKEEPING,
                Node::Sleep { .. }
                | Node::Timeout { .. }
                | Node::Delay { .. }
                | Node::RateController { .. } => TIMER,
                Node::Custom(_) => CONTROL,
                _ => BRANCH,
            };
            let extra =
                |event| leaf_of(model_node.node).map_or(0, |leaf| leaf_costs.of(leaf, event));
            NodeCost {
                visit: own,
                call: CALL + extra(CallEvent::Answered(Answer::Success)),
                halt: HALT + extra(CallEvent::Halted),
            }
        });
        let footprints = definition.blackboard().footprints().into_iter();
        Self {
            nodes: nodes.collect(),
            scripts: footprints.map(ScriptCost::new).collect(),
        }
    }

    /// What a script is about to cost, with the values that its entries have now.
    pub fn script(&self, script: ScriptId, blackboard: &HostInterpreter) -> u64 {
        self.scripts[script.index()].with_values(blackboard)
    }

    pub fn visit(&self, node: usize) -> u64 {
        self.nodes[node].visit
    }

    pub fn call(&self, node: usize, answer: Answer) -> u64 {
        self.nodes[node].call + STILL_RUNNING * u64::from(answer == Answer::Running)
    }

    pub fn halt(&self, node: usize) -> u64 {
        self.nodes[node].halt
    }
}

struct ScriptCost {
    fixed: u64,
    /// How many operations it has whose cost depends on their operands.
    remainders: u64,
    parses: u64,
    copies: u64,
    /// What those operands may come from.
    entries: Vec<EntryId>,
    constants: Vec<Constant>,
}

impl ScriptCost {
    fn new(footprint: ScriptFootprint) -> Self {
        let mut guess = Self {
            fixed: SCRIPT + SCRIPT_STEP * footprint.steps as u64,
            remainders: 0,
            parses: 0,
            copies: 0,
            entries: footprint.reads_first.into_iter().collect(),
            constants: footprint.constants,
        };
        for op in footprint.wide_ops {
            match op {
                ScriptOp::RealRemainder => guess.remainders += 1,
                ScriptOp::TextToReal | ScriptOp::TextSpells | ScriptOp::TextMatches => {
                    guess.parses += 1
                }
                ScriptOp::TextEqual | ScriptOp::TextLess => guess.fixed += 30,
                ScriptOp::RealDivide => guess.fixed += 600,
                ScriptOp::RealMultiply => guess.fixed += 200,
                _ => guess.fixed += 80,
            }
        }
        for edit in footprint.appends {
            match edit {
                TextEdit::PushReal => guess.fixed += 2500,
                TextEdit::PushInt => guess.fixed += 400,
                _ => guess.copies += 1,
            }
        }
        guess
    }

    fn with_values(&self, blackboard: &HostInterpreter) -> u64 {
        if self.remainders + self.parses + self.copies == 0 {
            return self.fixed;
        }
        let entries = self.entries.iter().filter_map(|&it| blackboard.get(it));
        let (mut least, mut most, mut bytes, mut parse) = (1.0f64, 1.0f64, 0, 0);
        for value in entries.chain(self.constants.iter().map(Constant::as_value)) {
            match (value, value.to_real()) {
                (Value::Text(text), _) => {
                    bytes = bytes.max(text.len() as u64);
                    parse = parse.max(parse_cost(text));
                }
                (_, Ok(real)) if real != 0.0 => {
                    (least, most) = (least.min(real.abs()), most.max(real.abs()));
                }
                _ => {}
            }
        }
        let bits = (most.log2() - least.log2()) as u64;
        self.fixed
            + self.remainders * REMAINDER_BIT * bits
            + self.parses * parse
            + self.copies * COPIED_BYTE * bytes
    }
}

/// For the number that a text, or a queue, starts with.
fn parse_cost(text: &str) -> u64 {
    let item = text.split(';').next().unwrap_or(text);
    let (digits, power) = item.split_once('e').unwrap_or((item, ""));
    let digits = digits
        .bytes()
        .take_while(|byte| b"0123456789.-".contains(byte));
    let power = power.parse().map_or(0, i64::unsigned_abs).min(1000);
    PARSED_DIGIT * digits.count() as u64 + PARSED_POWER * power
}

/// What the user's real leaves cost, at their worst, beyond the benchmark leaves that stand in.
#[derive(Clone, Debug, Default)]
pub struct LeafCosts {
    /// For a call.
    pub calls: HashMap<LeafId, u32>,
    /// For a halt.
    pub halts: HashMap<LeafId, u32>,
}

impl LeafCosts {
    pub(super) fn of(&self, leaf: LeafId, event: CallEvent) -> u64 {
        let costs = if event == CallEvent::Halted {
            &self.halts
        } else {
            &self.calls
        };
        costs.get(&leaf).copied().unwrap_or(0).into()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.halts.is_empty()
    }
}
