//! Runs a scenario that commands a study: firmware that runs by its own clock.

mod outcome;

use std::time::Duration;

use tickbench_reports::{self as reports, Failure, Moment, Outcome};
use tickbench_scenario::Source;
use tickbench_scenario::study::{Command, Scenario, Step};
use tickbench_wire::{Batch, Choice, Kind, Request};

use crate::Error;
use crate::board::{Client, Firmware, Session, Setback, Trouble};
use outcome::Heard;

/// A scenario and its file.
pub struct Study {
    /// The file.
    pub source: Source,
    /// What it says.
    pub scenario: Scenario,
}

/// How far a scenario has come.
struct Progress {
    result: reports::Scenario,
    /// The step that is under way, in words.
    step: Option<String>,
    checks_made: usize,
}

impl Study {
    /// Takes the steps, up to the first whose expectation fails.
    pub fn run(
        &self,
        session: &mut Session,
        firmware: &Firmware,
    ) -> Result<reports::Scenario, Setback> {
        let name = &self.scenario.name;
        let fresh = || Progress {
            result: reports::Scenario::new(name, Outcome::Passed),
            step: None,
            checks_made: 0,
        };
        let mut progress = fresh();
        let ended = session.attempt(name, firmware, |client| {
            progress = fresh();
            self.play(client, &mut progress)
        });
        let failure = match ended {
            Ok(failure) => failure,
            Err(Setback::Failed(message)) => Some(Failure {
                message,
                ..Failure::default()
            }),
            Err(other) => return Err(other),
        };
        let Progress {
            mut result, step, ..
        } = progress;
        if let Some(failure) = failure {
            result.outcome = Outcome::Failed;
            result.failure = Some(Failure { step, ..failure });
        } else if progress.checks_made == 0 {
            let reason = "this board can make none of its checks";
            result.reason.get_or_insert(reason.into());
        }
        if result.reason.is_some() {
            result.outcome = Outcome::Skipped;
        }
        Ok(result)
    }

    fn play(
        &self,
        client: &mut Client,
        progress: &mut Progress,
    ) -> Result<Option<Failure>, Trouble> {
        let select = self.select(client)?;
        for (number, step) in (1..).zip(&self.scenario.steps) {
            let (path, line) = (self.source.path().display(), self.source.line(&step.span));
            let label = describe(step);
            progress.step = Some(format!("step {number}, {label}, at {path}:{line}"));
            if number == 1 || step.restarts {
                client.request(&select)?;
            }
            let mut heard = Heard::default();
            for command in &step.commands {
                let replies = send(client, command)?;
                let Err(refusal) = heard.add(replies)? else {
                    continue;
                };
                if let Some(reason) = heard.why_it_cannot_run() {
                    progress.result.reason = Some(reason);
                    return Ok(None);
                }
                let message = format!("the study refused `{}`: {refusal}", words(command));
                return Err(Trouble::Wrong(message));
            }
            progress.result.timeline.push(Moment {
                label,
                time_ms: heard.time_ms(),
                notes: heard.log().to_vec(),
                ..Moment::default()
            });
            match heard.judge(step, client.board().unit(), &mut progress.result) {
                Ok(checks_made) => progress.checks_made += checks_made,
                Err(failure) => return Ok(Some(*failure)),
            }
        }
        Ok(None)
    }

    /// The request that builds the study afresh.
    fn select(&self, client: &Client) -> Result<Request<'static>, Error> {
        let name = &self.scenario.study;
        let studies = || {
            (0..)
                .zip(client.subjects())
                .filter(|(_, it)| it.kind == Kind::Study)
        };
        let Some((index, _)) = studies().find(|(_, it)| it.name == **name) else {
            let known = studies().map(|(_, it)| it.name.as_str());
            let cause = "the firmware has no study of this name";
            return Err(Error::bad_input(self.source.unknown(name, cause, known)));
        };
        Ok(Request::Select {
            choice: Choice::Listed(index),
            leaves: 0,
            scripts: 0,
        })
    }
}

fn send(
    client: &mut Client,
    command: &Command,
) -> Result<Vec<tickbench_wire::Reply<String>>, Trouble> {
    let request = Request::Command {
        name: &command.name,
        text: &command.text,
        numbers: std::array::from_fn(|index| command.numbers.get(index).copied()),
    };
    let busy_ms = match (command.name.as_str(), command.numbers.first()) {
        ("run" | "interrupt", Some(ms)) => ms.unsigned_abs().into(),
        _ => 0,
    };
    // The probe keeps off the bus, which it would share with a core that counts cycles.
    client.exchange_quietly(Batch::new().push(&request), Duration::from_millis(busy_ms))
}

fn describe(step: &Step) -> String {
    let restart = step.restarts.then(|| "restart".to_owned());
    let parts = restart.into_iter().chain(step.commands.iter().map(words));
    parts.collect::<Vec<_>>().join(", ")
}

fn words(command: &Command) -> String {
    let (name, text) = (command.name.as_str(), &command.text);
    match (name, &command.numbers[..]) {
        ("run", [ms]) => format!("run {ms} ms"),
        ("set", [value]) => format!("set {text} = {value}"),
        ("interrupt", [ms, _, times, _]) => format!("run {ms} ms with {times} × {text}"),
        ("start-goal", [ms]) => format!("{name} {text} within {ms} ms"),
        (_, []) => format!("{name} {text}").trim_end().to_owned(),
        (_, numbers) => format!("{name} {text} {numbers:?}"),
    }
}
