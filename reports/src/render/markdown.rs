//! GitHub-flavoured Markdown that fits a pull-request comment.

use super::summary::{self, ReportTable, ReportedProblem, TableCell, Tone};
use crate::{Results, Verdict};

/// GitHub refuses a comment of more than 65,536 characters. The rest is room for the poster's own.
const MOST_BYTES: usize = 60_000;
const CUT: &str = "more in report.html";

pub fn render(runs: &[Results]) -> String {
    // Every list is shortened alike, so that one long table cannot push the others out.
    for most in [1000, 200, 50, 10, 2] {
        let page = MarkdownPage { most }.render(runs);
        if page.len() <= MOST_BYTES {
            return page;
        }
    }
    format!("{}\n\nToo long for a comment; {CUT}.\n", verdict(runs))
}

fn verdict(runs: &[Results]) -> String {
    let (headline, tone) = summary::headline(Verdict::of(runs));
    let sign = match tone {
        Tone::Good => "✅",
        Tone::Bad => "❌",
        Tone::Warning | Tone::Plain => "⚠️",
    };
    format!(
        "## {sign} Tickbench: {headline}\n\n{}.",
        summary::tally(runs)
    )
}

#[derive(Clone, Copy)]
struct MarkdownPage {
    /// The most rows, lines or items in any one list.
    most: usize,
}

impl MarkdownPage {
    fn render(self, runs: &[Results]) -> String {
        let mut blocks = vec![verdict(runs)];
        for problems in [ReportedProblem::all(runs), ReportedProblem::warnings(runs)] {
            blocks.extend(self.some(problems.iter().map(|problem| self.problem(problem))));
        }
        blocks.extend(summary::side_by_side(runs).map(|table| self.open(&table)));
        for run in runs {
            blocks.push(format!("### Board {}", escape(&summary::origin(run))));
            blocks.extend(summary::changes(run).map(|table| self.open(&table)));
            // With a baseline or several boards the answer is above, and the rest is for look-up.
            let is_main = runs.len() == 1 && run.gate.is_none();
            let show = if is_main { Self::open } else { Self::folded };
            let costs = summary::trees(run)
                .into_iter()
                .chain(summary::functions(run));
            blocks.extend(
                costs
                    .chain(summary::scenarios(run))
                    .map(|table| show(self, &table)),
            );
            let figures = run.scenarios.iter().filter_map(summary::figures);
            blocks.extend(self.some(figures.map(|table| show(self, &table))));
            let worst = summary::worst_ticks(run)
                .into_iter()
                .chain(summary::worst_paths(run));
            blocks.extend(worst.map(|table| self.folded(&table)));
            blocks.extend(self.some(summary::retries(run).iter().map(|retry| escape(retry))));
            blocks.push(self.folded(&summary::setup_table(run)));
        }
        blocks.join("\n\n") + "\n"
    }

    /// The first few items, and then how many were left out.
    fn some(self, mut items: impl Iterator<Item = String>) -> Vec<String> {
        let mut shown: Vec<String> = items.by_ref().take(self.most).collect();
        shown.extend(
            Some(items.count())
                .filter(|&n| n > 0)
                .map(|n| format!("… {n} {CUT}")),
        );
        shown
    }

    fn problem(self, problem: &ReportedProblem) -> String {
        let summary = format!("**{}:** {}", problem.label, escape(&problem.summary));
        match self
            .some(problem.detail.iter().map(|line| escape_html(line)))
            .join("\n")
        {
            detail if detail.is_empty() => summary,
            detail => format!("{summary}\n\n<pre>\n{detail}\n</pre>"),
        }
    }

    fn open(self, table: &ReportTable) -> String {
        format!("#### {}\n\n{}", escape(&table.title), self.table(table))
    }

    fn folded(self, table: &ReportTable) -> String {
        let (title, table) = (escape_html(&table.title), self.table(table));
        format!("<details><summary>{title}</summary>\n\n{table}\n\n</details>")
    }

    fn table(self, table: &ReportTable) -> String {
        let mut blocks = Vec::new();
        if !table.rows.is_empty() {
            let columns = || table.columns.iter();
            let mut lines = vec![
                row(columns().map(|column| escape(&column.heading))),
                row(columns().map(|column| if column.is_number() { "--:" } else { "---" }.into())),
            ];
            lines.extend(self.some(table.rows.iter().map(|cells| row(cells.iter().map(cell)))));
            blocks.push(lines.join("\n"));
        }
        blocks.extend(self.some(table.notes.iter().map(|note| escape(note))));
        blocks.join("\n\n")
    }
}

fn row(cells: impl Iterator<Item = String>) -> String {
    format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
}

fn cell(cell: &TableCell) -> String {
    match cell.tone {
        Tone::Bad => format!("**{}**", escape(&cell.text)),
        _ => escape(&cell.text),
    }
}

fn escape_html(text: &str) -> String {
    // GitHub would notify whoever an `@name` names; a word joiner after the sign prevents it.
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('@', "@&#8288;")
}

/// Makes `text` plain anywhere but at the start of a line, where only our own words stand.
fn escape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' | '#' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => false,
        };
        plain.extend(is_markup.then_some('\\').into_iter().chain([c]));
    }
    escape_html(&plain)
}
