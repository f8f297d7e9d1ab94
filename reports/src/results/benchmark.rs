//! What a tree or a function costs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Bytes, Call, Cost, keywords};
use crate::text;

keywords! {
    /// The form in which a tree ran.
    Engine {
        /// Hand-written code that makes the same calls.
        IfElse = "if-else",
        /// The tree as generated Rust.
        Compiled = "compiled",
        /// The tree as a table, run by the interpreter.
        Table = "table",
    }
}

/// One tree in one form. A size that the board cannot give is `None`, and `null` in the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Benchmark {
    /// The tree's name.
    pub tree: String,
    /// Its form.
    pub engine: Engine,
    /// The cost of a tick.
    pub tick: Stats,
    /// The cost of a tick in the busy history. Real leaves cannot be given that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub busy: Option<Busy>,
    /// Every byte that the tree keeps between ticks.
    pub ram_bytes: Option<Bytes>,
    /// The deepest stack seen, leaves included. It is found by painting, so it is a lower bound.
    pub stack_bytes: Option<Bytes>,
    /// The tree's own code and data, without leaves and interpreter.
    pub flash_bytes: Option<Bytes>,
    /// The interpreter's code, which all tables share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interpreter_flash_bytes: Option<Bytes>,
    /// The code for scripts on reals, texts and 64-bit numbers, which tables share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script_flash_bytes: Option<Bytes>,
    /// The costliest tick that the search led to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst: Option<Worst>,
    /// The range of the mean tick when the image is linked at several code offsets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spread: Option<Spread>,
    /// Each history that went into `tick`, `worst` and `stack_bytes`, with its own figures.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub histories: Vec<HistoryCost>,
    /// The blackboard entries that the tree reads before it sets them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<TreeInput>,
    /// The totals of the separate run that gave each node its calls and cycles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
    /// The tree's shape, in pre-order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<ProfiledNode>,
}

impl Benchmark {
    /// A benchmark of which only the tick is known.
    pub fn new(tree: impl Into<String>, engine: Engine, tick: Stats) -> Self {
        Self {
            tree: tree.into(),
            engine,
            tick,
            busy: None,
            ram_bytes: None,
            stack_bytes: None,
            flash_bytes: None,
            interpreter_flash_bytes: None,
            script_flash_bytes: None,
            worst: None,
            spread: None,
            histories: Vec::new(),
            inputs: Vec::new(),
            profile: None,
            nodes: Vec::new(),
        }
    }

    /// Takes what the busy history cost.
    pub fn add_busy(&mut self, cost: HistoryCost) {
        self.busy = cost.mean.map(|mean| Busy {
            mean,
            max: cost.max,
        });
        self.histories.push(cost);
    }
}

/// The cost of a tick while actions mostly run, and conditions and inputs keep changing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Busy {
    /// The mean tick.
    pub mean: f64,
    /// The slowest.
    pub max: Cost,
}

/// What one history cost. A gate compares two of these only if they have the same `id`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistoryCost {
    /// What it is, in words: `standard`, `busy`, `search`, or `scenario` and a name.
    pub name: String,
    /// The same in two runs if they gave the tree the same steps, or made the same search.
    pub id: String,
    /// The mean tick. A search has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean: Option<f64>,
    /// The slowest tick.
    pub max: Cost,
    /// The deepest stack of its ticks and halts, if the board can tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack_bytes: Option<Bytes>,
}

impl HistoryCost {
    /// The name of the search for the worst tick. It tells a bare tree from one in firmware.
    pub const SEARCH: &str = "search";
    /// The name of the busy history.
    pub const BUSY: &str = "busy";
}

/// The distribution of a cost. All but `first` leave the first sample out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    /// The first sample, which may meet a cold cache.
    pub first: Cost,
    /// The least.
    pub min: Cost,
    /// The arithmetic mean.
    pub mean: f64,
    /// The median, by nearest rank.
    pub p50: Cost,
    /// The 99th percentile, by nearest rank.
    pub p99: Cost,
    /// The greatest.
    pub max: Cost,
    /// Each cost seen and how often, in rising order of cost.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub histogram: Vec<(Cost, u64)>,
}

impl Stats {
    /// How many samples there were after the first.
    pub(crate) fn samples(&self) -> u64 {
        let counts = self.histogram.iter().map(|&(_, count)| count);
        counts.fold(0, u64::saturating_add)
    }

