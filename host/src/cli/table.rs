//! Aligned columns, and the few colours that the output uses.

use anstyle::{AnsiColor, Style};
use style_text::printable;

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const CAUTION: Style = AnsiColor::Yellow.on_default();
pub(super) const BAD: Style = AnsiColor::Red.on_default();

/// Any text, made printable, in a style.
pub(super) fn paint(style: Style, text: impl ToString) -> String {
    format!("{style}{}{style:#}", printable(&text.to_string()))
}

pub(super) struct Table {
    rows: Vec<Row>,
}

struct Row {
    cells: Vec<(Style, String)>,
    /// Lines that go under the row, outside the columns.
    notes: Vec<String>,
}

impl Table {
    pub(super) fn new(headings: &[&str]) -> Self {
        let cells = headings.iter().map(|heading| (BOLD, (*heading).into())).collect();
        Self { rows: vec![Row { cells, notes: Vec::new() }] }
    }

    pub(super) fn row(
        &mut self,
        cells: Vec<(Style, String)>,
        notes: impl IntoIterator<Item = String>,
    ) {
        self.rows.push(Row { cells, notes: notes.into_iter().collect() });
    }

    pub(super) fn render(&self) -> String {
        let width_of = |text: &str| printable(text).chars().count();
        let column_width = |column: usize| {
            self.rows.iter().map(|row| width_of(&row.cells[column].1)).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.rows[0].cells.len()).map(column_width).collect();
        let mut lines = Vec::new();
        for row in &self.rows {
            let padded = row.cells.iter().zip(&widths).map(|((style, text), width)| {
                paint(*style, text) + &" ".repeat(width - width_of(text))
            });
            lines.push(padded.collect::<Vec<_>>().join("  ").trim_end().to_owned());
            lines.extend(row.notes.iter().map(|note| format!("    {}", paint(DIM, note))));
        }
        lines.join("\n")
    }
}
