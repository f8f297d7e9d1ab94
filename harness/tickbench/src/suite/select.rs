//! Which part of a suite runs: name filters, and shards.

use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::Item;

/// Lets a name through if it contains one of these texts in any letter case, or if there are none.
#[derive(Clone, Debug, Default)]
pub struct Filters(pub Vec<String>);

impl Filters {
    /// Whether this name is wanted.
    pub fn allow(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.0.is_empty()
            || self
                .0
                .iter()
                .any(|text| name.contains(&text.to_lowercase()))
    }
}

/// Part K of N, with K counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// Whether this part has the item at `position`. Items are dealt out like cards, so that
    /// neighbours of like cost go to different parts.
    pub fn has(self, position: usize) -> bool {
        position % self.count as usize == self.index as usize - 1
    }

    /// What results record of it, as a part of `whole`.
    pub fn of(self, whole: &[&Item]) -> tickbench_reports::Shard {
        let mut digest = Sha256::new();
        for item in whole {
            digest.update(format!("{} {:?}\n", item.kind(), item.name));
        }
        let suite = format!("{:.16x}", digest.finalize());
        tickbench_reports::Shard {
            index: self.index,
            count: self.count,
            suite,
        }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (index, count) = text.split_once('/')?;
            let (index, count) = (index.trim().parse().ok()?, count.trim().parse().ok()?);
            (1..=count)
                .contains(&index)
                .then_some(Self { index, count })
        };
        parse().ok_or("write K/N with K from 1 to N, such as 1/3")
    }
}
