//! `tickbench schema`

use crate::{Error, Exit, output};

/// Print the JSON Schema of a scenario or a project file, for your editor
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tickbench schema scenario > scenario.schema.json
  tickbench schema project > project.schema.json

Then start a file with the line `#:schema ./scenario.schema.json`.")]
pub struct Args {
    /// The kind of file
    file: SchemaKind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SchemaKind {
    Scenario,
    Project,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let schema = match args.file {
        SchemaKind::Scenario => tickbench_scenario::scenario_schema(),
        SchemaKind::Project => tickbench_scenario::project_schema(),
    };
    let json = serde_json::to_string_pretty(&schema).expect("a schema is JSON");
    output::print(format_args!("{json}\n"))?;
    Ok(Exit::Passed)
}
