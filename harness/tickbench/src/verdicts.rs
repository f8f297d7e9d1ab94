//! Puts what happened into the results, so that no failure is known only to the terminal.

use tickbench_model::CallEvent;
use tickbench_reports::{Call, Failure, Outcome, Partial, Reply, Results, Scenario, Stop};
use ticktree::Status;

use crate::board::ItemError;
use crate::{Error, Exit};

/// Gives a piece of work's result, or records under `name` why it has none. Only an error that ends
/// the run is passed on.
pub fn keep<T>(
    results: &mut Results,
    name: &str,
    outcome: Result<T, ItemError>,
) -> Result<Option<T>, Error> {
    match outcome {
        Ok(value) => return Ok(Some(value)),
        Err(ItemError::Failed(message)) => results.scenarios.push(failed(name, failure(message))),
        Err(ItemError::Unfit(reason)) => {
            cut_short(results, &Error::bad_input(format_args!("{name}: {reason}")));
            not_run(results, name, Outcome::Skipped, reason);
        }
        Err(ItemError::Stop(error)) => return Err(error),
    }
    Ok(None)
}

/// Records work that was skipped, or that a rig fault cut off.
pub fn not_run(results: &mut Results, name: &str, outcome: Outcome, reason: impl ToString) {
    let mut result = Scenario::new(name, outcome);
    result.reason = Some(reason.to_string());
    results.scenarios.push(result);
}

/// The result of work that failed in this way.
pub fn failed(name: &str, failure: Failure) -> Scenario {
    let mut result = Scenario::new(name, Outcome::Failed);
    result.failure = Some(failure);
    result
}

/// A failure that has only a message.
pub fn failure(message: impl Into<String>) -> Failure {
    Failure {
        message: message.into(),
        ..Failure::default()
    }
}

/// A failure that shows what was expected beside what came.
pub fn mismatch(message: &str, expected: impl ToString, actual: impl ToString) -> Failure {
    Failure {
        expected: Some(expected.to_string()),
        actual: Some(actual.to_string()),
        ..failure(message)
    }
}

/// A call or a halt as a report shows it.
pub fn call(name: &str, node: Option<usize>, event: CallEvent) -> Call {
    let reply = match event {
        CallEvent::Answered(answer) => reply(answer.into()),
        CallEvent::Halted => Reply::Halted,
    };
    let name = name.to_owned();
    Call { name, node, reply }
}

/// A status as a report shows it. A tree is idle only after a halt or a reset.
pub fn reply(status: Status) -> Reply {
    match status {
        Status::Success => Reply::Success,
        Status::Failure => Reply::Failure,
        Status::Running => Reply::Running,
        Status::Skipped => Reply::Skipped,
        Status::Idle => Reply::Halted,
    }
}

/// Marks the results as partial, for this reason unless they have a weightier one.
pub fn cut_short(results: &mut Results, error: &Error) {
    let reason = match error.exit() {
        Exit::Interrupted => Stop::Interrupted,
        Exit::BuildFailed => Stop::BuildFailed,
        Exit::BadInput => Stop::BadInput,
        _ => Stop::RigFault,
    };
    if results
        .partial
        .as_ref()
        .is_none_or(|earlier| Exit::from(earlier.reason) < reason.into())
    {
        let cause = anstream::adapter::strip_str(&error.to_string()).to_string();
        results.partial = Some(Partial { reason, cause });
    }
}
