//! Puts into the results what is doubtful in a run's inputs, and each flag that had no effect.

use tickbench_reports::{Results, Warning};
use ticktree_xml::printable;

use super::Args;
use crate::image_builder::OwnImage;
use crate::output;
use crate::suite::{Filters, ItemWork, RunPlan, SuiteItem};

/// What `check` would say of each tree that is to run, and what its scenario changes about it.
pub fn of_trees(chosen: &[&SuiteItem], results: &mut Results) {
    for item in chosen.iter().filter(|item| item.file.is_some()) {
        let Some(tree) = item.tree() else { continue };
        let of_build = tree.generated().map(|generated| &generated.warnings[..]);
        for warning in of_build.unwrap_or(tree.definition().warnings()) {
            results.warn(&item.name, warning.to_line());
        }
        if let ItemWork::Scenario(scenario) = &item.work {
            (scenario.warnings().iter()).for_each(|warning| results.warn(&item.name, warning));
        }
    }
}

/// Only the image knows some of the names, so this comes after the run.
pub fn of_flags(args: &Args, plan: &RunPlan, results: &mut Results) {
    let files = plan.suite.iter().filter(|item| item.file.is_some());
    let trees: Vec<_> = files
        .filter_map(SuiteItem::tree)
        .map(|it| it.definition())
        .collect();
    let options = args.tree.options();
    if let Some(id) = (options.tree).filter(|id| !trees.iter().any(|tree| tree.id() == id)) {
        let id = printable(&id);
        results.warn("--tree", format!("no tree `{id}` was loaded from a file"));
    }
    for theirs in options.substitutions.iter().map(|it| it.theirs()) {
        let mut substituted = trees.iter().flat_map(|tree| tree.substituted());
        if !substituted.any(|made| made.0 == theirs) {
            let theirs = printable(theirs);
            results.warn("--as", format!("no tree from a file has a node `{theirs}`"));
        }
    }
    if args.rig.opt_level.is_some() && matches!(plan.own_image, Some(OwnImage::Elf(_))) {
        results.warn(
            "--opt-level",
            "it does not apply to an image that you built",
        );
    }
    // A shard has only a part of the run to go by.
    if args.shard.is_some() {
        return;
    }
    if results.benchmarks.is_empty() && results.functions.is_empty() && args.samples.is_some() {
        results.warn("--samples", "no tree or function was measured");
    }
    if results.benchmarks.is_empty() && args.offsets > 1 {
        results.warn("--offsets", "no tree was measured");
    }
    for text in &args.filter {
        let filter = Filters(vec![text.clone()]);
        let mut names = (plan.suite.iter().map(|item| &item.name))
            .chain(results.benchmarks.iter().map(|it| &it.tree))
            .chain(results.functions.iter().map(|it| &it.name));
        if !names.any(|name| filter.allow(name)) {
            let text = printable(text);
            results.warn("--filter", format!("no name has `{text}` in it"));
        }
    }
}

/// Prints warnings, where no report will.
pub fn print(warnings: &[Warning]) {
    for Warning { about, message } in warnings {
        output::note(printable(&format!("warning: {about}: {message}")));
    }
}
