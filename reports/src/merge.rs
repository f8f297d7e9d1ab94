//! Putting the parts of a run together again.

use std::{
    collections::{BTreeSet, HashMap},
    mem::swap,
};

use crate::{Gate, Results, Saved, Verdict, measured::grouped, results::gate::revision, text};

/// Files that do not make up whole runs.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MergeError {
    /// A shard is missing.
    #[error("{board} is missing shard {shards}; give the results.json of every shard")]
    Missing {
        /// The board's name.
        board: String,
        /// The missing shards.
        shards: String,
    },
    /// Two files hold the same shard, scenario or benchmark.
    #[error(
        "{what} is given twice, in {files}; give each part once, or compare two runs with --baseline"
    )]
    Doubled {
        /// What both hold.
        what: String,
        /// The two files.
        files: String,
    },
    /// Two files for one board were made in different ways.
    #[error(
        "{files} are from different runs: {difference}; \
         merge only the parts of one run, or compare two runs with --baseline"
    )]
    DifferentRuns {
        /// The two files.
        files: String,
        /// What differs.
        difference: String,
    },
}

/// Gives one whole run for each board, in the order in which the boards first appear.
pub fn merge(saved: Vec<Saved>) -> Result<Vec<Results>, MergeError> {
    let by_board = grouped(saved, |part| part.results.board.identity());
    by_board.into_iter().map(merge_board).collect()
}

fn merge_board(mut parts: Vec<Saved>) -> Result<Results, MergeError> {
    parts.sort_by_key(|part| part.results.run.shard.as_ref().map(|shard| shard.index));
    check_one_run(&parts)?;
    check_nothing_doubled(&parts)?;
    check_nothing_missing(&parts)?;
    let parts = parts.into_iter().map(|part| part.results);
    let mut whole = parts.reduce(join).expect("no group is empty");
    whole.run.shard = None;
    Ok(whole)
}

fn both(first: &Saved, second: &Saved) -> String {
    format!("{} and {}", first.path.display(), second.path.display())
}

fn check_one_run(parts: &[Saved]) -> Result<(), MergeError> {
    let mut first_seen = HashMap::new();
    for part in parts {
        let run = &part.results.run;
        let mut conditions = part.results.conditions();
        conditions.extend(run.commit.clone().map(|commit| ("commit", commit)));
        conditions.push(("measuring method", revision(run.method).to_string()));
        let shards = run.shard.as_ref().map_or(1, |shard| shard.count);
        conditions.push(("number of shards", shards.to_string()));
        if let Some(shard) = &run.shard {
            conditions.push(("suite", shard.suite.clone()));
            let engine = run.engine.map(|engine| format!("--engine {engine}"));
            let filters: Vec<_> = run.filters.iter().chain(&engine).collect();
            conditions.push(("filter", format!("{filters:?}")));
        }
        conditions.extend(
            part.results
                .gate
                .as_ref()
                .map(|gate| ("gate", gate.identity())),
        );
        for (name, value) in conditions {
            let (first, expected) = first_seen.entry(name).or_insert((part, value.clone()));
            if *expected != value {
                let difference =
                    format!("the {name} is {expected} in one and {value} in the other");
                return Err(MergeError::DifferentRuns {
                    files: both(first, part),
                    difference: text::clipped(&difference, 300),
                });
            }
        }
    }
    Ok(())
}

fn check_nothing_doubled(parts: &[Saved]) -> Result<(), MergeError> {
    let mut holders = HashMap::new();
    for (index, part) in parts.iter().enumerate() {
        let results = &part.results;
        let shard = results
            .run
            .shard
            .iter()
            .map(|shard| format!("shard {shard}"));
        let scenarios = results
            .scenarios
            .iter()
            .map(|s| format!("scenario {}", s.name));
        let measured = results.measured().into_iter();
        let measured = measured.map(|m| format!("{} {}", m.subject.kind, m.subject));
        for what in shard.chain(scenarios).chain(measured) {
            let holder = *holders.entry(what.clone()).or_insert(index);
            if holder != index {
                return Err(MergeError::Doubled {
                    what: text::clipped(&what, 120),
                    files: both(&parts[holder], part),
                });
            }
        }
    }
    Ok(())
}

fn check_nothing_missing(parts: &[Saved]) -> Result<(), MergeError> {
    const MOST_NAMED: usize = 8;
    let shards = || {
        parts
            .iter()
            .filter_map(|part| part.results.run.shard.as_ref())
    };
    let count = shards().next().map_or(0, |shard| shard.count);
    let present: BTreeSet<u32> = shards().map(|shard| shard.index).collect();
    let missing = (1..=count)
        .filter(|index| !present.contains(index))
        .take(MOST_NAMED);
    let mut names: Vec<String> = missing.map(|index| format!("{index}/{count}")).collect();
    if names.is_empty() {
        return Ok(());
    }
    if count as usize > present.len() + MOST_NAMED {
        names.push("…".into());
    }
    Err(MergeError::Missing {
        board: text::clipped(&parts[0].results.board.name, 80),
        shards: names.join(", "),
    })
}

fn join(mut whole: Results, mut part: Results) -> Results {
    // A part that stopped early, or had nothing to do, may know little of the board and the build.
    if part.conditions().len() > whole.conditions().len() {
        swap(&mut whole.board, &mut part.board);
        swap(&mut whole.run, &mut part.run);
    }
    whole.run.images.extend(part.run.images);
    whole.run.retries.extend(part.run.retries);
    // If either part is unfiltered, the whole suite has run.
    if whole.run.filters.is_empty() || part.run.filters.is_empty() {
        whole.run.filters.clear();
    } else if whole.run.filters != part.run.filters {
        whole.run.filters.extend(part.run.filters);
    }
    whole.run.engine = whole
        .run
        .engine
        .filter(|&engine| part.run.engine == Some(engine));
    // Each shard loads the whole suite, and so warns of the same files.
    for warning in part.warnings {
        whole.warn(warning.about, warning.message);
    }
    whole.scenarios.extend(part.scenarios);
    whole.benchmarks.extend(part.benchmarks);
    whole.functions.extend(part.functions);
    let endings = whole.partial.into_iter().chain(part.partial);
    whole.partial = endings.max_by_key(|partial| Verdict::from(partial.reason));
    whole.gate = whole.gate.into_iter().chain(part.gate).reduce(Gate::join);
    whole
}
