//! What a run keeps of its baseline, and how much each figure may grow.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::metric::{CodeOrigin, MeasuredName, Metric};
use super::{HistoryCost, Spread};

/// How much a figure may grow. It breaks the gate only when it exceeds both parts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    /// A share of the baseline's figure.
    pub percent: f64,
    /// An amount in the figure's own unit, so that a small figure does not trip on a small change.
    pub floor: u64,
}

impl Threshold {
    pub(crate) fn allowance(self, before: f64) -> f64 {
        (before * self.percent / 100.0).max(self.floor as f64)
    }
}

impl std::fmt::Display for Threshold {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}%,{}", self.percent, self.floor)
    }
}

impl std::str::FromStr for Threshold {
    type Err = &'static str;

    /// Takes `5%,4`, or either part alone, the other being 0.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "give a percentage, a whole number or both, such as 2.5%, 8 or 5%,4";
        let (percent, floor) = text.split_once('%').unwrap_or(("0", text));
        let floor = match floor.trim() {
            "" if text.contains('%') => "0",
            floor if text.contains('%') => floor.strip_prefix(',').unwrap_or(floor).trim(),
            floor => floor,
        };
        match (percent.trim().parse::<f64>(), floor.parse()) {
            (Ok(percent), Ok(floor)) if percent.is_finite() && percent >= 0.0 => {
                Ok(Self { percent, floor })
            }
            _ => Err(FORM),
        }
    }
}

/// A threshold for each kind of figure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    /// For ticks, the worst tick and timed calls, in the board's unit.
    pub cycles: Threshold,
    /// For RAM, in bytes.
    pub ram: Threshold,
    /// For stack, in bytes.
    pub stack: Threshold,
    /// For flash, in bytes.
    pub flash: Threshold,
}

impl Default for Thresholds {
    fn default() -> Self {
        let usual = Threshold {
            percent: 5.0,
            floor: 4,
        };
        let none = Threshold {
            percent: 0.0,
            floor: 0,
        };
        Self {
            cycles: usual,
            ram: none,
            stack: usual,
            flash: usual,
        }
    }
}

impl Thresholds {
    pub(crate) fn of(&self, metric: Metric) -> Threshold {
        match metric {
            cost if cost.is_cost() => self.cycles,
            Metric::Ram => self.ram,
            Metric::Stack => self.stack,
            _ => self.flash,
        }
    }
}

/// What a run keeps of its baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    /// The baseline's file name.
    pub(crate) baseline: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) commit: Option<String>,
    pub(crate) thresholds: Thresholds,
    /// The baseline's clock, compiler and so on, to say what else has changed.
    #[serde(default)]
    pub(crate) conditions: BTreeMap<String, String>,
    /// The baseline's [`Run::method`](crate::Run::method).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) method: Option<u32>,
    /// The names of the baseline's scenarios: all that the first release says of its histories.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) scenarios: BTreeSet<String>,
    pub(crate) before: Vec<BaselineFigures>,
}

/// The baseline's figures for one subject, and what they were taken over. A gate that the first
/// release saved has only `figures` and `spread`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct BaselineFigures {
    #[serde(flatten)]
    pub(crate) subject: MeasuredName,
    pub(crate) figures: BTreeMap<Metric, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) spread: Option<Spread>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) origin: Option<CodeOrigin>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) histories: Vec<HistoryCost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) samples: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_inputs: bool,
}

/// The revision of the measuring method that a file's `method` stands for.
pub(crate) fn revision(method: Option<u32>) -> u32 {
    method.unwrap_or(1)
}

impl Gate {
    /// What the gates of one run's shards have in common.
    pub(crate) fn identity(&self) -> String {
        let Thresholds {
            cycles,
            ram,
            stack,
            flash,
        } = self.thresholds;
        let commit = self.commit.as_deref().unwrap_or("a baseline");
        let method = revision(self.method);
        format!("{commit} by method {method} with thresholds {cycles} {ram} {stack} {flash}")
    }

    /// The gate of two shards together.
    pub(crate) fn join(mut self, other: Self) -> Self {
        let known: HashSet<MeasuredName> = self.before.iter().map(|b| b.subject.clone()).collect();
        let more = other
            .before
            .into_iter()
            .filter(|before| !known.contains(&before.subject));
        self.before.extend(more);
        self
    }
}
