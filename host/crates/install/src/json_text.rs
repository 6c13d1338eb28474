//! Splices values into JSON text in the text's own style. Removing what was appended gives back
//! the very same bytes.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde::Serialize;
use serde_json::Value;

/// How many objects deep a list of hooks may be.
const MAX_LIST_DEPTH: usize = 3;

pub(crate) struct JsonText {
    pub text: String,
    options: ParseOptions,
    style: Style,
}

struct Style {
    newline: &'static str,
    indent: String,
    /// Everything is on one line.
    is_flat: bool,
}

/// An object or list, and its members or items.
struct Container {
    range: Range<usize>,
    is_list: bool,
    children: Vec<(Option<String>, Range<usize>)>,
}

impl JsonText {
    pub(crate) fn parse(
        text: String,
        comments: bool,
        trailing_commas: bool,
    ) -> Result<Self, ParseError> {
        let options = ParseOptions {
            allow_comments: comments,
            allow_trailing_commas: trailing_commas,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        jsonc_parser::parse_to_ast(&text, &CollectOptions::default(), &options)?;
        let indented =
            text.lines().find(|line| line.starts_with([' ', '\t']) && !line.trim().is_empty());
        let style = Style {
            newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
            indent: indented.map_or("  ", leading_space).into(),
            is_flat: text.contains('"') && !text.trim().contains('\n'),
        };
        Ok(Self { text, options, style })
    }

    fn root(&self) -> Result<ast::Value<'_>> {
        let parsed =
            jsonc_parser::parse_to_ast(&self.text, &CollectOptions::default(), &self.options)?;
        parsed.value.filter(|root| root.as_object().is_some()).context("it is not a JSON object")
    }

    /// The keys of the top-level object.
    pub(crate) fn keys(&self) -> Result<Vec<String>> {
        Ok(self
            .container(&[])?
            .into_iter()
            .flat_map(|root| root.children)
            .filter_map(|(key, _)| key)
            .collect())
    }

    /// Every list that only objects lead to, with its items.
    pub(crate) fn lists(&self) -> Result<Vec<(Vec<String>, Vec<Value>)>> {
        let mut lists = Vec::new();
        let mut pending = vec![(Vec::new(), Value::from(self.root()?))];
        while let Some((path, value)) = pending.pop() {
            match value {
                Value::Array(items) => lists.push((path, items)),
                Value::Object(members) if path.len() < MAX_LIST_DEPTH => {
                    pending.extend(
                        members
                            .into_iter()
                            .map(|(key, value)| ([&path[..], &[key]].concat(), value)),
                    );
                }
                _ => {}
            }
        }
        Ok(lists)
    }

    fn container(&self, path: &[String]) -> Result<Option<Container>> {
        let root = self.root()?;
        let mut value = &root;
        for (depth, key) in path.iter().enumerate() {
            let object = value
                .as_object()
                .with_context(|| format!("`{}` is not an object", path[..depth].join(".")))?;
            let mut named = object.properties.iter().filter(|member| member.name.as_str() == key);
            let Some(member) = named.next() else {
                return Ok(None);
            };
            ensure!(named.next().is_none(), "the key `{key}` is there twice");
            value = &member.value;
        }
        let range = |node: &dyn Ranged| node.start()..node.end();
        let children = match value {
            ast::Value::Object(object) => object
                .properties
                .iter()
                .map(|member| (Some(member.name.as_str().into()), range(member)))
                .collect(),
            ast::Value::Array(array) => {
                array.elements.iter().map(|item| (None, range(item))).collect()
            }
            _ => bail!("`{}` is neither an object nor a list", path.join(".")),
        };
        Ok(Some(Container { range: range(value), is_list: value.as_array().is_some(), children }))
    }

    fn existing(&self, path: &[String]) -> Result<Container> {
        self.container(path)?.with_context(|| format!("`{}` is gone", path.join(".")))
    }

    /// Appends to the list at `path`, making whatever leads to it. If that fills a container that
    /// was empty, returns its path and former text.
    pub(crate) fn append(
        &mut self,
        path: &[String],
        item: &Value,
    ) -> Result<Option<(Vec<String>, String)>> {
        self.insert(path, None, item)
    }

    /// Adds the member that `keys` lead to, unless it has a value already.
    pub(crate) fn add_if_absent(&mut self, keys: &[String], value: &Value) -> Result<()> {
        let (key, path) = keys.split_last().context("there is no key")?;
        let members = self.container(path)?.into_iter().flat_map(|object| object.children);
        if !members.filter_map(|(own, _)| own).any(|own| own == *key) {
            self.insert(path, Some(key), value)?;
        }
        Ok(())
    }

