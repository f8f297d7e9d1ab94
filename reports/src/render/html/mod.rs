//! One self-contained page, with no script and nothing to fetch.
//!
//! These modules work out what to draw; `templates/` has the markup, and escapes every value.

mod chart;
mod drawing;
mod timeline;

use askama::Template;

use self::{
    chart::{Bar, Histogram},
    drawing::Drawing,
    timeline::Timeline,
};
use super::summary::{self, LINE, NAME, ReportTable, ReportedProblem, TableCell, Tone};
use crate::{
    Benchmark, Call, Engine, Reply, Results, Scenario, Verdict,
    text::{clipped, count, rounded, significant},
};

pub fn render(runs: &[Results]) -> String {
    let (headline, tone) = summary::headline(Verdict::of(runs));
    let page = HtmlPage {
        headline,
        tone,
        tally: summary::tally(runs),
        problems: ReportedProblem::all(runs),
        warnings: ReportedProblem::warnings(runs),
        side_by_side: summary::side_by_side(runs),
        boards: runs
            .iter()
            .enumerate()
            .map(|(index, run)| BoardView::new(index, run))
            .collect(),
    };
    page.render().expect("writing to memory cannot fail")
}

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct HtmlPage {
    headline: &'static str,
    tone: Tone,
    tally: String,
    problems: Vec<ReportedProblem>,
    warnings: Vec<ReportedProblem>,
    side_by_side: Option<ReportTable>,
    boards: Vec<BoardView>,
}

struct BoardView {
    /// Starts each of this board's anchors, which never hold a user's text.
    id: String,
    name: String,
    origin: String,
    unit: String,
    changes: Option<ReportTable>,
    costs: Option<ReportTable>,
    worst_ticks: Option<ReportTable>,
    functions: Option<ReportTable>,
    trees: Vec<TreeView>,
    scenarios: Vec<ScenarioView>,
    retries: Vec<String>,
    setup: ReportTable,
}

impl BoardView {
    fn new(index: usize, run: &Results) -> Self {
        let id = format!("b{index}");
        let trees = run.trees().into_iter().enumerate();
        Self {
            name: clipped(&run.board.name, NAME),
            origin: summary::origin(run),
            unit: run.board.unit.to_string(),
            changes: summary::changes(run),
            costs: summary::trees(run),
            worst_ticks: summary::worst_ticks(run),
            functions: summary::functions(run),
            trees: trees
                .map(|(n, forms)| TreeView::new(format!("{id}t{n}"), &forms))
                .collect(),
            scenarios: run.scenarios.iter().map(ScenarioView::new).collect(),
            retries: summary::retries(run),
            setup: summary::setup_table(run),
            id,
        }
    }
}

struct TreeView {
    id: String,
    name: String,
    size: String,
    bars: Vec<Bar>,
    histograms: Vec<Histogram>,
    /// The right end of the axis that the histograms share.
    axis_end: u64,
    forms: Vec<FormView>,
}

impl TreeView {
    fn new(id: String, forms: &[&Benchmark]) -> Self {
        let nodes = forms
            .iter()
            .map(|form| form.nodes.len())
            .max()
            .filter(|&nodes| nodes > 0);
        let axis_end = chart::axis_end(forms);
        let mut views: Vec<_> = forms.iter().map(|form| FormView::new(&id, form)).collect();
        // The bare shape is drawn only if no form has anything to show on it.
        let tells = |drawing: &Drawing| drawing.is_profiled || drawing.has_worst_path();
        if views.iter().flat_map(|view| &view.drawing).any(tells) {
            views
                .iter_mut()
                .for_each(|view| drop(view.drawing.take_if(|drawing| !tells(drawing))));
        }
        views.retain(FormView::has_content);
        Self {
            name: clipped(&forms[0].tree, NAME),
            size: nodes.map(|nodes| count(nodes, "node")).unwrap_or_default(),
            bars: chart::bars(forms),
            histograms: forms
                .iter()
                .filter_map(|form| Histogram::new(form, axis_end))
                .collect(),
            axis_end,
            forms: views,
            id,
        }
    }
}

/// Where one form of a tree spends its cycles.
struct FormView {
    id: String,
    engine: Engine,
    engine_percent: Option<f64>,
    worst: Option<WorstView>,
    drawing: Option<Drawing>,
}

struct WorstView {
    cost: u64,
    coverage: String,
    ticks: Option<u64>,
    path: Chips,
    witness: Option<String>,
}

impl FormView {
    fn new(tree_id: &str, form: &Benchmark) -> Self {
        Self {
            id: format!("{tree_id}{}", form.engine),
            engine: form.engine,
            engine_percent: form
                .profile
                .and_then(|p| p.engine_percent())
                .map(significant),
            worst: form.worst.as_ref().map(|worst| WorstView {
                cost: worst.cycles,
                coverage: worst.coverage.to_string(),
                ticks: worst.ticks,
                path: Chips::new(&worst.path),
                witness: worst
                    .witness
                    .as_ref()
                    .map(|case| super::json::printable(&case.to_string())),
            }),
            drawing: Drawing::new(form),
        }
    }

    fn has_content(&self) -> bool {
        self.engine_percent.is_some() || self.worst.is_some() || self.drawing.is_some()
    }

    fn leaf_percent(&self) -> f64 {
        rounded(100.0 - self.engine_percent.unwrap_or_default(), 2)
    }
}

/// The calls of one tick, in order.
struct Chips {
    shown: Vec<(String, Reply)>,
    more: usize,
}

impl Chips {
    fn new(calls: &[Call]) -> Self {
        const MOST: usize = 24;
        let shown = calls
            .iter()
            .take(MOST)
            .map(|call| (clipped(&call.name, NAME), call.reply));
        Self {
            shown: shown.collect(),
            more: calls.len().saturating_sub(MOST),
        }
    }
}

struct ScenarioView {
    name: String,
    outcome: TableCell,
    remark: String,
    budgets: Option<ReportTable>,
    figures: Option<ReportTable>,
    timeline: Timeline,
}

impl ScenarioView {
    fn new(scenario: &Scenario) -> Self {
        Self {
            name: clipped(&scenario.name, NAME),
            outcome: TableCell::outcome(scenario),
            remark: clipped(&summary::remark(scenario), LINE),
            budgets: summary::budgets(scenario),
            figures: summary::figures(scenario),
            timeline: Timeline::new(&scenario.timeline),
        }
    }
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Good => "good",
            Self::Warning => "warning",
            Self::Bad => "bad",
        }
    }
}

/// `part` as a percentage of `whole`, for a CSS length.
fn percent(part: f64, whole: f64) -> f64 {
    if whole > 0.0 {
        rounded((part / whole * 100.0).clamp(0.0, 100.0), 2)
    } else {
        0.0
    }
}