    /// Exact figures from the later samples as (cost, how often), in any order and with any cost
    /// repeated. `None` if there are no samples.
    pub fn from_counts(first: Cost, counts: impl IntoIterator<Item = (Cost, u64)>) -> Option<Self> {
        let mut histogram = BTreeMap::<Cost, u64>::new();
        for (cost, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
            *histogram.entry(cost).or_default() += count;
        }
        let samples: u64 = histogram.values().sum();
        let total: f64 = histogram
            .iter()
            .map(|(&cost, &n)| cost as f64 * n as f64)
            .sum();
        let percentile = |percent: u64| {
            let rank = (samples * percent).div_ceil(100);
            let mut seen = 0;
            histogram.iter().find_map(|(&cost, &count)| {
                seen += count;
                (seen >= rank).then_some(cost)
            })
        };
        Some(Self {
            first,
            min: percentile(0)?,
            mean: text::rounded(total / samples as f64, 4),
            p50: percentile(50)?,
            p99: percentile(99)?,
            max: percentile(100)?,
            histogram: histogram.into_iter().collect(),
        })
    }
}

/// The costliest tick that the search led to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Worst {
    /// Its cost, in the board's unit.
    pub cycles: Cost,
    /// How far the figure can be trusted.
    #[serde(flatten)]
    pub coverage: Coverage,
    /// How many ticks the history has, this one included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticks: Option<u64>,
    /// The calls and halts of that tick, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<Call>,
    /// The history, as a case that `replay` accepts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<serde_json::Value>,
}

/// How far a worst tick can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "CoverageFlags", into = "CoverageFlags")]
pub enum Coverage {
    /// The search covered every reachable state and answer.
    Exhaustive,
    /// It is the worst that was found in the time given, and no bound.
    Found,
    /// It adds each real leaf's measured worst cost along the path. It is a floor, not a bound.
    Estimate,
}

impl std::fmt::Display for Coverage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Exhaustive => "exhaustive",
            Self::Found => "worst found",
            Self::Estimate => "estimate (floor)",
        })
    }
}

/// [`Coverage`] as the file spells it.
#[derive(Serialize, Deserialize)]
struct CoverageFlags {
    exhaustive: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    estimate: bool,
}

impl From<CoverageFlags> for Coverage {
    fn from(flags: CoverageFlags) -> Self {
        match flags {
            CoverageFlags { estimate: true, .. } => Self::Estimate,
            CoverageFlags {
                exhaustive: true, ..
            } => Self::Exhaustive,
            CoverageFlags { .. } => Self::Found,
        }
    }
}

impl From<Coverage> for CoverageFlags {
    fn from(coverage: Coverage) -> Self {
        Self {
            exhaustive: coverage == Coverage::Exhaustive,
            estimate: coverage == Coverage::Estimate,
        }
    }
}

/// The range of the mean tick over several code offsets: what alignment alone can do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    /// How many offsets were measured.
    pub offsets: u32,
    /// The lowest mean.
    pub lowest: f64,
    /// The highest mean.
    pub highest: f64,
}

/// A blackboard entry that the tree reads before it sets it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeInput {
    /// The entry's name.
    pub name: String,
    /// Its type.
    #[serde(rename = "type")]
    pub kind: String,
    /// The value with which `tick` was measured.
    pub default: String,
}

/// The totals of a profiling run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// How many ticks it had.
    pub ticks: u64,
    /// The cost of all of them outside the leaves.
    pub engine_cycles: Cost,
    /// The cost of all of them inside the leaves.
    pub leaf_cycles: Cost,
}

impl Profile {
    /// The engine's part of the whole cost.
    pub(crate) fn engine_percent(self) -> Option<f64> {
        let (engine, leaves) = (self.engine_cycles as f64, self.leaf_cycles as f64);
        (engine + leaves > 0.0).then(|| engine / (engine + leaves) * 100.0)
    }
}

/// One node of a tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProfiledNode {
    /// Its name.
    pub name: String,
    /// Its kind, such as `Sequence` or `Action`.
    #[serde(default)]
    pub kind: String,
    /// 0 for the root. A node's parent is the nearest earlier node of less depth.
    pub depth: u32,
    /// How often it was ticked in the whole profiling run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<u64>,
    /// Its own cost in the whole profiling run, without its children's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles: Option<Cost>,
}

/// Timed code that is not a tree: a user's function, or a state machine's dispatch.
///
/// Entries with one name are peers. They are shown together, with their ratio to the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// The job that it does.
    pub name: String,
    /// Which peer it is, such as `match` or `statig`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// The cost of a call.
    pub call: Stats,
    /// The state that it keeps between calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ram_bytes: Option<Bytes>,
    /// The deepest stack seen; a lower bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack_bytes: Option<Bytes>,
    /// Its code and data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flash_bytes: Option<Bytes>,
}
