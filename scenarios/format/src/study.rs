//! A scenario that commands firmware which runs by its own clock. `docs/studies.md` describes it.

use std::collections::BTreeMap;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;
use tickbench_model::Value;

use crate::{Diagnostic, Located, TomlFile};

/// The most numbers that a command carries.
pub const MAX_NUMBERS: usize = 4;

/// A scenario for a study, whose keys are sound.
#[derive(Clone, Debug)]
pub struct StudyScenario {
    /// Its name in reports.
    pub name: String,
    /// The name under which the firmware lists the study.
    pub study: Located<String>,
    /// At least one of them expects something.
    pub steps: Vec<StudyStep>,
}

/// A checked step.
#[derive(Clone, Debug)]
pub struct StudyStep {
    /// Where its `do` key is.
    pub span: Range<usize>,
    /// Whether the study is built afresh first.
    pub restarts: bool,
    /// What is sent, in order.
    pub commands: Vec<StudyCommand>,
    /// Every line that the commands log, in order.
    pub log: Option<Vec<String>>,
    /// What named values must be afterwards.
    pub checks: Vec<(String, ValueCheck)>,
    /// The values that go into the report.
    pub figures: Vec<StudyFigure>,
}

/// One command to the firmware.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StudyCommand {
    /// Its name.
    pub name: String,
    /// Its text, which may be empty.
    pub text: String,
    /// At most [`MAX_NUMBERS`].
    pub numbers: Vec<i32>,
}

/// A value, or limits such as `{ max = 150 }`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a value, or limits such as { min = 1, max = 150 }"
)]
#[schemars(rename = "Check")]
pub enum ValueCheck {
    /// Exactly this.
    Is(Value),
    /// A number from `min` to `max`.
    Between {
        /// The least.
        min: Option<Limit>,
        /// The most.
        max: Option<Limit>,
    },
}

/// A number, or the name of another value of the same step.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Limit {
    /// A number.
    Number(f64),
    /// Another value.
    Named(String),
}

/// A value to show in the report.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Figure")]
pub struct StudyFigure {
    /// The firmware's name for it. One that ends in `_ms`, `_cycles` or `_cost` has that unit,
    /// where a cost is in the board's own.
    pub value: String,
    /// The row's name.
    pub name: String,
    /// The column, for figures that stand side by side.
    pub variant: Option<String>,
}

