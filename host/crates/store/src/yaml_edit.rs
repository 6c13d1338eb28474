//! Edits a YAML document's text in place, so that its comments and layout stay.
//!
//! One difference is edited at a time, and the text is parsed again, until it says what is wanted.

use std::ops::Range;

use serde_json::Value as Json;
use style_package::yaml::{Member, Node, Value};
use style_package::yaml_writer::YamlStyle;
use style_text::decode_text;

use crate::yaml_file;

/// Two places that share an anchor could be edited in turn for ever.
const MAX_EDITS: usize = 500;

const STYLE: YamlStyle = YamlStyle::Quoted;

/// `None` if that cannot be done without losing a comment. `wanted` is a mapping.
pub(crate) fn rewritten(text: &str, wanted: &Json) -> Option<String> {
    let original = Lines(decode_text(text.as_bytes()).ok()?.lines().map(String::from).collect());
    let lines = match original.clone().edited(wanted) {
        Some(lines) => lines,
        None if original.has_comments() => return None,
        None => STYLE.mapping(wanted.as_object()?, 0),
    };
    let bom = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let end = if text.ends_with('\n') { newline } else { "" };
    Some(format!("{bom}{}{end}", lines.join(newline)))
}

#[derive(Clone)]
struct Lines(Vec<String>);

impl Lines {
    fn has_comments(&self) -> bool {
        self.0.iter().any(|line| !split_comment(line).1.is_empty())
    }

    fn edited(mut self, wanted: &Json) -> Option<Vec<String>> {
        for _ in 0..MAX_EDITS {
            let root = yaml_file::parse("", self.0.join("\n") + "\n").ok()?;
            if root.to_json() == *wanted {
                return Some(self.0);
            }
            self.edit_map(&root, wanted)?;
        }
        None
    }

    fn edit_map(&mut self, node: &Node, wanted: &Json) -> Option<()> {
        let (Value::Map(map), Json::Object(wanted)) = (&node.value, wanted) else {
            return None;
        };
        let mut previous = map.0.first().filter(|first| self.starts_its_line(first))?;
        for (key, value) in wanted {
            match map.member(key) {
                Some(member) if member.node.to_json() == *value => previous = member,
                Some(member) => return self.edit_member(member, value),
                None => {
                    let end = self.lines_of(previous).end;
                    let added = STYLE.member(key, value, previous.key_span.column - 1);
                    self.0.splice(end..end, added);
                    return Some(());
                }
            }
        }
        let surplus = map.0.iter().find(|member| !wanted.contains_key(&member.key))?;
        let before = self.before(surplus).trim_end().to_owned();
        let kept = if before.is_empty() { Vec::new() } else { vec![before] };
        self.replace(self.lines_of(surplus), kept);
        Some(())
    }

    fn edit_member(&mut self, member: &Member, wanted: &Json) -> Option<()> {
        let span = self.lines_of(member);
        let (content, comment) = split_comment(&self.0[span.start]);
        let first_below = (span.start + 1..span.end).find(|at| self.indent(*at).is_some());
        let is_block = content.ends_with(':')
            && first_below.is_some_and(|at| !self.0[at].trim_start().starts_with(['[', '{']));
        match (&member.node.value, wanted) {
            (Value::Map(_), Json::Object(_)) if is_block => self.edit_map(&member.node, wanted),
            (Value::List(items), Json::Array(wanted)) if is_block && !wanted.is_empty() => {
                self.edit_list(items, wanted, first_below?..span.end)
            }
            (value, _) => {
                let mut lines = match value {
                    Value::Map(_) => vec![STYLE.flow_member(&member.key, wanted)],
                    _ => STYLE.member(&member.key, wanted, member.key_span.column - 1),
                };
                lines[0] = format!("{}{}{comment}", self.before(member), lines[0].trim_start());
                self.replace(span, lines);
                Some(())
            }
        }
    }

    /// An item is known by its `name`. One that is out of place goes, and is appended again.
    fn edit_list(&mut self, items: &[Node], wanted: &[Json], lines: Range<usize>) -> Option<()> {
        let dash = self.indent(lines.start)?;
        let at = items
            .iter()
            .zip(wanted)
            .take_while(|(item, wanted)| item.to_json() == **wanted)
            .count();
        let Some(item) = items.get(at) else {
            self.0.splice(lines.end..lines.end, STYLE.item(wanted.get(at)?, dash));
            return Some(());
        };
        let start = lines.filter(|line| self.indent(*line) == Some(dash)).nth(at)?;
        let span = start..self.end_of_block(start, |_, indent| indent > dash);
        let (content, comment) = split_comment(&self.0[start]);
        let name = &item.to_json()["name"];
        match wanted.get(at).filter(|wanted| !name.is_null() && wanted["name"] == *name) {
            Some(wanted) if content.trim_start_matches([' ', '-']).starts_with('{') => {
                let line = format!("{:dash$}- {}{comment}", "", STYLE.flow(wanted));
                self.replace(span, vec![line]);
            }
            Some(wanted) => self.edit_map(item, wanted)?,
            None => self.replace(span, Vec::new()),
        }
        Some(())
    }

