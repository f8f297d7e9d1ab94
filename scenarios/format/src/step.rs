//! One step of a scenario: what changes, what is done, and what is expected afterwards.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;
use tickbench_model::Value;
use ticktree::{Millis, Status};

use crate::{Answers, Diagnostic, FaultWord, Located, StatusWord, TomlFile};

/// The most ticks that one scenario may take.
pub const MAX_TICKS: u32 = 100_000;
const DEFAULT_MAX_TICKS: u32 = 100;

/// A checked step.
#[derive(Clone, Debug)]
pub struct ScenarioStep {
    /// Where its `do` key is.
    pub span: Range<usize>,
    /// What changes first.
    pub changes: Changes,
    /// What is done then.
    pub action: Action,
    /// What must hold afterwards.
    pub expect: Expect,
}

/// What a step does to the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Ticks it.
    Tick {
        /// How often: at least once.
        times: u32,
        /// The time that passes after each tick.
        every: Millis,
    },
    /// Ticks it until it gives a status.
    TickUntil {
        /// The status, or `None` for any but Running.
        status: Option<Status>,
        /// The step fails after this many ticks: at least one.
        max_ticks: u32,
        /// The time that passes after each tick.
        every: Millis,
    },
    /// Halts it.
    Halt,
    /// Halts it and returns it to its built state.
    Reset,
    /// Moves its clock on, with no tick.
    Advance(Millis),
    /// Nothing beyond the step's changes.
    Set,
}

impl Action {
    /// The most ticks that this can take.
    pub fn max_ticks(self) -> u32 {
        match self {
            Self::Tick { times, .. } => times,
            Self::TickUntil { max_ticks, .. } => max_ticks,
            _ => 0,
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Tick { times: 1, .. } => write!(f, "tick"),
            Self::Tick { times, .. } => write!(f, "tick {times} times"),
            Self::TickUntil { status: None, .. } => write!(f, "tick until finished"),
            Self::TickUntil {
                status: Some(status),
                ..
            } => write!(f, "tick until {}", StatusWord(status)),
            Self::Halt => write!(f, "halt"),
            Self::Reset => write!(f, "reset"),
            Self::Advance(Millis(time)) => write!(f, "advance {time} ms"),
            Self::Set => write!(f, "set"),
        }
    }
}

/// New answers and values, by name.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// What stand-in leaves answer from now on.
    pub leaves: BTreeMap<Located<String>, Answers>,
    /// Values in the firmware's own context.
    pub context: BTreeMap<Located<String>, Value>,
    /// Entries of the root blackboard.
    pub blackboard: BTreeMap<Located<String>, Value>,
}

/// What must hold after a step. What is left out is not checked.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a table such as { status = \"success\" }"
)]
pub struct Expect {
    /// The tree's status.
    pub status: Option<StatusWord>,
    /// Every call and halt of the step, in order. Write a halt as "halt NAME".
    pub calls: Option<Vec<Located<String>>>,
    /// Every running leaf, in any order. Other running nodes may be named too.
    pub active: Option<Vec<Located<String>>>,
    /// How many ticks the step took.
    pub ticks: Option<u32>,
    /// The script fault that the step must meet. Any other fault fails the scenario.
    pub fault: Option<FaultWord>,
    /// Values in the firmware's own context.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>", !default)]
    pub context: BTreeMap<Located<String>, Value>,
    /// Entries of the root blackboard.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>", !default)]
    pub blackboard: BTreeMap<Located<String>, Value>,
}

