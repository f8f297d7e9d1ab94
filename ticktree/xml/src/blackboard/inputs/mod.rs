//! The entries that steer a tree from outside, and the values most likely to steer it differently.

use ticktree_core::ScriptId;
mod footprint;
mod thresholds;

use std::collections::BTreeSet;

use ticktree_core::script::{EntryId, Type};

use crate::blackboard::{BlackboardEntry, Constant, Program, symbols};
pub use footprint::ScriptFootprint;

/// An entry that the application or a leaf may write, and whose value some script can then see.
#[derive(Clone, Debug, PartialEq)]
pub struct WritableEntry {
    /// The entry.
    pub entry: EntryId,
    /// Its name in the scope that owns it.
    pub name: String,
    /// Values of the entry's type: its default, then each value at which a comparison turns, with
    /// those on either side, then a few small ones.
    pub candidates: Vec<Constant>,
    /// Whether the compiled form takes values other than the candidates. A `bool` has no others,
    /// and neither has a text that is kept as an enum.
    pub takes_others: bool,
}

impl Program {
    /// What each script reads, writes and computes, by [`ScriptId`].
    pub fn footprints(&self) -> Vec<ScriptFootprint> {
        self.scripts.iter().map(ScriptFootprint::of).collect()
    }

    /// The entries through which the application or a leaf can steer scripts, in the order of
    /// their ids.
    pub fn writable(&self) -> Vec<WritableEntry> {
        let footprints = self.footprints().into_iter();
        let read: BTreeSet<_> = footprints.flat_map(|it| it.reads_first).collect();
        let (thresholds, symbols) = (thresholds::find(self), symbols::find(self));
        let entries = read.iter().map(|id| &self.entries[id.index()]);
        let entries = entries.filter(|entry| entry.writable);
        let writable = |entry: &BlackboardEntry| {
            let symbols = &symbols[entry.id.index()];
            WritableEntry {
                entry: entry.id,
                name: entry.name.clone(),
                takes_others: !matches!(entry.stored, Type::Bool | Type::Opaque)
                    && symbols.is_none(),
                candidates: match symbols {
                    Some(texts) => texts.iter().map(|&text| text.into()).collect(),
                    None if entry.stored == Type::Opaque => vec![entry.default_input()],
                    None => candidates(entry, &thresholds[entry.id.index()]),
                },
            }
        };
        entries.map(writable).collect()
    }

    /// The entries that a script may write.
    pub fn writes(&self, script: ScriptId) -> BTreeSet<EntryId> {
        ScriptFootprint::of(&self.scripts[script.index()]).writes
    }

    /// Whether the application can write this value to an entry, in both forms, and lose nothing.
    /// A real is for a Real alone, even if it is whole.
    pub fn accepts(&self, entry: &BlackboardEntry, value: &Constant) -> bool {
        match (entry.stored, value) {
            (Type::Text, Constant::Text(text)) if entry.closed => {
                match &symbols::find(self)[entry.id.index()] {
                    Some(known) => known.contains(&text.as_str()),
                    None => text.len() <= entry.capacity,
                }
            }
            (Type::Text, Constant::Text(text)) => text.len() <= entry.capacity,
            (Type::Bool | Type::Int | Type::Long, Constant::Real(_)) => false,
            _ => entry
                .number
                .is_some_and(|number| value.fit(number).is_some()),
        }
    }
}

fn candidates(entry: &BlackboardEntry, thresholds: &[Constant]) -> Vec<Constant> {
    let usual = match entry.stored {
        Type::Text => vec!["?".into(), "1".into()],
        _ => [1, 2, -1].map(Constant::Int).into(),
    };
    let around = |threshold: &Constant| match (threshold.as_value().to_real(), entry.stored) {
        (Ok(real), Type::Text) => [real, real + 1.0, real - 1.0]
            .map(|real| Constant::Text(real.to_string()))
            .into(),
        // A range between two thresholds may be far narrower than 1.
        (Ok(real), Type::Real) => {
            let step = real.abs().max(1.0) / 65536.0;
            [real, real + step, real - step].map(Constant::Real).into()
        }
        (Ok(real), _) => [real.round(), real.round() + 1.0, real.round() - 1.0]
            .map(Constant::Real)
            .into(),
        (Err(_), _) => vec![threshold.clone()],
    };
    let mut seen = BTreeSet::new();
    (Constant::default_of(entry.stored).into_iter())
        .chain(thresholds.iter().flat_map(around))
        .chain(usual)
        .filter(|value| value.as_value().to_real().map_or(true, f64::is_finite))
        .filter_map(|value| {
            entry
                .number
                .map_or(value.convert(entry.stored), |it| value.fit(it))
        })
        .filter(|value| value.bytes() <= entry.capacity && seen.insert(value.to_string()))
        .collect()
}
