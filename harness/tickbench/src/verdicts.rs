//! Puts what went wrong into the results, so that no failure is known only to the terminal.

use tickbench_reports::{Failure, Outcome, Partial, Results, Scenario, Stop};

use crate::board::Setback;
use crate::{Error, Exit};

/// Gives a piece of work's result to `add`, or records its setback under `name`. Only a setback
/// that ends the run is passed on.
pub fn keep<T>(
    results: &mut Results,
    name: &str,
    outcome: Result<T, Setback>,
    add: impl FnOnce(&mut Results, T),
) -> Result<(), Setback> {
    match outcome {
        Ok(value) => add(results, value),
        Err(Setback::Failed(message)) => results.scenarios.push(Scenario {
            failure: Some(Failure {
                message,
                ..Failure::default()
            }),
            ..Scenario::new(name, Outcome::Failed)
        }),
        Err(Setback::Unfit(reason)) => {
            cut_short(results, &Error::bad_input(format_args!("{name}: {reason}")));
            results.scenarios.push(Scenario {
                reason: Some(reason),
                ..Scenario::new(name, Outcome::Skipped)
            });
        }
        Err(stop) => return Err(stop),
    }
    Ok(())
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