impl Expect {
    /// Whether nothing is expected.
    pub fn is_empty(&self) -> bool {
        self.status.is_none()
            && self.calls.is_none()
            && self.active.is_none()
            && self.ticks.is_none()
            && self.fault.is_none()
            && self.context.is_empty()
            && self.blackboard.is_empty()
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Verb {
    /// Tick the tree.
    Tick,
    /// Tick the tree until it gives `status`, or else until it finishes.
    #[serde(alias = "tick_until", alias = "tick until")]
    TickUntil,
    /// Halt the tree.
    Halt,
    /// Halt the tree and return it to its built state.
    Reset,
    /// Move the tree's clock on by `ms`.
    Advance,
    /// Only change `leaves`, `context` or `blackboard`.
    Set,
}

/// A step. Its `leaves`, `context` and `blackboard` are set first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[step]] table")]
#[schemars(rename = "Step")]
pub(crate) struct WrittenStep {
    /// What to do.
    #[serde(rename = "do")]
    verb: Located<Verb>,
    /// For `tick`: how many ticks. The default is 1.
    times: Option<Located<u32>>,
    /// For `tick-until`: the status to wait for.
    status: Option<Located<StatusWord>>,
    /// For `tick-until`: fail after this many ticks. The default is 100.
    max_ticks: Option<Located<u32>>,
    /// For `tick` and `tick-until`: the milliseconds that pass after each tick. The default is 0.
    every_ms: Option<Located<u32>>,
    /// For `advance`: the milliseconds that pass.
    ms: Option<Located<u32>>,
    /// What stand-in leaves answer from now on.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Answers>", !default)]
    leaves: BTreeMap<Located<String>, Answers>,
    /// Values to write to the firmware's own context.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>", !default)]
    context: BTreeMap<Located<String>, Value>,
    /// Entries to write to the root blackboard.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>", !default)]
    blackboard: BTreeMap<Located<String>, Value>,
    /// What must hold after the step.
    #[serde(default)]
    expect: Expect,
}

impl WrittenStep {
    pub(crate) fn check(self, source: &TomlFile) -> Result<ScenarioStep, Diagnostic> {
        self.refuse_stray_keys(source)?;
        let count = |written: &Option<Located<u32>>, default| match written {
            Some(count) if !(1..=MAX_TICKS).contains(&**count) => {
                let help = format!("give a number from 1 to {MAX_TICKS}");
                Err(source.problem(count.span(), "this many ticks cannot be run", &help))
            }
            _ => Ok(written.as_deref().copied().unwrap_or(default)),
        };
        let time = |written: &Located<u32>| match i32::try_from(**written) {
            Ok(_) => Ok(Millis(**written)),
            Err(_) => {
                let help = "a tree's clock moves by at most 24 days (2147483647 ms) at a time";
                Err(source.problem(written.span(), "this time is too long", help))
            }
        };
        let every = self.every_ms.as_ref().map_or(Ok(Millis(0)), time)?;
        let action = match *self.verb {
            Verb::Tick => Action::Tick {
                times: count(&self.times, 1)?,
                every,
            },
            Verb::TickUntil => Action::TickUntil {
                status: self.status.map(|status| status.into_inner().0),
                max_ticks: count(&self.max_ticks, DEFAULT_MAX_TICKS)?,
                every,
            },
            Verb::Halt => Action::Halt,
            Verb::Reset => Action::Reset,
            Verb::Set => Action::Set,
            Verb::Advance => Action::Advance(time(self.ms.as_ref().ok_or_else(|| {
                source.problem(self.verb.span(), "`advance` needs a time", "add `ms = 100`")
            })?)?),
        };
        Ok(ScenarioStep {
            span: self.verb.span(),
            changes: Changes {
                leaves: self.leaves,
                context: self.context,
                blackboard: self.blackboard,
            },
            action,
            expect: self.expect,
        })
    }

    /// A key that the step would ignore is most likely a mistake.
    fn refuse_stray_keys(&self, source: &TomlFile) -> Result<(), Diagnostic> {
        use Verb::{Advance, Tick, TickUntil};
        let span = |key: &Option<Located<u32>>| key.as_ref().map(Located::span);
        let status = self.status.as_ref().map(Located::span);
        let keys: [(_, &[Verb], _); 5] = [
            (span(&self.times), &[Tick], "`times` is for `tick`"),
            (
                span(&self.max_ticks),
                &[TickUntil],
                "`max_ticks` is for `tick-until`",
            ),
            (
                span(&self.every_ms),
                &[Tick, TickUntil],
                "`every_ms` is for `tick` and `tick-until`",
            ),
            (
                span(&self.ms),
                &[Advance],
                "`ms` is for `advance`; between ticks, use `every_ms`",
            ),
            (
                status,
                &[TickUntil],
                "`status` is for `tick-until`; to check one, use `expect.status`",
            ),
        ];
        for (span, verbs, help) in keys {
            if let Some(span) = span.filter(|_| !verbs.contains(&self.verb)) {
                return Err(source.problem(
                    span,
                    "this kind of step has no use for this key",
                    help,
                ));
            }
        }
        Ok(())
    }
}
