//! A table that any format can draw.

use super::LINE;
use crate::text;

/// What a cell's colour should tell. The text always tells it too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Warning,
    Bad,
}

#[derive(Clone, Default)]
pub struct TableCell {
    pub text: String,
    pub tone: Tone,
}

impl TableCell {
    pub fn new(text: impl ToString) -> Self {
        Self {
            text: text::clipped(&text.to_string(), LINE),
            tone: Tone::Plain,
        }
    }

    pub fn name(name: &str) -> Self {
        Self::new(text::clipped(name, super::NAME))
    }

    /// Empty for `None`.
    pub fn maybe(text: Option<impl ToString>) -> Self {
        text.map(Self::new).unwrap_or_default()
    }

    pub fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ColumnRole {
    /// Says which row this is. Keys come first.
    Key,
    Text,
    Number,
}

#[derive(Clone)]
pub struct Column {
    pub heading: String,
    role: ColumnRole,
    /// A table that is too wide is best cut before this column.
    pub starts_group: bool,
}

impl Column {
    fn new(heading: &str, role: ColumnRole) -> Self {
        Self {
            heading: text::clipped(heading, LINE),
            role,
            starts_group: false,
        }
    }

    pub fn key(heading: &str) -> Self {
        Self::new(heading, ColumnRole::Key)
    }

    pub fn text(heading: &str) -> Self {
        Self::new(heading, ColumnRole::Text)
    }

    pub fn number(heading: &str) -> Self {
        Self::new(heading, ColumnRole::Number)
    }

    pub fn starting_group(self) -> Self {
        Self {
            starts_group: true,
            ..self
        }
    }

    pub fn is_key(&self) -> bool {
        self.role == ColumnRole::Key
    }

    pub fn is_number(&self) -> bool {
        self.role == ColumnRole::Number
    }
}

pub struct ReportTable {
    pub title: String,
    pub columns: Vec<Column>,
    /// Each as long as `columns`. There may be none, when the notes say it all.
    pub rows: Vec<Vec<TableCell>>,
    pub notes: Vec<String>,
}

impl ReportTable {
    /// A table without the columns that no row fills.
    pub fn new(title: &str, mut columns: Vec<Column>, mut rows: Vec<Vec<TableCell>>) -> Self {
        for index in (0..columns.len()).rev() {
            if rows.iter().all(|row| row[index].text.is_empty()) {
                let removed = columns.remove(index);
                if let Some(next) = columns.get_mut(index) {
                    next.starts_group |= removed.starts_group;
                }
                rows.iter_mut().for_each(|row| drop(row.remove(index)));
            }
        }
        Self {
            title: text::clipped(title, LINE),
            columns,
            rows,
            notes: Vec::new(),
        }
    }

    pub fn note(&mut self, note: impl AsRef<str>) {
        self.notes.push(text::clipped(note.as_ref(), LINE));
    }

    /// Whether a row starts with the same cell as the row above it.
    pub fn continues_group(&self, row: usize) -> bool {
        row > 0 && self.rows[row][0].text == self.rows[row - 1][0].text
    }

    /// `None` if it has no rows.
    pub fn filled(self) -> Option<Self> {
        (!self.rows.is_empty()).then_some(self)
    }
}