    /// Lines that hold only a comment stay.
    fn replace(&mut self, lines: Range<usize>, mut with: Vec<String>) {
        with.extend(
            self.0[lines.clone()].iter().filter(|line| line.trim_start().starts_with('#')).cloned(),
        );
        self.0.splice(lines, with);
    }

    /// What stands before the key on its line.
    fn before(&self, member: &Member) -> String {
        self.0[member.key_span.line - 1].chars().take(member.key_span.column - 1).collect()
    }

    fn starts_its_line(&self, member: &Member) -> bool {
        self.before(member).trim_start_matches([' ', '-']).is_empty()
    }

    fn lines_of(&self, member: &Member) -> Range<usize> {
        let (start, column) = (member.key_span.line - 1, member.key_span.column - 1);
        start..self.end_of_block(start, |text, indent| {
            let continues = text == "-" || text.starts_with("- ") || text.starts_with([']', '}']);
            indent > column || (indent == column && continues)
        })
    }

    /// After the last line that belongs to `start`, not counting comments that trail it.
    fn end_of_block(&self, start: usize, belongs: impl Fn(&str, usize) -> bool) -> usize {
        let mut last = start;
        for at in start + 1..self.0.len() {
            let Some(indent) = self.indent(at) else { continue };
            if !belongs(self.0[at].trim(), indent) {
                break;
            }
            last = at;
        }
        last + 1
    }

    /// `None` for a blank line or a comment.
    fn indent(&self, at: usize) -> Option<usize> {
        let text = self.0[at].trim_start();
        if text.is_empty() || text.starts_with('#') {
            return None;
        }
        Some(self.0[at].len() - text.len())
    }
}

/// A line's content, and its comment with the space before it.
fn split_comment(line: &str) -> (&str, &str) {
    let (mut quote, mut previous) = (None, ' ');
    for (at, c) in line.char_indices() {
        match (quote, c) {
            (None, '#') if previous.is_whitespace() => {
                return line.split_at(line[..at].trim_end().len());
            }
            (None, '"' | '\'') if " [{,'".contains(previous) => quote = Some(c),
            (Some('"'), _) if previous == '\\' => {
                previous = '_';
                continue;
            }
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        previous = c;
    }
    (line.trim_end(), "")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_differs_is_rewritten() {
        let wanted = json!({"id": 1, "list": [{"name": "a", "n": 2}]});
        for (text, expected) in [
            ("id: 0  # why\nlist: [{name: a, n: 2}]", "id: 1  # why\nlist: [{name: a, n: 2}]"),
            (
                "\u{feff}id: 1\r\nlist: []\r\n",
                "\u{feff}id: 1\r\nlist:\r\n  - name: \"a\"\r\n    n: 2\r\n",
            ),
            ("id: 1\nlist:\n- name: a\n# end\n", "id: 1\nlist:\n- name: a\n  n: 2\n# end\n"),
            (
                "id: 1\nlist:\n- {name: a, n: 2}\n# b\n- name: b\n",
                "id: 1\nlist:\n- {name: a, n: 2}\n# b\n",
            ),
            (
                "id: 1\nold:\n  # kept\n  x: y\nlist: [{name: a, n: 2}]\n",
                "id: 1\n  # kept\nlist: [{name: a, n: 2}]\n",
            ),
            ("{id: 0}\n", "id: 1\nlist:\n  - name: \"a\"\n    n: 2\n"),
        ] {
            assert_eq!(rewritten(text, &wanted).as_deref(), Some(expected));
        }
        assert_eq!(rewritten("{id: 0}  # would be lost", &wanted), None);
    }

    #[test]
    fn a_hash_starts_a_comment_only_after_a_space_and_outside_quotes() {
        for (line, comment) in [
            ("a: b  # c", "  # c"),
            ("a: b#c", ""),
            ("a: 'b # c'", ""),
            (r#"a: "b\" # c" # d"#, " # d"),
            ("a: it's # c", " # c"),
        ] {
            assert_eq!(split_comment(line).1, comment, "{line}");
        }
    }
}
