//! Runs a scenario that commands a *study*: firmware that runs by its own clock.
//!
//! The host does not tick a study, so there is no history to play. Each step of the file is a few
//! commands, such as "run for 100 ms". The firmware answers with lines of log and named values, which
//! `replies` holds to the step's expectations.

mod replies;

use std::time::Duration;

use tickbench_reports::{self as reports, Failure, Moment, Outcome};
use tickbench_scenario::TomlFile;
use tickbench_scenario::study::{StudyCommand, StudyScenario, StudyStep};
use tickbench_wire::{Batch, Request, SubjectKind};

use crate::board::{AttemptError, BoardFirmware, BoardSession, Client, ItemError};
use crate::{Error, verdicts};
use replies::StudyReplies;

/// A scenario and its file.
pub struct LoadedStudy {
    /// The file.
    pub source: TomlFile,
    /// What it says.
    pub scenario: StudyScenario,
}

/// How far a scenario has come.
struct StudyProgress {
    result: reports::Scenario,
    /// The step that is under way, in words.
    step: Option<String>,
    checks_made: usize,
}

impl LoadedStudy {
    /// Takes the steps, up to the first whose expectation fails.
    pub fn run(
        &self,
        session: &mut BoardSession,
        firmware: &BoardFirmware,
    ) -> Result<reports::Scenario, ItemError> {
        let name = &self.scenario.name;
        let fresh = || StudyProgress {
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
            Err(ItemError::Failed(message)) => Some(verdicts::failure(message)),
            ended => ended?,
        };
        let StudyProgress {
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
        progress: &mut StudyProgress,
    ) -> Result<Option<Failure>, AttemptError> {
        let place = self.find(client)?;
        for (number, step) in (1..).zip(&self.scenario.steps) {
            let (path, line) = (self.source.path().display(), self.source.line(&step.span));
            let label = describe(step);
            progress.step = Some(format!("step {number}, {label}, at {path}:{line}"));
            if number == 1 || step.restarts {
                client.select(place)?;
            }
            let mut answered = StudyReplies::default();
            for command in &step.commands {
                let replies = send(client, command)?;
                let Err(refusal) = answered.add(replies)? else {
                    continue;
                };
                if let Some(reason) = answered.why_it_cannot_run() {
                    progress.result.reason = Some(reason);
                    return Ok(None);
                }
                let message = format!("the study refused `{}`: {refusal}", words(command));
                return Err(AttemptError::Wrong(message));
            }
            progress.result.timeline.push(Moment {
                label,
                time_ms: answered.time_ms(),
                notes: answered.log().to_vec(),
                ..Moment::default()
            });
            match answered.judge(step, client.board().unit(), &mut progress.result) {
                Ok(checks_made) => progress.checks_made += checks_made,
                Err(failure) => return Ok(Some(*failure)),
            }
        }
        Ok(None)
    }

    /// The study's place among the image's subjects.
    fn find(&self, client: &Client) -> Result<u16, Error> {
        let (name, studies) = (&self.scenario.study, || {
            client.subjects_of(SubjectKind::Study)
        });
        let Some((place, _)) = studies().find(|(_, it)| it.name == **name) else {
            let known = studies().map(|(_, it)| it.name.as_str());
            let cause = "the firmware has no study of this name";
            return Err(Error::bad_input(self.source.unknown(name, cause, known)));
        };
        Ok(place)
    }
}

fn send(
    client: &mut Client,
    command: &StudyCommand,
) -> Result<Vec<tickbench_wire::Reply<String>>, AttemptError> {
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

fn describe(step: &StudyStep) -> String {
    let restart = step.restarts.then(|| "restart".to_owned());
    let parts = restart.into_iter().chain(step.commands.iter().map(words));
    parts.collect::<Vec<_>>().join(", ")
}

fn words(command: &StudyCommand) -> String {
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
