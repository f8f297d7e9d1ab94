//! What a study said during one step, held to what the step expects.

use std::collections::BTreeMap;

use tickbench_model::Value;
use tickbench_reports::{self as reports, Failure, SkippedCheck};
use tickbench_scenario::study::{Limit, StudyFigure, StudyStep, ValueCheck};
use tickbench_scenario::suggest;
use tickbench_wire::Reply;

use crate::board::AttemptError;
use crate::execute::from_wire;
use crate::verdicts;

/// What the study replied to the commands of one step.
#[derive(Default)]
pub struct StudyReplies {
    log: Vec<String>,
    /// Those of the last command: each one, or why the board cannot give it.
    values: BTreeMap<String, Result<Value, String>>,
}

/// Why a check did not pass.
enum CheckError {
    /// The board cannot make it, for this reason.
    Skipped(String),
    Failed(Box<Failure>),
}

impl StudyReplies {
    /// Takes in the replies to one command, and gives the study's verdict on that command.
    pub fn add(&mut self, replies: Vec<Reply<String>>) -> Result<Result<(), String>, AttemptError> {
        self.values.clear();
        for reply in replies {
            match reply {
                Reply::Log(line) => self.log.push(line),
                Reply::Value { name, value } => {
                    self.values
                        .extend(from_wire(value).map(|it| (name, Ok(it))));
                }
                Reply::Unavailable { name, reason } => _ = self.values.insert(name, Err(reason)),
                Reply::Completed(verdict) => return Ok(verdict),
                _ => {}
            }
        }
        Err(AttemptError::unexpected("the end of a command"))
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
        step: &StudyStep,
        board_unit: &str,
        result: &mut reports::Scenario,
    ) -> Result<usize, Box<Failure>> {
        // Figures help to explain a failed check, and a failed check explains a missing figure.
        let mut missing_figure = None;
        for figure in &step.figures {
            match self.figure(figure, board_unit) {
                Ok(figure) => result.figures.push(figure),
                Err(CheckError::Skipped(_)) => {}
                Err(CheckError::Failed(failure)) => missing_figure = Some(failure),
            }
        }
        let log = step.log.iter().map(|log| ("log", self.check_log(log)));
        let values = (step.checks.iter()).map(|(name, check)| (&**name, self.check(name, check)));
        let mut held = 0;
        for (name, verdict) in log.chain(values) {
            match verdict {
                Ok(()) => held += 1,
                Err(CheckError::Failed(failure)) => return Err(failure),
                Err(CheckError::Skipped(reason)) => {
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

    fn check_log(&self, expected: &[String]) -> Result<(), CheckError> {
        if expected == self.log {
            return Ok(());
        }
        let list = |lines: &[String]| format!("[{}]", lines.join(", "));
        Err(self.mismatch("the log", list(expected), list(&self.log)))
    }

    fn check(&self, name: &str, check: &ValueCheck) -> Result<(), CheckError> {
        let actual = self.value(name)?;
        let (holds, expected) = match check {
            ValueCheck::Is(expected) => (is_same(expected, actual), show(expected)),
            ValueCheck::Between { min, max } => {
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

    fn figure(
        &self,
        figure: &StudyFigure,
        board_unit: &str,
    ) -> Result<reports::Figure, CheckError> {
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

    fn limit(&self, limit: &Option<Limit>) -> Result<Option<f64>, CheckError> {
        let number = limit.as_ref().map(|limit| match limit {
            Limit::Number(number) => Ok(*number),
            Limit::Named(name) => self.number(name),
        });
        number.transpose()
    }

    fn number(&self, name: &str) -> Result<f64, CheckError> {
        let value = self.value(name)?;
        let wrong = || self.mismatch(&format!("`{name}`"), "a number".into(), show(value));
        as_number(value).ok_or_else(wrong)
    }

    fn value(&self, name: &str) -> Result<&Value, CheckError> {
        match self.values.get(name) {
            Some(Ok(value)) => Ok(value),
            Some(Err(reason)) => Err(CheckError::Skipped(reason.clone())),
            None => {
                let help = suggest(name, self.values.keys().map(String::as_str));
                let message = format!("the study reported no `{name}`; {help}");
                Err(CheckError::Failed(verdicts::failure(message).into()))
            }
        }
    }

    fn mismatch(&self, what: &str, expected: String, actual: String) -> CheckError {
        let known = self.values.iter();
        let known = known.filter_map(|(name, value)| Some((name, value.as_ref().ok()?)));
        let lines = known.map(|(name, value)| format!("{name} = {}", show(value)));
        let mut failure =
            verdicts::mismatch(&format!("{what} is not as expected"), expected, actual);
        failure.detail = lines.collect();
        CheckError::Failed(failure.into())
    }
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
        // A study's whole figures are shown with no ".0".
        Value::Real(number) => number.to_string(),
        other => other.to_string(),
    }
}
