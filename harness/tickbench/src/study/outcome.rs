//! What a study said during one step, held to what the step expects.

use std::collections::BTreeMap;

use tickbench_reports::{self as reports, Failure, SkippedCheck};
use tickbench_scenario::study::{Check, Figure, Limit, Step};
use tickbench_scenario::{Value, suggest};
use tickbench_wire::{self as wire, Reply};

use crate::board::Trouble;

#[derive(Default)]
pub struct Heard {
    log: Vec<String>,
    /// Those of the last command: each one, or why the board cannot give it.
    values: BTreeMap<String, Result<Value, String>>,
}

/// Why a check did not pass.
enum Miss {
    /// The board cannot make it, for this reason.
    Skipped(String),
    Failed(Box<Failure>),
}

impl Heard {
    /// Takes in the replies to one command, and gives the study's verdict on that command.
    pub fn add(&mut self, replies: Vec<Reply<String>>) -> Result<Result<(), String>, Trouble> {
        self.values.clear();
        for reply in replies {
            match reply {
                Reply::Log(line) => self.log.push(line),
                Reply::Value { name, value } => {
                    self.values.extend(plain(value).map(|it| (name, Ok(it))));
                }
                Reply::Unavailable { name, reason } => _ = self.values.insert(name, Err(reason)),
                Reply::Completed(verdict) => return Ok(verdict),
                _ => {}
            }
        }
        Err(Trouble::unexpected("the end of a command"))
    }

    pub fn log(&self) -> &[String] {
        &self.log
    }

    pub fn time_ms(&self) -> Option<u64> {
        self.number("time_ms").ok().map(|time| time as u64)
    }

    /// A study that cannot run on a board at all reports the value `study` as unavailable.
    pub fn why_it_cannot_run(&self) -> Option<String> {
        self.values.get("study")?.clone().err()
    }

    /// Adds the step's figures and skipped checks to `result`, and counts the checks that held.
    pub fn judge(
        &self,
        step: &Step,
        board_unit: &str,
        result: &mut reports::Scenario,
    ) -> Result<usize, Box<Failure>> {
        // Figures help to explain a failed check, and a failed check explains a missing figure.
        let mut missing_figure = None;
        for figure in &step.figures {
            match self.figure(figure, board_unit) {
                Ok(figure) => result.figures.push(figure),
                Err(Miss::Skipped(_)) => {}
                Err(Miss::Failed(failure)) => missing_figure = Some(failure),
            }
        }
        let log = step.log.iter().map(|log| ("log", self.check_log(log)));
        let values = (step.checks.iter()).map(|(name, check)| (&**name, self.check(name, check)));
        let mut held = 0;
        for (name, verdict) in log.chain(values) {
            match verdict {
                Ok(()) => held += 1,
                Err(Miss::Failed(failure)) => return Err(failure),
                Err(Miss::Skipped(reason)) => {
                    let check = name.to_owned();
                    let skipped = SkippedCheck { check, reason };
                    if !result.skipped_checks.contains(&skipped) {
                        result.skipped_checks.push(skipped);
                    }
                }
            }
        }
        missing_figure.map_or(Ok(held), Err)
    }

    fn check_log(&self, expected: &[String]) -> Result<(), Miss> {
        if expected == self.log {
            return Ok(());
        }
        let list = |lines: &[String]| format!("[{}]", lines.join(", "));
        Err(self.mismatch("the log", list(expected), list(&self.log)))
    }

    fn check(&self, name: &str, check: &Check) -> Result<(), Miss> {
        let actual = self.value(name)?;
        let (holds, expected) = match check {
            Check::Is(expected) => (is_same(expected, actual), show(expected)),
            Check::Between { min, max } => {
                let number = self.number(name)?;
                let (min, max) = (self.limit(min)?, self.limit(max)?);
                let words = [("at least", min), ("at most", max)].into_iter();
                let words = words.filter_map(|(word, limit)| Some(format!("{word} {}", limit?)));
                (
                    min.is_none_or(|min| number >= min) && max.is_none_or(|max| number <= max),
                    words.collect::<Vec<_>>().join(" and "),
                )
            }
        };
        match holds {
            true => Ok(()),
            false => Err(self.mismatch(&format!("`{name}`"), expected, show(actual))),
        }
    }

    fn figure(&self, figure: &Figure, board_unit: &str) -> Result<reports::Figure, Miss> {
        let unit = match figure.value.rsplit_once('_') {
            Some((_, unit @ ("ms" | "cycles"))) => unit,
            Some((_, "cost")) => board_unit,
            _ => "",
        };
        Ok(reports::Figure {
            name: figure.name.clone(),
            variant: figure.variant.clone(),
            value: self.number(&figure.value)?,
            unit: unit.to_owned(),
        })
    }

    fn limit(&self, limit: &Option<Limit>) -> Result<Option<f64>, Miss> {
        let number = limit.as_ref().map(|limit| match limit {
            Limit::Number(number) => Ok(*number),
            Limit::Named(name) => self.number(name),
        });
        number.transpose()
    }

    fn number(&self, name: &str) -> Result<f64, Miss> {
        let value = self.value(name)?;
        let wrong = || self.mismatch(&format!("`{name}`"), "a number".into(), show(value));
        as_number(value).ok_or_else(wrong)
    }

    fn value(&self, name: &str) -> Result<&Value, Miss> {
        match self.values.get(name) {
            Some(Ok(value)) => Ok(value),
            Some(Err(reason)) => Err(Miss::Skipped(reason.clone())),
            None => {
                let help = suggest(name, self.values.keys().map(String::as_str));
                Err(Miss::Failed(Box::new(Failure {
                    message: format!("the study reported no `{name}`; {help}"),
                    ..Failure::default()
                })))
            }
        }
    }

    fn mismatch(&self, what: &str, expected: String, actual: String) -> Miss {
        let known = self.values.iter();
        let known = known.filter_map(|(name, value)| Some((name, value.as_ref().ok()?)));
        let lines = known.map(|(name, value)| format!("{name} = {}", show(value)));
        Miss::Failed(Box::new(Failure {
            message: format!("{what} is not as expected"),
            step: None,
            expected: Some(expected),
            actual: Some(actual),
            detail: lines.collect(),
        }))
    }
}

fn plain(value: wire::Value<String>) -> Option<Value> {
    Some(match value {
        wire::Value::Unset => return None,
        wire::Value::Bool(flag) => Value::Bool(flag),
        wire::Value::Int(number) => Value::Int(number),
        wire::Value::Real(number) => Value::Real(number),
        wire::Value::Single(number) => Value::Real(number.into()),
        wire::Value::Text(text) => Value::Text(text),
    })
}

fn as_number(value: &Value) -> Option<f64> {
    match *value {
        Value::Int(number) => Some(number as f64),
        Value::Real(number) => Some(number).filter(|number| number.is_finite()),
        _ => None,
    }
}

/// Texts are states and end states, which like statuses may be in any letter case.
fn is_same(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Text(expected), Value::Text(actual)) => expected.eq_ignore_ascii_case(actual),
        (Value::Int(whole), Value::Real(real)) | (Value::Real(real), Value::Int(whole)) => {
            *whole as f64 == *real
        }
        _ => expected == actual,
    }
}

fn show(value: &Value) -> String {
    match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Real(number) => number.to_string(),
        Value::Text(text) => format!("{text:?}"),
    }
}