    /// Into an object if there is a `key`, else into a list.
    fn insert<'a>(
        &mut self,
        path: &'a [String],
        mut key: Option<&'a String>,
        value: &Value,
    ) -> Result<Option<(Vec<String>, String)>> {
        let (mut depth, mut value) = (path.len(), value.clone());
        let parent = loop {
            if let Some(container) = self.container(&path[..depth])? {
                break container;
            }
            value = key.map_or_else(
                || Value::from_iter([value.clone()]),
                |key: &String| Value::from_iter([(key.clone(), value.clone())]),
            );
            depth -= 1;
            key = Some(&path[depth]);
        };
        ensure!(parent.is_list == key.is_none(), "`{}` is not a list", path[..depth].join("."));
        let Style { newline, indent: step, is_flat } = &self.style;
        if let Some((_, last)) = parent.children.last() {
            let own_line = self.own_line_indent(last.start);
            let separator = own_line.map_or(String::new(), |indent| format!("{newline}{indent}"));
            let addition = format!(",{separator}{}", self.render(key, &value, own_line)?);
            self.text.insert_str(last.end, &addition);
            return Ok(None);
        }
        let former = self.text[parent.range.clone()].to_owned();
        let (opening, closing) = former.split_at(former.len() - 1);
        let outer = leading_space(&self.text[self.line_start(parent.range.start)..]);
        let filled = if *is_flat {
            format!("{}{}{closing}", opening.trim_end(), self.render(key, &value, None)?)
        } else {
            let inner = format!("{outer}{step}");
            let child = self.render(key, &value, Some(&inner))?;
            format!("{}{newline}{inner}{child}{newline}{outer}{closing}", opening.trim_end())
        };
        self.text.replace_range(parent.range, &filled);
        Ok(Some((path[..depth].into(), former)))
    }

    pub(crate) fn replace(&mut self, path: &[String], index: usize, item: &Value) -> Result<()> {
        let (_, range) = self.existing(path)?.children.swap_remove(index);
        let rendered = self.render(None, item, self.own_line_indent(range.start))?;
        self.text.replace_range(range, &rendered);
        Ok(())
    }

    /// Removes an item. A container that this empties goes too, unless `former` has a text for it.
    pub(crate) fn remove(
        &mut self,
        path: &[String],
        index: usize,
        former: &mut dyn FnMut(&[String]) -> Option<String>,
    ) -> Result<()> {
        let Container { range, children, .. } = self.existing(path)?;
        let own = children[index].1.clone();
        let previous = index.checked_sub(1).map(|at| children[at].1.end);
        let (cut, gap) = match (previous, children.get(index + 1)) {
            (Some(previous), _) => (previous..own.end, previous..own.start),
            (None, Some((_, next))) => (own.start..next.start, own.end..next.start),
            (None, None) => {
                let restored = former(path).or_else(|| path.is_empty().then(|| "{}".into()));
                if let Some(restored) = restored {
                    self.text.replace_range(range, &restored);
                    return Ok(());
                }
                let (key, above) = path.split_last().context("the root has no parent")?;
                let position = self
                    .existing(above)?
                    .children
                    .iter()
                    .position(|(own, _)| own.as_ref() == Some(key));
                return self.remove(above, position.context("the key is gone")?, former);
            }
        };
        // Only a comment can put a slash between two values, and it is the user's.
        let between = &self.text[gap];
        let kept = if between.contains('/') { between.replacen(',', "", 1) } else { String::new() };
        self.text.replace_range(cut, &kept);
        Ok(())
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |at| at + 1)
    }

    /// The indentation before `offset`, if nothing else precedes it on its line.
    fn own_line_indent(&self, offset: usize) -> Option<&str> {
        Some(&self.text[self.line_start(offset)..offset]).filter(|before| before.trim().is_empty())
    }

    /// Over several lines at this indentation, or on one.
    fn render(&self, key: Option<&String>, value: &Value, indent: Option<&str>) -> Result<String> {
        let label = key.map(|key| Value::from(key.as_str()));
        let Some(indent) = indent else {
            return Ok(label.map_or(value.to_string(), |label| format!("{label}:{value}")));
        };
        let mut bytes = label.map_or(String::new(), |label| format!("{label}: ")).into_bytes();
        let formatter = serde_json::ser::PrettyFormatter::with_indent(self.style.indent.as_bytes());
        value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter))?;
        Ok(String::from_utf8(bytes)?.replace('\n', &format!("{}{indent}", self.style.newline)))
    }
}

fn leading_space(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
