//! `tickbench check`

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;

use anstyle::AnsiColor;
use ticktree::table::Table;
use ticktree::table::interface::Interface;
use ticktree_xml::generate::{self, Forms, Generated, for_firmware};
use ticktree_xml::{Definition, Diagnostic, LeafKind, Options, Severity, Substitution, printable};

use super::check_chart;
use crate::{Error, Exit, output, tree};

/// Validate and lint tree files, with no board and no firmware build
#[derive(clap::Args)]
#[command(after_help = "\
Each file is checked by itself, and takes the subtrees that it lacks from the others.
Warnings leave the exit code 0.

Examples:
  tickbench check patrol.xml
  tickbench check main.xml subtrees/*.xml
  tickbench check drive_assist.json
  tickbench check robot.btproj --tree Docking
  tickbench check patrol.xml --tree-nodes-model > leaves.xml")]
pub struct Args {
    /// BehaviorTree.CPP files, Groot2 projects, or state machines in JSON
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    tree: TreeArgs,

    /// Print the leaves as a TreeNodesModel for Groot, in place of the summary
    #[arg(long)]
    tree_nodes_model: bool,
}

/// How to load tree files.
#[derive(clap::Args, Clone, Default)]
#[command(about = None, long_about = None)]
pub struct TreeArgs {
    /// The tree to take from a file that holds several
    #[arg(long, value_name = "ID")]
    tree: Option<String>,

    /// Let a node of ours stand in for one of yours: Theirs=Sequence, Theirs=Repeat,num_cycles=3
    #[arg(long = "as", value_name = "THEIRS=OURS")]
    substitutions: Vec<Substitution>,

    /// Where a ROS package lies, for <include ros_pkg="NAME">
    #[arg(long = "ros-pkg", value_name = "NAME=FOLDER", value_parser = package)]
    packages: Vec<(String, PathBuf)>,

    /// Whether a RoundRobin with no wrap_around of its own wraps round
    #[arg(long, value_name = "BOOL")]
    wrap_around: Option<bool>,
}

impl TreeArgs {
    pub fn options(&self) -> Options {
        Options {
            tree: self.tree.clone(),
            substitutions: self.substitutions.clone(),
            packages: self.packages.iter().cloned().collect(),
            wrap_around: self.wrap_around,
            ..Options::default()
        }
    }
}

fn package(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (name, folder) = text
        .split_once('=')
        .ok_or("write `my_package=path/to/it`")?;
    Ok((name.to_owned(), folder.into()))
}

pub fn run(mut args: Args) -> Result<Exit, Error> {
    let mut exit = Exit::Passed;
    for chart in (args.files).extract_if(.., |file| check_chart::is_chart(file)) {
        if check_chart::run(&chart, args.tree.tree.as_deref())? != Exit::Passed {
            exit = Exit::BadInput;
        }
    }
    let mut trees = Vec::new();
    let mut printed = Ok(());
    let options = tree::as_shipped(args.tree.options());
    let generate =
        |tree: Definition| Ok((for_firmware(&tree, "Tree", Forms::Compiled, None)?, tree));
    Definition::visit_each(&args.files, &options, |loaded| {
        match loaded.and_then(generate) {
            Ok((generated, tree)) => {
                generated
                    .warnings
                    .iter()
                    .chain(&tree.notes())
                    .for_each(report);
                if args.tree_nodes_model {
                    trees.push(tree);
                } else if printed.is_ok() {
                    printed = output::print(summary(&tree, &generated));
                }
            }
            Err(error) => {
                report(&error);
                exit = Exit::BadInput;
            }
        }
    });
    if args.tree_nodes_model && exit == Exit::Passed {
        output::print(ticktree_xml::tree_nodes_model(&trees))?;
    }
    printed.map(|()| exit)
}

/// Writes an error, a warning or a note about a tree file to standard error.
pub fn report(diagnostic: &Diagnostic) {
    let (heading, colour) = match diagnostic.severity {
        Severity::Error => ("error", AnsiColor::Red),
        Severity::Warning => ("warning", AnsiColor::Yellow),
        Severity::Note => ("note", AnsiColor::Cyan),
    };
    let style = colour.on_default().bold();
    match diagnostic
        .span()
        .filter(|_| diagnostic.severity == Severity::Note)
    {
        Some(place) => output::note(format_args!(
            "{style}{heading}{style:#}: {place}: {}",
            diagnostic.message
        )),
        None => output::note(format_args!("{style}{heading}{style:#}: {diagnostic}\n")),
    }
}

fn summary(tree: &Definition, generated: &Generated) -> String {
    let mut text = format!(
        "{}: tree {}: {}, depth {}\n",
        tree.path().display(),
        printable(tree.id()),
        counted(tree.nodes().len(), "node"),
        tree.depth()
    );
    let mut row = |heading: &str, value: String| {
        if !value.is_empty() {
            let _ = writeln!(text, "  {heading:<24}{value}");
        }
    };
    let leaves = |kind| {
        let of_kind = tree.leaves().iter().filter(|leaf| leaf.kind == kind);
        names(of_kind.map(|leaf| &leaf.name))
    };
    let missing: Vec<_> = tree
        .missing_controls()
        .iter()
        .map(|control| printable(&control.name))
        .collect();
    let substituted = tree.substituted().iter();
    let (graph, blackboard) = (tree.graph(), tree.blackboard());
    let bytes = |count| counted(count, "byte");
    // A tree that cannot be a table can still be compiled.
    let file = generate::table(tree);
    let table = file.as_ref().ok().and_then(|it| Table::from_bytes(it).ok());
    let in_both_forms = |compiled, as_table: &dyn Fn(Table<'_>) -> usize| match table {
        Some(table) => format!(
            "{} compiled, {} as a table",
            bytes(compiled),
            bytes(as_table(table))
        ),
        None => format!("{} compiled", bytes(compiled)),
    };
    row(
        "RAM",
        in_both_forms(generated.ram_bytes, &tickbench_agent::table_ram_bytes),
    );
    let slots = |_: Table<'_>| usize::from(graph.summary.cells) * size_of::<u16>();
    row(
        "RAM for node state",
        in_both_forms(graph.state_bytes(), &slots),
    );
    if !blackboard.is_empty() {
        let entries = |table: Table<'_>| Interface::of(table).entry_words() * size_of::<u32>();
        row(
            "RAM for the blackboard",
            in_both_forms(generated.blackboard_bytes, &entries),
        );
    }
    match &file {
        Ok(file) => row("size of the table", bytes(file.len())),
        Err(error) => row("no table", error.to_line()),
    }
    row("actions", leaves(LeafKind::Action));
    row("conditions", leaves(LeafKind::Condition));
    row(
        "from Nav2",
        names(tree.nav2_nodes().map(|node| &node.type_name)),
    );
    row("firmware must supply", missing.join(", "));
    row(
        "substituted",
        names(substituted.map(|(theirs, ours)| format!("{theirs}={ours}"))),
    );
    row("trees not used", names(tree.unused_trees()));
    text
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Each name once, and only the first of very many.
fn names<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const SHOWN: usize = 40;
    let names: BTreeSet<_> = names
        .into_iter()
        .map(|name| printable(name.as_ref()))
        .collect();
    let mut shown: Vec<_> = names.iter().take(SHOWN).cloned().collect();
    if names.len() > SHOWN {
        shown.push(format!("and {} more", names.len() - SHOWN));
    }
    shown.join(", ")
}
