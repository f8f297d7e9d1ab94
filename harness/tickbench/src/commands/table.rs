//! `tickbench table`

use std::path::PathBuf;

use ticktree::table::{ScriptSupport, Table};
use ticktree_xml::blackboard::Type;
use ticktree_xml::{Definition, generate};

use super::check::{TreeArgs, counted, report};
use crate::{Error, Exit, OrExit, output, tree};

/// Write a tree as a table, which firmware can load with no reflash
#[derive(clap::Args)]
#[command(after_help = "\
Give it the constants of the firmware's build script. A scenario's `update` tests the table.

Examples:
  tickbench table patrol.xml --out patrol.table
  tickbench table patrol.xml --out patrol.table --constant FAST=2 --declare battery=real")]
pub struct Args {
    /// A BehaviorTree.CPP file or a Groot2 project
    #[arg(value_name = "TREE.xml")]
    file: PathBuf,

    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,

    #[command(flatten)]
    tree: TreeArgs,

    /// A name that stands for a number, as `Build::constant` gives it
    #[arg(long = "constant", value_name = "NAME=NUMBER", value_parser = constant)]
    constants: Vec<(String, i32)>,

    /// An entry's type, as `Build::declare` or `start` gives it: bool, int, long, real or text
    #[arg(long = "declare", value_name = "ENTRY=TYPE", value_parser = declaration)]
    declarations: Vec<(String, Type)>,
}

fn constant(text: &str) -> Result<(String, i32), &'static str> {
    let parsed = text
        .split_once('=')
        .and_then(|(name, value)| Some((name.trim().into(), value.trim().parse().ok()?)));
    parsed.ok_or("write a name and a whole number, such as `FAST=2`")
}

fn declaration(text: &str) -> Result<(String, Type), &'static str> {
    let named = |word: &str| {
        let mut types = [Type::Bool, Type::Int, Type::Long, Type::Real, Type::Text].into_iter();
        types.find(|it| format!("{it:?}").eq_ignore_ascii_case(word))
    };
    let parsed = text
        .split_once('=')
        .and_then(|(name, word)| Some((name.trim().into(), named(word.trim())?)));
    parsed.ok_or("write an entry and one of bool, int, long, real or text, such as `battery=real`")
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let mut options = tree::as_shipped(args.tree.options());
    for (name, value) in &args.constants {
        options.outside.constant(name, *value);
    }
    for (name, stored) in &args.declarations {
        options.outside.declare(name, *stored);
    }
    let definition = Definition::load(&args.file, &options).or_exit(Exit::BadInput)?;
    definition.require_wrap_choice().or_exit(Exit::BadInput)?;
    definition.warnings().iter().for_each(report);
    let bytes = generate::table(&definition).or_exit(Exit::BadInput)?;

    let out = args.out.display();
    if std::fs::read(&args.out).is_ok_and(|old| !old.is_empty() && !Table::looks_like_one(&old)) {
        return Err(Error::bad_input(format_args!(
            "{out} is there already and is no table; name another file with --out"
        )));
    }
    std::fs::write(&args.out, &bytes)
        .map_err(|error| Error::bad_input(format_args!("cannot write {out}: {error}")))?;
    let needs = match Table::from_bytes(&bytes).map(Table::script_support) {
        Ok(ScriptSupport::All) => {
            "\nIts scripts use reals, texts or 64 bits. Unless the firmware's own tree does too, that needs `Build::table_reals_and_texts`."
        }
        _ => "",
    };
    let (nodes, size) = (
        counted(definition.nodes().len(), "node"),
        counted(bytes.len(), "byte"),
    );
    output::print(format_args!("Wrote {out}: {nodes} in {size}{needs}\n"))?;
    Ok(Exit::Passed)
}
