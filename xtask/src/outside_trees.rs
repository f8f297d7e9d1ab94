//! Tests a folder of other projects' tree files against its `SOURCES.tsv`.
//!
//! `docs/tree-files.md` describes the columns. The files keep their own licences, so none is kept
//! in this checkout.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::process::{self, ChoreResult, cargo};

const USAGE: &str = "usage: cargo xtask outside-trees FOLDER [--check-only]";
const BAD_INPUT: i32 = 2;

/// One line of `SOURCES.tsv`.
struct ListedFile<'a> {
    path: PathBuf,
    custom_controls: Vec<&'a str>,
    missing: Vec<&'a str>,
    expect: &'a str,
}

/// How one run of `tickbench` ended.
struct Ending {
    code: Option<i32>,
    summary: String,
    messages: String,
}

#[derive(Default)]
struct Totals {
    as_expected: usize,
    loaded: usize,
    lack_controls: usize,
    ran: usize,
    failed: usize,
}

pub fn run(arguments: &[OsString]) -> ChoreResult {
    let (folder, runs_hil) = match arguments {
        [folder] => (Path::new(folder), true),
        [folder, flag] if flag == "--check-only" => (Path::new(folder), false),
        _ => return Err(USAGE.into()),
    };
    let list = folder.join("SOURCES.tsv");
    let list = fs::read_to_string(&list).map_err(|error| format!("{}: {error}", list.display()))?;
    let sources = read(&list, folder)?;
    process::run(&mut cargo(["build", "--quiet", "--package", "tickbench"]))?;

    let mut counts = Totals::default();
    for source in &sources {
        match test(source, runs_hil, &mut counts) {
            Ok(result) => println!("ok      {}: {result}", source.path.display()),
            Err(fault) => {
                counts.failed += 1;
                println!("FAILED  {}: {fault}", source.path.display());
            }
        }
    }
    let Totals {
        as_expected,
        loaded,
        lack_controls,
        ran,
        failed,
    } = counts;
    println!(
        "check: {as_expected} of {} as expected; {loaded} load",
        sources.len()
    );
    if runs_hil {
        println!("hil: {ran} ran in both forms; {lack_controls} need control nodes that we lack");
    }
    match failed {
        0 => Ok(()),
        _ => Err(format!("{failed} of {} files failed", sources.len()).into()),
    }
}

fn read<'a>(list: &'a str, folder: &Path) -> ChoreResult<Vec<ListedFile<'a>>> {
    let mut rows = list
        .lines()
        .filter(|line| !line.is_empty())
        .map(|line| line.split('\t').collect::<Vec<_>>());
    let header = rows.next().unwrap_or_default();
    let source = |row: Vec<&'a str>| -> ChoreResult<ListedFile<'a>> {
        let cell = |column: &str| {
            let position = header.iter().position(|name| *name == column);
            let cell = position.and_then(|position| row.get(position).copied());
            cell.ok_or_else(|| format!("SOURCES.tsv gives {} no `{column}`", row[0]))
        };
        let names = |cell: &'a str| cell.split(',').filter(|name| *name != "-").collect();
        Ok(ListedFile {
            path: folder.join(cell("file")?),
            custom_controls: names(cell("custom_controls")?),
            missing: names(cell("missing")?),
            expect: cell("expect")?,
        })
    };
    let sources = rows.map(source).collect::<ChoreResult<Vec<_>>>()?;
    if sources.is_empty() {
        return Err("SOURCES.tsv lists no file".into());
    }
    Ok(sources)
}

fn test(source: &ListedFile, runs_hil: bool, counts: &mut Totals) -> ChoreResult<&'static str> {
    let loaded = check(source)?;
    counts.as_expected += 1;
    let Some((options, summary)) = loaded else {
        return Ok("refused, with the cause");
    };
    counts.loaded += 1;
    if !runs_hil {
        return Ok("loads");
    }
    let out = env::current_exe()?.with_file_name("outside-trees");
    let ending = tickbench(
        "hil",
        source,
        &[&options[..], &["--out".into(), out.clone().into()]].concat(),
    )?;
    if let Some((_, lacking)) = summary.split_once("firmware must supply") {
        let lacking = lacking.lines().next().unwrap_or_default().trim();
        ending.require(BAD_INPUT, lacking.split(", "))?;
        counts.lack_controls += 1;
        return Ok("loads; hil names the control nodes that it lacks");
    }
    ending.require(0, [])?;
    let results = fs::read_to_string(out.join("results.json"))?;
    if let Some(form) = ["compiled", "table"]
        .iter()
        .find(|form| !results.contains(&format!("\"engine\": \"{form}\"")))
    {
        return Err(format!("hil did not measure the {form} form").into());
    }
    counts.ran += 1;
    Ok("runs in both forms")
}

/// Holds `check` to what is expected. If the file loads, gives the options and the summary.
fn check(source: &ListedFile) -> ChoreResult<Option<(Vec<OsString>, String)>> {
    if !source.path.is_file() {
        return Err("there is no such file".into());
    }
    let mut options = Vec::new();
    let mut ending = tickbench("check", source, &options)?;
    let place = format!("{}:", source.path.display());
    let refused = |names: &[&str]| {
        ending
            .require(BAD_INPUT, names.iter().copied())
            .map(|()| None)
    };
    match source.expect {
        "loads" => {}
        "either" if ending.code == Some(0) => {}
        "either" => return refused(&[&place]),
        "lua" => return refused(&[&place, "script"]),
        "incomplete" => return refused(&source.missing),
        "needs-tree" => {
            refused(&["--tree"])?;
            let first = ending
                .messages
                .split('`')
                .nth(1)
                .ok_or("no tree is listed")?;
            options = vec!["--tree".into(), first.into()];
            ending = tickbench("check", source, &options)?;
        }
        other => return Err(format!("SOURCES.tsv expects `{other}`, which is not known").into()),
    }
    ending.require(0, source.custom_controls.iter().copied())?;
    Ok(Some((options, ending.summary)))
}

fn tickbench(command: &str, source: &ListedFile, options: &[OsString]) -> ChoreResult<Ending> {
    let program =
        env::current_exe()?.with_file_name(format!("tickbench{}", env::consts::EXE_SUFFIX));
    let mut program = Command::new(program);
    program.arg(command).arg(&source.path).args(options);
    if command == "hil" {
        // A board that the environment names is not ours to flash.
        program.args(["--board", "virtual-pico"]);
    }
    let output = program.output()?;
    Ok(Ending {
        code: output.status.code(),
        summary: String::from_utf8_lossy(&output.stdout).into_owned(),
        messages: String::from_utf8_lossy(&output.stderr).into_owned(),
    })
}

impl Ending {
    fn require<'a>(&self, code: i32, names: impl IntoIterator<Item = &'a str>) -> ChoreResult {
        let said = format!("{}{}", self.summary, self.messages);
        if self.code != Some(code) {
            return Err(format!("exit {:?} in place of {code}\n{said}", self.code).into());
        }
        match names.into_iter().find(|name| !said.contains(name)) {
            Some(name) => Err(format!("`{name}` is not named\n{said}").into()),
            None => Ok(()),
        }
    }
}