/// A Tickbench scenario for a study: firmware with its own scheduler, state machine or workflows.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "StudyScenario")]
pub(crate) struct WrittenStudy {
    /// The version of this format: 1.
    #[serde(rename = "format")]
    _format: Option<u32>,
    /// The name in reports. The default is the file's name without `.toml`.
    name: Option<String>,
    /// What the scenario shows, for its readers.
    #[serde(rename = "description")]
    _description: Option<String>,
    /// The name of a study in the firmware.
    study: Located<String>,
    /// The steps, in order.
    #[serde(default, rename = "step", alias = "steps")]
    steps: Vec<WrittenStudyStep>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum StudyVerb {
    /// Let the firmware run for `ms`.
    Run,
    /// Run for `ms`, and meanwhile raise the real interrupt `event`.
    Interrupt,
    /// Post `event`, or several.
    Post,
    /// Ask for the workflow `goal`.
    #[serde(alias = "start_goal")]
    StartGoal,
    /// Cancel the last goal.
    #[serde(alias = "cancel_goal")]
    CancelGoal,
    /// Shut the workflows down.
    Shutdown,
    /// Only change `context`.
    Set,
    /// Build the study afresh.
    Restart,
    /// Send any other `command`.
    Call,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a name, or a list of names")]
#[schemars(rename = "Events")]
enum EventNames {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected true, false or a whole number")]
#[schemars(rename = "Setting")]
enum ContextSetting {
    Flag(bool),
    Number(i32),
}

/// A step. Its `context` is set first, and the firmware runs for `ms` last.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[step]] table")]
#[schemars(rename = "StudyStep")]
struct WrittenStudyStep {
    /// What to do.
    #[serde(rename = "do")]
    verb: Located<StudyVerb>,
    /// The milliseconds of board time for which the firmware runs.
    ms: Option<Located<u16>>,
    /// For `post` and `interrupt`: which.
    event: Option<Located<EventNames>>,
    /// For `interrupt`: when the first comes. The default is 0.
    after_ms: Option<Located<u16>>,
    /// For `interrupt`: how many come. The default is 1.
    times: Option<Located<u16>>,
    /// For `interrupt`: the time between them. The default is 0, back to back.
    every_ms: Option<Located<u16>>,
    /// For `start-goal`: the workflow's name.
    goal: Option<Located<String>>,
    /// For `start-goal`: the time that it may take.
    deadline_ms: Option<Located<u16>>,
    /// For `call`: the command's name.
    command: Option<Located<String>>,
    /// For `call`: its text.
    text: Option<Located<String>>,
    /// For `call`: up to four whole numbers.
    numbers: Option<Located<Vec<i32>>>,
    /// Values to write to the firmware's context.
    #[serde(default)]
    #[schemars(!default)]
    context: BTreeMap<String, ContextSetting>,
    /// What must hold after the step.
    #[serde(default)]
    expect: StudyExpect,
    /// Values to show in the report.
    #[serde(default)]
    report: Vec<StudyFigure>,
}

/// What must hold after a step. What is left out is not checked.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { ticks = 1 }")]
struct StudyExpect {
    /// Every line that the step logs, in order: entries, exits, starts and halts.
    log: Option<Vec<String>>,
    /// The active states, outermost first, such as "Driving/Active".
    state: Option<ValueCheck>,
    /// How the last goal ended.
    end: Option<ValueCheck>,
    /// The running nodes of the goal, parents first, such as "Sequence/Execute".
    active: Option<ValueCheck>,
    /// How many ticks the step took.
    ticks: Option<ValueCheck>,
    /// The longest time from an interrupt to the leaf that reacts to it.
    latency_ms: Option<ValueCheck>,
    /// The same in cycles.
    latency_cycles: Option<ValueCheck>,
    /// Any other values that the firmware reports.
    #[serde(default)]
    #[schemars(!default)]
    values: BTreeMap<String, ValueCheck>,
}

impl StudyScenario {
    pub(crate) fn parse(source: &TomlFile) -> Result<Self, Diagnostic> {
        let written: WrittenStudy = source.parse()?;
        let steps = written.steps.into_iter().map(|step| step.check(source));
        let steps: Vec<StudyStep> = steps.collect::<Result<_, _>>()?;
        if (steps.iter()).all(|step| step.log.is_none() && step.checks.is_empty()) {
            let help = "add a [[step]] with `do = \"run\"`, `ms = 100` and `expect.ticks = 10`";
            return Err(source.problem(written.study.span(), "the scenario expects nothing", help));
        }
        let name = written.name.filter(|name| !name.trim().is_empty());
        Ok(Self {
            name: name.unwrap_or_else(|| source.stem()),
            study: written.study,
            steps,
        })
    }
}

impl StudyCommand {
    fn new(name: &str, text: &str, numbers: impl IntoIterator<Item = i32>) -> Self {
        Self {
            name: name.to_owned(),
            text: text.to_owned(),
            numbers: numbers.into_iter().collect(),
        }
    }
}

fn number(key: &Option<Located<u16>>) -> Option<i32> {
    key.as_deref().map(|&number| number.into())
}

impl WrittenStudyStep {
    fn check(self, source: &TomlFile) -> Result<StudyStep, Diagnostic> {
        self.refuse_stray_keys(source)?;
        let settings = self.context.iter().map(|(name, setting)| match *setting {
            ContextSetting::Flag(flag) => StudyCommand::new("set", name, [flag.into()]),
            ContextSetting::Number(number) => StudyCommand::new("set", name, [number]),
        });
        let mut commands: Vec<_> = settings.chain(self.action(source)?).collect();
        if *self.verb != StudyVerb::Interrupt {
            commands.extend(number(&self.ms).map(|ms| StudyCommand::new("run", "", [ms])));
        }
        let expect = self.expect;
        let named = [
            ("state", expect.state),
            ("end", expect.end),
            ("active", expect.active),
            ("ticks", expect.ticks),
            ("latency_ms", expect.latency_ms),
            ("latency_cycles", expect.latency_cycles),
        ];
        let named = (named.into_iter()).filter_map(|(name, check)| Some((name.to_owned(), check?)));
        let checks: Vec<_> = named.chain(expect.values).collect();
        let (min, max) = (None, None);
        let unlimited = ValueCheck::Between { min, max };
        if let Some((name, _)) = checks.iter().find(|(_, check)| *check == unlimited) {
            let cause = format!("this step sets no limit on `{name}`");
            return Err(source.problem(self.verb.span(), &cause, "give it `min` or `max`"));
        }
        if commands.is_empty() && (expect.log.is_some() || !checks.is_empty()) {
            let cause = "this step sends nothing, so there is nothing to expect";
            return Err(source.problem(self.verb.span(), cause, "add `ms = 0`"));
        }
        Ok(StudyStep {
            span: self.verb.span(),
            restarts: *self.verb == StudyVerb::Restart,
            commands,
            log: expect.log,
            checks,
            figures: self.report,
        })
    }

    /// The commands that the verb itself stands for.
    fn action(&self, source: &TomlFile) -> Result<Vec<StudyCommand>, Diagnostic> {
        let lacks = |example: &str| {
            let help = format!("add `{example}`");
            source.problem(self.verb.span(), "this step lacks a key", &help)
        };
        let ms = || number(&self.ms).ok_or_else(|| lacks("ms = 100"));
        let events = || match self.event.as_deref() {
            Some(EventNames::One(event)) => Ok(std::slice::from_ref(event)),
            Some(EventNames::Several(events)) if !events.is_empty() => Ok(&events[..]),
            _ => Err(lacks("event = \"NAME\"")),
        };
        let command = match *self.verb {
            StudyVerb::Run => return ms().map(|_| Vec::new()),
            StudyVerb::Set | StudyVerb::Restart => return Ok(Vec::new()),
            StudyVerb::Post => {
                let post = |event: &String| StudyCommand::new("post", event, []);
                return Ok(events()?.iter().map(post).collect());
            }
            StudyVerb::Interrupt => {
                let [event] = events()? else {
                    let cause = "a step raises one kind of interrupt";
                    return Err(source.problem(self.verb.span(), cause, "name one `event`"));
                };
                let [after, every] = [&self.after_ms, &self.every_ms].map(number);
                let (ms, after, every) = (ms()?, after.unwrap_or(0), every.unwrap_or(0));
                let times = number(&self.times).unwrap_or(1);
                let last = i64::from(after) + i64::from(times - 1) * i64::from(every);
                if times == 0 || last >= ms.into() {
                    let cause = "not every interrupt comes before the step ends";
                    let help = "raise `ms`, and give `times` from 1";
                    return Err(source.problem(self.verb.span(), cause, help));
                }
                StudyCommand::new("interrupt", event, [ms, after, times, every])
            }
            StudyVerb::StartGoal => {
                let goal = self.goal.as_ref().ok_or_else(|| lacks("goal = \"NAME\""))?;
                StudyCommand::new("start-goal", goal, number(&self.deadline_ms))
            }
            StudyVerb::CancelGoal => StudyCommand::new("cancel-goal", "", []),
            StudyVerb::Shutdown => StudyCommand::new("shutdown", "", []),
            StudyVerb::Call => {
                let name = (self.command.as_ref()).ok_or_else(|| lacks("command = \"NAME\""))?;
                if let Some(numbers) = self.numbers.as_ref().filter(|it| it.len() > MAX_NUMBERS) {
                    let cause = format!("a command carries at most {MAX_NUMBERS} numbers");
                    return Err(source.problem(numbers.span(), &cause, "split the command"));
                }
                let numbers = self.numbers.as_deref().into_iter().flatten().copied();
                StudyCommand::new(
                    name,
                    self.text.as_deref().map_or("", String::as_str),
                    numbers,
                )
            }
        };
        Ok(vec![command])
    }

    /// A key that the step would ignore is most likely a mistake.
    fn refuse_stray_keys(&self, source: &TomlFile) -> Result<(), Diagnostic> {
        fn span<T>(key: &Option<Located<T>>) -> Option<Range<usize>> {
            key.as_ref().map(Located::span)
        }
        let of_interrupt = (span(&self.after_ms).or(span(&self.times))).or(span(&self.every_ms));
        let of_goal = span(&self.goal).or(span(&self.deadline_ms));
        let of_call = (span(&self.command).or(span(&self.text))).or(span(&self.numbers));
        let keys: [(_, &[StudyVerb], _); 4] = [
            (
                span(&self.event),
                &[StudyVerb::Post, StudyVerb::Interrupt],
                "`post` and `interrupt`",
            ),
            (of_interrupt, &[StudyVerb::Interrupt], "`interrupt`"),
            (of_goal, &[StudyVerb::StartGoal], "`start-goal`"),
            (of_call, &[StudyVerb::Call], "`call`"),
        ];
        for (span, verbs, users) in keys {
            if let Some(span) = span.filter(|_| !verbs.contains(&self.verb)) {
                let cause = "this kind of step has no use for this key";
                return Err(source.problem(span, cause, &format!("it is for {users}")));
            }
        }
        Ok(())
    }
}
