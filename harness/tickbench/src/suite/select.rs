//! Which part of a suite a shard runs.

use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::SuiteItem;

/// Part K of N, with K counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct ShardArg {
    index: u32,
    count: u32,
}

impl ShardArg {
    /// Whether this part has the item at `position`. Items are dealt out like cards, so that
    /// neighbours of like cost go to different parts.
    pub fn has(self, position: usize) -> bool {
        position % self.count as usize == self.index as usize - 1
    }

    /// What results record of it, as a part of `whole`.
    pub fn of(self, whole: &[&SuiteItem]) -> tickbench_reports::Shard {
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

impl FromStr for ShardArg {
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
