//! Finds entries whose names look like a slip for another entry's.

use std::collections::BTreeSet;

use crate::blackboard::{BlackboardEntry, BlackboardOptions, Program};
use crate::diagnostic::{Diagnostic, nearest, quoted};

/// Shorter names, such as `x` and `y`, are all near each other.
const SHORTEST_NAME: usize = 4;
/// The pairs of names that are compared, so that the largest tree still loads at once.
const MOST_PAIRS: usize = 1 << 20;

/// Warns of each entry that nothing writes, if the tree writes one with nearly the same name.
pub(crate) fn entries(program: &Program, outside: &BlackboardOptions) -> Vec<Diagnostic> {
    let named = program.entries().iter();
    let (written, unwritten): (Vec<_>, Vec<_>) = named
        .filter(|entry| entry.name.len() >= SHORTEST_NAME)
        .partition(|entry| {
            entry.written || entry.root && outside.entries.contains_key(&entry.name)
        });
    let written: BTreeSet<&str> = written.iter().map(|entry| &*entry.name).collect();
    let warning = |entry: &BlackboardEntry| {
        let others = written.iter().filter(|it| stem(it) != stem(&entry.name));
        let meant = quoted(nearest(&entry.name, others.copied())?);
        let message = format!("nothing in the tree writes {}", quoted(&entry.name));
        let help = format!(
            "did you mean {meant}? If the application writes it, `declare` it in the build script"
        );
        Some(Diagnostic::warning(entry.span.as_ref()?, message).help(help))
    };
    let compared = unwritten
        .into_iter()
        .take(MOST_PAIRS / written.len().max(1));
    compared.filter_map(warning).collect()
}

/// A name without the ending that tells the members of a family apart: `motor2`, `goal_x`.
fn stem(name: &str) -> &str {
    match name.rsplit_once('_') {
        Some((stem, ending)) if ending.len() == 1 => stem,
        _ => name.trim_end_matches(|last: char| last.is_ascii_digit()),
    }
}
