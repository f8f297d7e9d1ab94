//! Tables for a terminal. The verdict comes last, where the eye rests when a run ends.

use std::ops::Range;

use tabled::{
    builder::Builder,
    grid::util::string::get_string_width,
    settings::{
        Alignment, Color, Padding, Style, Width, object::Columns, peaker::Priority,
        style::HorizontalLine, width::Wrap,
    },
};

use super::summary::{self, ReportTable, ReportedProblem, Tone};
use crate::{Results, Verdict};

/// The spaces between two columns.
const GAP: usize = 2;
/// No table can be read in fewer columns, so a narrower terminal is left to wrap lines itself.
const NARROWEST: usize = 32;
/// Worst paths are long, so they are shown only for a run that is about a few trees.
const MOST_TREES_WITH_PATHS: usize = 3;

/// What the terminal can show.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terminal {
    /// Its width in columns; `None` for a pipe or a file.
    pub width: Option<usize>,
    /// Whether to use ANSI colours.
    pub color: bool,
}

pub fn render(runs: &[Results]) -> String {
    Terminal::default().render(runs)
}

impl Terminal {
    /// Renders runs on one or more boards. A narrow terminal loses no figure.
    pub fn render(self, runs: &[Results]) -> String {
        let mut blocks = Vec::new();
        for run in runs {
            blocks.push(self.paint(&self.wrap(&summary::origin(run)), Color::BOLD));
            let few_trees = run.trees().len() <= MOST_TREES_WITH_PATHS;
            let tables = (summary::scenarios(run).into_iter())
                .chain(run.scenarios.iter().filter_map(summary::figures))
                .chain(summary::trees(run))
                .chain(summary::worst_paths(run).filter(|_| few_trees))
                .chain(summary::functions(run))
                .chain(summary::changes(run));
            blocks.extend(tables.map(|table| self.table(&table)));
            blocks.extend(summary::retries(run).iter().map(|retry| self.wrap(retry)));
        }
        blocks.extend(summary::side_by_side(runs).map(|table| self.table(&table)));
        blocks.push(self.conclusion(runs));
        blocks.join("\n\n")
    }

    /// The end of [`render`](Self::render): each warning and problem, then the verdict.
    pub fn conclusion(self, runs: &[Results]) -> String {
        let mut blocks = Vec::new();
        for (problems, tone) in [
            (ReportedProblem::warnings(runs), Tone::Warning),
            (ReportedProblem::all(runs), Tone::Bad),
        ] {
            blocks.extend(problems.iter().map(|problem| self.problem(problem, tone)));
        }
        let (headline, tone) = summary::headline(Verdict::of(runs));
        blocks.push(self.labelled(headline, tone, &summary::tally(runs)));
        blocks.join("\n\n") + "\n"
    }

    fn columns(self) -> Option<usize> {
        self.width.map(|width| width.max(NARROWEST))
    }

    fn problem(self, problem: &ReportedProblem, tone: Tone) -> String {
        let summary = self.labelled(problem.label, tone, &problem.summary);
        let lines = problem.detail.iter();
        trim_lines(&lines.fold(summary, |text, line| text + "\n  " + line))
    }

    fn labelled(self, label: &str, tone: Tone, text: &str) -> String {
        let painted = self.paint(label, color(tone) | Color::BOLD);
        self.wrap(&format!("{label}: {text}"))
            .replacen(label, &painted, 1)
    }

    fn table(self, table: &ReportTable) -> String {
        let mut lines = vec![self.paint(&self.wrap(&table.title), Color::BOLD)];
        if !table.rows.is_empty() {
            let keys = table
                .columns
                .iter()
                .take_while(|column| column.is_key())
                .count();
            let parts = self.parts(table, keys).into_iter();
            let grids =
                parts.map(|part| self.grid(table, &(0..keys).chain(part).collect::<Vec<_>>()));
            lines.push(grids.collect::<Vec<_>>().join("\n\n"));
        }
        lines.extend(table.notes.iter().map(|note| self.wrap(note)));
        lines.join("\n")
    }

    /// Cuts the columns after the keys into parts that each fit beside the keys.
    fn parts(self, table: &ReportTable, keys: usize) -> Vec<Range<usize>> {
        let column_width = |(index, column): (usize, &summary::Column)| {
            let cells = table.rows.iter().map(|row| &row[index].text);
            cells
                .chain([&column.heading])
                .map(|text| get_string_width(text) + GAP)
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<usize> = table.columns.iter().enumerate().map(column_width).collect();
        let width = self.columns().unwrap_or(usize::MAX);
        // Long names are wrapped rather than left to crowd out the figures.
        let key_width = widths[..keys].iter().sum::<usize>().min(width / 3 * 2);
        let fits =
            |part: Range<usize>| key_width + widths[part].iter().sum::<usize>() - GAP <= width;
        let end = widths.len();
        let mut starts = vec![keys];
        if !fits(keys..end) {
            for index in keys + 1..end {
                let start = starts[starts.len() - 1];
                if table.columns[index].starts_group || !fits(start..index + 1) {
                    starts.push(index);
                }
            }
        }
        starts.push(end);
        starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    fn grid(self, table: &ReportTable, columns: &[usize]) -> String {
        let mut builder = Builder::new();
        builder.push_record(columns.iter().map(|&index| &table.columns[index].heading));
        for row in &table.rows {
            builder.push_record(columns.iter().map(|&index| &row[index].text));
        }
        let mut grid = builder.build();
        grid.with(Style::empty().horizontals([(1, HorizontalLine::new('─'))]));
        grid.with(Padding::new(GAP, 0, 0, 0))
            .modify(Columns::first(), Padding::zero());
        for (place, &index) in columns.iter().enumerate() {
            if table.columns[index].is_number() {
                grid.modify(Columns::one(place), Alignment::right());
            }
            for (line, row) in table.rows.iter().enumerate() {
                if self.color && row[index].tone != Tone::Plain {
                    grid.modify((line + 1, place), color(row[index].tone));
                }
            }
        }
        if let Some(width) = self.columns() {
            grid.with(
                Width::wrap(width)
                    .keep_words(true)
                    .priority(Priority::max(false)),
            );
        }
        trim_lines(&grid.to_string())
    }

    fn wrap(self, text: &str) -> String {
        match self.columns() {
            Some(width) => {
                let wrapped = Wrap::wrap(text, width, true);
                wrapped
                    .lines()
                    .map(str::trim)
                    .collect::<Vec<_>>()
                    .join("\n")
            }
            None => text.to_owned(),
        }
    }

    fn paint(self, text: &str, color: Color) -> String {
        if self.color {
            color.colorize(text)
        } else {
            text.to_owned()
        }
    }
}

fn color(tone: Tone) -> Color {
    match tone {
        Tone::Plain => Color::empty(),
        Tone::Good => Color::FG_GREEN,
        Tone::Warning => Color::FG_YELLOW,
        Tone::Bad => Color::FG_RED,
    }
}

fn trim_lines(text: &str) -> String {
    text.lines()
        .map(str::trim_end)
        .collect::<Vec<_>>()
        .join("\n")
}
