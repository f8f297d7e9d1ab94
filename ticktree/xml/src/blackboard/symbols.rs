//! Finds the texts that work as an enum, so that both forms can keep them as a small number.

use ticktree_core::script::EntryId;
use ticktree_core::script::ops::{ScriptOp, TextEdit};

use crate::blackboard::step::{ScriptStep, StepOperand, walk};
use crate::blackboard::{Constant, Program};

/// By `EntryId`: all the texts of an entry that scripts only set to, and compare with, constants.
/// The first is the one that it starts with.
pub(crate) fn find(program: &Program) -> Vec<Option<Vec<&str>>> {
    let mut symbols: Vec<_> = (program.entries.iter())
        .map(|entry| match &entry.start {
            _ if !entry.closed => None,
            Some(Constant::Text(start)) => Some(vec![start.as_str()]),
            _ => Some(vec![""]),
        })
        .collect();
    for script in &program.scripts {
        walk(&script.steps, &mut |step| {
            let Some((entry, text)) = use_as_symbol(step) else {
                for operand in step.reads().iter().chain(step.writes()) {
                    if let StepOperand::Entry(entry) = operand {
                        symbols[entry.index()] = None;
                    }
                }
                return;
            };
            let known = &mut symbols[entry.index()];
            match known {
                Some(texts) if texts.contains(&text) => {}
                Some(texts) if texts.len() < u8::MAX.into() => texts.push(text),
                _ => *known = None,
            }
        });
    }
    symbols
}

/// The entry and the text, if the step assigns a constant to an entry or compares it with one.
pub(crate) fn use_as_symbol(step: &ScriptStep) -> Option<(EntryId, &str)> {
    let sides = match step {
        ScriptStep::Edit {
            to,
            edit: TextEdit::Assign,
            from,
        } => (to, from),
        ScriptStep::Apply {
            op: ScriptOp::TextEqual,
            operands,
            ..
        } => (&operands[0], &operands[1]),
        _ => return None,
    };
    match sides {
        (&StepOperand::Entry(entry), StepOperand::Constant(Constant::Text(text))) => {
            Some((entry, text))
        }
        _ => None,
    }
}
