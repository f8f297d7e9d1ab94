//! Scenarios and their figures.

use super::{Column, ReportTable, TableCell, Tone, floors};
use crate::{
    Budget, Outcome, Results, Scenario, Verdict,
    measured::grouped,
    text::{self, count},
};

/// Why a scenario did not pass, the main cause first.
fn causes(scenario: &Scenario) -> Vec<String> {
    let failure = scenario
        .failure
        .iter()
        .map(|failure| failure.message.clone());
    let budgets = scenario.broken_budgets().map(|budget| {
        let Budget {
            name,
            limit,
            actual,
            unit,
        } = budget;
        format!("{name} is {actual} {unit}, over its budget of {limit}")
    });
    let causes = failure.chain(budgets).chain(scenario.reason.clone());
    causes.filter(|cause| !cause.is_empty()).collect()
}

/// All that is known of why a scenario did not pass, the main cause first.
pub fn account(scenario: &Scenario) -> String {
    let mut lines = causes(scenario);
    if let Some(failure) = &scenario.failure {
        let fields = [
            ("step:    ", &failure.step),
            ("expected:", &failure.expected),
            ("actual:  ", &failure.actual),
        ];
        let fields = fields.map(|(name, value)| Some(format!("{name} {}", value.as_ref()?)));
        lines.extend(fields.into_iter().flatten());
        if lines.len() > 1 && !failure.detail.is_empty() {
            lines.push(String::new());
        }
        lines.extend(failure.detail.iter().cloned());
    }
    lines.join("\n")
}

/// The main cause if the scenario did not pass, or else the checks that it skipped.
pub fn remark(scenario: &Scenario) -> String {
    if let Some(cause) = causes(scenario).first() {
        return cause.lines().next().unwrap_or_default().to_owned();
    }
    let by_reason = grouped(&scenario.skipped_checks, |skip| &skip.reason);
    let remarks = by_reason.iter().map(|skips| {
        let checks = text::list(skips.iter().map(|skip| skip.check.clone()), 3);
        format!("skipped {checks}: {}", skips[0].reason)
    });
    remarks.collect::<Vec<_>>().join("; ")
}

impl TableCell {
    /// How a scenario ended.
    pub fn outcome(scenario: &Scenario) -> Self {
        match scenario.verdict() {
            Verdict::Passed => Self::new(Outcome::Passed).toned(Tone::Good),
            Verdict::NothingRan => Self::new(Outcome::Skipped).toned(Tone::Warning),
            Verdict::RigFault => Self::new(Outcome::Error).toned(Tone::Warning),
            Verdict::GateBroken => Self::new("over budget").toned(Tone::Bad),
            _ => Self::new(Outcome::Failed).toned(Tone::Bad),
        }
    }
}

/// Each scenario's outcome. A long list leaves out those that passed in full.
pub fn scenarios(run: &Results) -> Option<ReportTable> {
    const MOST_LISTED: usize = 50;
    let is_listed = |scenario: &&Scenario| {
        run.scenarios.len() <= MOST_LISTED
            || scenario.verdict() != Verdict::Passed
            || !scenario.skipped_checks.is_empty()
    };
    let row = |s: &Scenario| {
        vec![
            TableCell::name(&s.name),
            TableCell::outcome(s),
            TableCell::new(remark(s)),
        ]
    };
    let columns = vec![
        Column::key("scenario"),
        Column::key("outcome"),
        Column::text("note"),
    ];
    let rows = run.scenarios.iter().filter(is_listed).map(row).collect();
    let mut table = ReportTable::new("Scenarios", columns, rows);
    table.notes.extend(
        floors::of_budgets(run.scenarios.iter().flat_map(|it| &it.budgets)).map(String::from),
    );
    match run.scenarios.len() - table.rows.len() {
        0 => return table.filled(),
        n => table.note(format!("Not listed: {} that passed.", count(n, "scenario"))),
    }
    Some(table)
}

/// A scenario's figures, with a column for each design that it compares.
pub fn figures(scenario: &Scenario) -> Option<ReportTable> {
    let variants = grouped(&scenario.figures, |figure| &figure.variant);
    let variants: Vec<_> = variants.iter().map(|figures| &figures[0].variant).collect();
    let mut columns = vec![Column::key("figure")];
    columns.extend(
        variants
            .iter()
            .map(|v| Column::number(v.as_deref().unwrap_or("value"))),
    );
    let rows = grouped(&scenario.figures, |figure| &figure.name)
        .into_iter()
        .map(|figures| {
            let values = variants.iter().map(|&variant| {
                let figures = figures.iter().filter(|figure| figure.variant == *variant);
                let values = figures.map(|f| format!("{} {}", text::significant(f.value), f.unit));
                TableCell::new(text::list(values, 4).trim_end())
            });
            [TableCell::name(&figures[0].name)]
                .into_iter()
                .chain(values)
                .collect()
        });
    let title = format!("Figures of {}", text::clipped(&scenario.name, super::NAME));
    ReportTable::new(&title, columns, rows.collect()).filled()
}

/// Each budget that a scenario checked, and how much of it was used.
pub fn budgets(scenario: &Scenario) -> Option<ReportTable> {
    let row = |budget: &Budget| {
        let tone = if budget.is_broken() {
            Tone::Bad
        } else {
            Tone::Plain
        };
        let amount = |amount| TableCell::new(format!("{amount} {}", budget.unit));
        vec![
            TableCell::name(&budget.name),
            amount(budget.actual).toned(tone),
            amount(budget.limit),
        ]
    };
    let columns = vec![
        Column::key("budget"),
        Column::number("used"),
        Column::number("limit"),
    ];
    let rows = scenario.budgets.iter().map(row).collect();
    let mut table = ReportTable::new("Budgets", columns, rows);
    table
        .notes
        .extend(floors::of_budgets(&scenario.budgets).map(String::from));
    table.filled()
}
