//! Aligned columns, and the few colours that the output uses.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use style_text::printable;
use terminal_size::{Width, terminal_size_of};
use unicode_width::UnicodeWidthStr;

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const CAUTION: Style = AnsiColor::Yellow.on_default();
pub(super) const BAD: Style = AnsiColor::Red.on_default();

/// Any text, made printable, in a style.
pub(super) fn paint(style: Style, text: impl Display) -> String {
    paint_text(style, &text.to_string())
}

fn paint_text(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// How many columns of a terminal the text takes, once it is made printable.
/// Prose that starts with `indent`, with its further lines set in. Only a terminal has a width.
pub(super) fn wrapped(style: Style, indent: &str, text: &str) -> String {
    let Some((Width(columns), _)) = terminal_size_of(std::io::stdout()) else {
        return format!("{indent}{}", paint(style, text));
    };
    let further = format!("{indent}  ");
    let options = textwrap::Options::new(columns.into())
        .initial_indent(indent)
        .subsequent_indent(&further)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let text = printable(text);
    Vec::from_iter(textwrap::wrap(&text, options).iter().map(|line| paint(style, line))).join("\n")
}

pub(super) fn width_of(text: &str) -> usize {
    printable(text).width()
}

pub(super) type Cell = (Style, String);

pub(super) struct Table {
    rows: Vec<Row>,
    column_widths: Vec<usize>,
}

struct Row {
    cells: Vec<Cell>,
    notes: Vec<String>,
}

impl Table {
    pub(super) fn new(headings: &[&str]) -> Self {
        let mut table = Self { rows: Vec::new(), column_widths: vec![0; headings.len()] };
        table.row(headings.iter().map(|heading| (BOLD, (*heading).into())).collect(), Vec::new());
        table
    }

    /// The notes go under the row, outside the columns.
    pub(super) fn row(&mut self, cells: Vec<Cell>, notes: Vec<String>) {
        for ((_, text), width) in cells.iter().zip(&mut self.column_widths) {
            *width = width_of(text).max(*width);
        }
        self.rows.push(Row { cells, notes });
    }

    pub(super) fn render(&self) -> String {
        let mut lines = Vec::new();
        for row in &self.rows {
            let mut padded = Vec::new();
            for ((style, text), width) in row.cells.iter().zip(&self.column_widths) {
                padded.push(paint_text(*style, text) + &" ".repeat(width - width_of(text)));
            }
            lines.push(padded.join("  ").trim_end().to_owned());
            for note in &row.notes {
                lines.push(format!("    {}", paint_text(DIM, note)));
            }
        }
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_by_the_width_on_a_terminal() {
        let mut table = Table::new(&["rule", "n"]);
        for name in ["日本語", "e\u{301}", "🦀"] {
            table.row(vec![(PLAIN, name.into()), (PLAIN, "1".into())], Vec::new());
        }
        let text = anstream::adapter::strip_str(&table.render()).to_string();
        assert_eq!(text, "rule    n\n日本語  1\ne\u{301}       1\n🦀      1");
    }
}
