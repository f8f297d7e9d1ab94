//! The entries that steer a tree from outside, and the values most likely to steer it differently.

use std::collections::BTreeSet;

use ticktree_script::{EntryId, Type};

use crate::step::{Operand, Script, Step, walk};
use crate::{Constant, Entry};

/// Beyond those that an entry is compared with, so many constants near it are worth trying.
const NEARBY_CONSTANTS: usize = 8;

/// An entry that scripts use and that the application or a leaf may write, or that scripts may use
/// before it has a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// The entry.
    pub entry: EntryId,
    /// Its name in the scope that owns it.
    pub name: String,
    /// Values of the entry's type: its default, then each constant that scripts compare it with,
    /// with the values on either side, then other constants of those scripts.
    pub candidates: Vec<Constant>,
    /// Whether the candidates are all the values that the entry can hold.
    pub complete: bool,
}

/// What one script touches.
#[derive(Default)]
struct Footprint<'a> {
    constants: Vec<&'a Constant>,
    writes: BTreeSet<EntryId>,
}

pub(crate) fn list(entries: &[Entry], scripts: &[Script]) -> Vec<Input> {
    let mut compared = vec![Vec::new(); entries.len()];
    let mut readers = vec![BTreeSet::new(); entries.len()];
    let mut footprints = Vec::new();
    for (index, script) in scripts.iter().enumerate() {
        let mut footprint = Footprint::default();
        walk(&script.steps, &mut |step| {
            let constants = step.reads().iter().filter_map(|operand| match operand {
                Operand::Constant(constant) if matches!(step, Step::Apply { .. }) => Some(constant),
                _ => None,
            });
            for operand in step.reads() {
                if let Operand::Entry(entry) = operand {
                    compared[entry.index()].extend(constants.clone());
                    readers[entry.index()].insert(index);
                }
            }
            footprint.constants.extend(constants);
            if let Step::Wrote(entry) = step {
                footprint.writes.insert(*entry);
            }
        });
        footprints.push(footprint);
    }
    let input = |entry: &Entry| {
        let scripts = readers[entry.id.index()].iter().map(|&at| &footprints[at]);
        // An input is often copied to another entry, which is then compared.
        let copies = scripts.clone().flat_map(|script| &script.writes);
        let nearby = (copies.flat_map(|copy| &compared[copy.index()]))
            .chain(scripts.flat_map(|script| &script.constants))
            .take(NEARBY_CONSTANTS);
        Input {
            entry: entry.id,
            name: entry.name.clone(),
            complete: entry.stored == Type::Bool,
            candidates: candidates(entry, compared[entry.id.index()].iter().chain(nearby)),
        }
    };
    entries.iter().filter(|it| it.input).map(input).collect()
}

fn candidates<'a>(
    entry: &Entry,
    constants: impl Iterator<Item = &'a &'a Constant>,
) -> Vec<Constant> {
    let usual = match entry.stored {
        Type::Text => vec![Constant::Text("?".into())],
        _ => [1, 2, -1].map(Constant::Int).into(),
    };
    let around = |constant: &&Constant| match constant.as_value().to_real() {
        Ok(real) if entry.stored == Type::Text => vec![Constant::Text(real.to_string())],
        Ok(real) => [real, real + 1.0, real - 1.0, real.floor(), real.ceil()]
            .map(Constant::Real)
            .into(),
        Err(_) => vec![(*constant).clone()],
    };
    let mut seen = BTreeSet::new();
    (Constant::default_of(entry.stored).into_iter())
        .chain(constants.flat_map(around))
        .chain(usual)
        .filter_map(|value| value.convert(entry.stored))
        .filter(|value| value.bytes() <= entry.capacity && seen.insert(value.to_string()))
        .collect()
}
