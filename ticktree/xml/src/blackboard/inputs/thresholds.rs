//! Finds, for each entry, the values at which some comparison turns.
//!
//! A comparison makes what is on one side a threshold of the other. Thresholds then travel
//! backwards through the steps, with each operation undone:
//!
//! ```text
//! t0 = mv / 1000      12500 is a threshold of mv
//! t1 = 12.5 < t0      12.5 is a threshold of t0
//! ```
//!
//! An entry hands its thresholds on to whatever any script computes it from, so the scripts are
//! swept a few times. Where an operand is an entry, each constant that the tree gives that entry
//! is tried in its place. None of this has to be exact: a wrong threshold is only a wasted try.

use std::collections::HashMap;

use ticktree_core::script::ops::{self, ScriptOp};

use crate::blackboard::step::{ScriptStep, StepOperand, walk};
use crate::blackboard::{Constant, Program};

/// A threshold travels through at least so many scripts, whatever their order.
const SWEEPS: usize = 4;
/// The most computed thresholds for one place. A counter would breed them without end.
const MOST_COMPUTED: usize = 24;
/// The most constants that are tried in an entry's place.
const MOST_ASSIGNED: usize = 4;
/// The most thresholds of any kind for one place.
const MOST_THRESHOLDS: usize = 256;

/// By `EntryId`.
pub(super) fn find(program: &Program) -> Vec<Vec<Constant>> {
    let scripts = program.scripts.iter().map(|script| {
        let mut steps = Vec::new();
        walk(&script.steps, &mut |step| steps.push(step));
        steps
    });
    let scripts: Vec<_> = scripts.collect();
    let starts = program.entries.iter().map(|entry| &entry.start);
    let mut solver = ThresholdSolver {
        assigned: ValueSets {
            entries: starts.map(|it| it.iter().cloned().collect()).collect(),
            temps: HashMap::new(),
        },
        thresholds: ValueSets {
            entries: vec![Vec::new(); program.entries.len()],
            temps: HashMap::new(),
        },
    };
    for _ in 0..SWEEPS {
        for steps in scripts.iter().rev() {
            solver.assigned.temps.clear();
            solver.thresholds.temps.clear();
            steps.iter().for_each(|step| solver.note_constants(step));
            steps.iter().rev().for_each(|step| solver.undo(step));
        }
    }
    solver.thresholds.entries
}

/// Some values for each entry, and for each temp of the script in hand.
struct ValueSets {
    entries: Vec<Vec<Constant>>,
    temps: HashMap<usize, Vec<Constant>>,
}

impl ValueSets {
    fn get(&self, place: &StepOperand) -> Vec<Constant> {
        match place {
            StepOperand::Constant(constant) => vec![constant.clone()],
            StepOperand::Entry(entry) => self.entries[entry.index()].clone(),
            StepOperand::Temp(temp) => self.temps.get(temp).cloned().unwrap_or_default(),
            StepOperand::Writes(_) => Vec::new(),
        }
    }

    /// Adds those that are new, until the place has `most`.
    fn add(
        &mut self,
        place: &StepOperand,
        values: impl IntoIterator<Item = Constant>,
        most: usize,
    ) {
        let known = match place {
            StepOperand::Entry(entry) => &mut self.entries[entry.index()],
            StepOperand::Temp(temp) => self.temps.entry(*temp).or_default(),
            StepOperand::Constant(_) | StepOperand::Writes(_) => return,
        };
        for value in values {
            if known.len() >= most {
                break;
            }
            if !known.contains(&value) {
                known.push(value);
            }
        }
    }
}

struct ThresholdSolver {
    /// The constants that each place is given.
    assigned: ValueSets,
    thresholds: ValueSets,
}

impl ThresholdSolver {
    fn note_constants(&mut self, step: &ScriptStep) {
        if let (Some(to), [from]) = (step.writes(), step.reads()) {
            let values = self.assigned.get(from);
            self.assigned.add(to, values, MOST_ASSIGNED);
        }
    }

    fn undo(&mut self, step: &ScriptStep) {
        let Some(to) = step.writes() else { return };
        let wanted = self.thresholds.get(to);
        let ScriptStep::Apply { op, operands, .. } = step else {
            return self
                .thresholds
                .add(&step.reads()[0], wanted, MOST_THRESHOLDS);
        };
        for (side, operand) in operands.iter().enumerate() {
            let other = operands.get(1 - side);
            let others = other.map_or(Vec::new(), |other| self.assigned.get(other));
            if is_comparison(*op) {
                // Two entries meet more easily if they are tried at the same values.
                let shared = other.map_or(Vec::new(), |other| self.thresholds.get(other));
                self.thresholds.add(operand, others, MOST_THRESHOLDS);
                self.thresholds.add(operand, shared, MOST_COMPUTED);
                continue;
            }
            if matches!(op, ScriptOp::BitAnd | ScriptOp::LongAnd) {
                // A mask passes itself, whether or not the result is compared.
                self.thresholds.add(operand, others.clone(), MOST_COMPUTED);
            }
            let mut others: Vec<_> = others.iter().filter_map(number).collect();
            if others.is_empty() {
                // The other operand comes from outside too, and these are among its candidates.
                others = vec![0.0, 1.0];
            }
            let is_square = *op == ScriptOp::IntMultiply || *op == ScriptOp::RealMultiply;
            let is_square = is_square && other == Some(operand);
            let solve = |result: f64, other| match is_square {
                true => result.sqrt(),
                false => inverse(*op, side, result, other),
            };
            let results = wanted.iter().filter_map(number);
            let solved = results
                .flat_map(|result| others.iter().map(move |&other| solve(result, other)))
                .filter(|value| value.is_finite());
            self.thresholds
                .add(operand, solved.map(Constant::Real), MOST_COMPUTED);
        }
    }
}

fn number(constant: &Constant) -> Option<f64> {
    constant.as_value().to_real().ok()
}

fn is_comparison(op: ScriptOp) -> bool {
    use ScriptOp::*;
    matches!(op, IntEqual | IntDiffers | IntLess | IntAtMost)
        || matches!(op, LongEqual | LongLess | LongAtMost)
        || matches!(op, RealEqual | RealLess | RealAtMost)
        || matches!(op, TextEqual | TextLess | TextSpells | TextMatches)
}

/// The operand on this side, 0 for the left, that gives `result` with `other` on the other side.
fn inverse(op: ScriptOp, side: usize, result: f64, other: f64) -> f64 {
    use ScriptOp::*;
    match (op, side) {
        (IntAdd | LongAdd | RealAdd, _) => result - other,
        (IntSubtract | LongSubtract | RealSubtract, 0) => result + other,
        (IntSubtract | LongSubtract | RealSubtract, _) => other - result,
        (IntMultiply | LongMultiply | RealMultiply, _) => result / other,
        (IntDivide | LongDivide | RealDivide, 0) => result * other,
        (IntDivide | LongDivide | RealDivide, _) => other / result,
        (BitXor, _) => (result as i32 ^ other as i32).into(),
        (LongXor, _) => (result as i64 ^ other as i64) as f64,
        (SingleRank, _) => ops::single_to_real(ops::single_rank(result as i32)),
        (RealRank, _) => {
            f64::from_bits(ops::real_rank(f64::from_bits(result as i64 as u64)) as u64)
        }
        (RealNegate, _) => -result,
        // Conversions, remainders and masks leave a value that suits them as it is.
        _ => result,
    }
}
