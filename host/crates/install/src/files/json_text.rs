//! Splices values into JSON text in the text's own style. Removing what was appended gives back
//! the very same bytes.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde::Serialize;
use serde_json::Value;

/// How many objects deep a list of hooks may be.
const MAX_LIST_DEPTH: usize = 3;

/// The keys that lead from the top-level object to a value.
pub(crate) type KeyPath = Vec<String>;

/// The caller says which file it is about.
#[derive(Debug, thiserror::Error)]
pub(crate) enum JsonEditError {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("it is not a JSON object")]
    RootNotObject,
    #[error("`{}` is not an object", .0.join("."))]
    NotObject(KeyPath),
    #[error("`{}` is not a list", .0.join("."))]
    NotList(KeyPath),
    #[error("`{}` is neither an object nor a list", .0.join("."))]
    NotContainer(KeyPath),
    #[error("`{}` is gone", .0.join("."))]
    Gone(KeyPath),
    #[error("the key `{0}` is there twice")]
    DuplicateKey(String),
    #[error("there is no key")]
    NoKey,
    #[error("its harness ignores the whole file because of the top-level key `{0}`")]
    UnknownTopLevelKey(String),
}

/// What a text may have beyond strict JSON.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Leniency {
    pub comments: bool,
    pub trailing_commas: bool,
}

impl Leniency {
    pub(crate) const NONE: Self = Self { comments: false, trailing_commas: false };
    pub(crate) const FULL: Self = Self { comments: true, trailing_commas: true };
}

pub(crate) struct JsonText {
    pub text: String,
    options: ParseOptions,
    formatting: Formatting,
}

struct Formatting {
    newline: &'static str,
    /// One level of it.
    indent: String,
    is_on_one_line: bool,
}

/// An object or a list.
struct Container {
    range: Range<usize>,
    is_list: bool,
    children: Vec<Child>,
}

/// A member of an object, or an item of a list.
struct Child {
    key: Option<String>,
    range: Range<usize>,
}

impl JsonText {
    pub(crate) fn parse(text: &str, leniency: Leniency) -> Result<Self, ParseError> {
        let options = ParseOptions {
            allow_comments: leniency.comments,
            allow_trailing_commas: leniency.trailing_commas,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options)?;
        Ok(Self { text: text.into(), options, formatting: Formatting::of(text) })
    }

    /// The keys of the top-level object.
    pub(crate) fn keys(&self) -> Result<Vec<String>, JsonEditError> {
        let members = self.existing_container(&[])?.children;
        Ok(members.into_iter().filter_map(|member| member.key).collect())
    }

    /// Every list that only objects lead to, with its items.
    pub(crate) fn lists(&self) -> Result<Vec<(KeyPath, Vec<Value>)>, JsonEditError> {
        let mut lists = Vec::new();
        let mut pending = vec![(KeyPath::new(), Value::from(self.root()?))];
        while let Some((path, value)) = pending.pop() {
            match value {
                Value::Array(items) => lists.push((path, items)),
                Value::Object(members) if path.len() < MAX_LIST_DEPTH => {
                    for (key, member) in members {
                        pending.push(([&path[..], &[key]].concat(), member));
                    }
                }
                _ => {}
            }
        }
        Ok(lists)
    }

    /// Empty if there is no list at `path`.
    pub(crate) fn items(&self, path: &[String]) -> Result<Vec<Value>, JsonEditError> {
        let list = self.lists()?.into_iter().find(|(list, _)| list == path);
        Ok(list.unwrap_or_default().1)
    }

    /// Appends to the list at `path`, making whatever leads to it. If that fills a container that
    /// was empty, returns its path and former text.
    pub(crate) fn append(
        &mut self,
        path: &[String],
        item: &Value,
    ) -> Result<Option<(KeyPath, String)>, JsonEditError> {
        self.insert(path, None, item)
    }

    /// Adds the member that `keys` lead to, unless it has a value already. Returns what
    /// [`Self::append`] does.
    pub(crate) fn add_if_absent(
        &mut self,
        keys: &[String],
        value: &Value,
    ) -> Result<Option<(KeyPath, String)>, JsonEditError> {
        let (key, path) = keys.split_last().ok_or(JsonEditError::NoKey)?;
        if let Some(object) = self.container(path)?
            && object.position_of(key).is_some()
        {
            return Ok(None);
        }
        self.insert(path, Some(key), value)
    }

    pub(crate) fn replace(
        &mut self,
        path: &[String],
        index: usize,
        item: &Value,
    ) -> Result<(), JsonEditError> {
        let range = self.existing_container(path)?.children.swap_remove(index).range;
        let rendered = self.render(None, item, self.own_line_indent(range.start))?;
        self.text.replace_range(range, &rendered);
        Ok(())
    }

    /// Removes an item. A container that this empties goes too, unless `was_empty` has a former
    /// text for it, which is then taken from there and put back.
    pub(crate) fn remove(
        &mut self,
        path: &[String],
        index: usize,
        was_empty: &mut Vec<(KeyPath, String)>,
    ) -> Result<(), JsonEditError> {
        let Container { range, children, .. } = self.existing_container(path)?;
        let item = &children[index].range;
        let (cut, gap) = if index > 0 {
            let previous = &children[index - 1].range;
            (previous.end..item.end, previous.end..item.start)
        } else if let Some(Child { range: next, .. }) = children.get(1) {
            (item.start..next.start, item.end..next.start)
        } else {
            return self.remove_container(path, range, was_empty);
        };
        // Only a comment can put a slash between two values, and it is the user's.
        let between = &self.text[gap];
        let kept = if between.contains('/') { between.replacen(',', "", 1) } else { String::new() };
        self.text.replace_range(cut, &kept);
        Ok(())
    }

    fn remove_container(
        &mut self,
        path: &[String],
        range: Range<usize>,
        was_empty: &mut Vec<(KeyPath, String)>,
    ) -> Result<(), JsonEditError> {
        if let Some(position) = was_empty.iter().position(|(empty, _)| empty == path) {
            let (_, former_text) = was_empty.remove(position);
            self.text.replace_range(range, &former_text);
            return Ok(());
        }
        let Some((key, parent_path)) = path.split_last() else {
            self.text.replace_range(range, "{}");
            return Ok(());
        };
        match self.existing_container(parent_path)?.position_of(key) {
            Some(position) => self.remove(parent_path, position, was_empty),
            None => Err(JsonEditError::Gone(path.into())),
        }
    }

    /// Into an object if there is a `key`, else into a list.
    fn insert<'a>(
        &mut self,
        mut path: &'a [String],
        mut key: Option<&'a String>,
        value: &Value,
    ) -> Result<Option<(KeyPath, String)>, JsonEditError> {
        let mut value = value.clone();
        // Wrap the value in each container that is missing, from the inside out.
        let parent = loop {
            if let Some(container) = self.container(path)? {
                break container;
            }
            value = match key {
                Some(key) => Value::from_iter([(key.clone(), value)]),
                None => Value::Array(vec![value]),
            };
            let (outer_key, outer_path) = path.split_last().ok_or(JsonEditError::NoKey)?;
            (key, path) = (Some(outer_key), outer_path);
        };
        if parent.is_list != key.is_none() {
            return Err(JsonEditError::NotList(path.into()));
        }
        let Some(last) = parent.children.last() else {
            let former_text = self.fill(parent.range, key, &value)?;
            return Ok(Some((path.into(), former_text)));
        };
        let indent = self.own_line_indent(last.range.start);
        let child = self.render(key, &value, indent)?;
        let addition = match indent {
            Some(indent) => format!(",{}{indent}{child}", self.formatting.newline),
            None => format!(",{child}"),
        };
        self.text.insert_str(last.range.end, &addition);
        Ok(None)
    }

    /// Gives the empty container at `range` its first child, and returns its former text.
    fn fill(
        &mut self,
        range: Range<usize>,
        key: Option<&String>,
        value: &Value,
    ) -> Result<String, JsonEditError> {
        let Formatting { newline, indent, is_on_one_line } = &self.formatting;
        let former_text = self.text[range.clone()].to_owned();
        let (opening, closing) = former_text.split_at(former_text.len() - 1);
        let opening = opening.trim_end();
        let filled = if *is_on_one_line {
            format!("{opening}{}{closing}", self.render(key, value, None)?)
        } else {
            let outer = leading_space(&self.text[self.line_start(range.start)..]);
            let inner = format!("{outer}{indent}");
            let child = self.render(key, value, Some(&inner))?;
            format!("{opening}{newline}{inner}{child}{newline}{outer}{closing}")
        };
        self.text.replace_range(range, &filled);
        Ok(former_text)
    }

    fn root(&self) -> Result<ast::Value<'_>, JsonEditError> {
        let parsed =
            jsonc_parser::parse_to_ast(&self.text, &CollectOptions::default(), &self.options)?;
        parsed.value.filter(|root| root.as_object().is_some()).ok_or(JsonEditError::RootNotObject)
    }

    /// `None` if a key on the way is missing.
    fn container(&self, path: &[String]) -> Result<Option<Container>, JsonEditError> {
        let root = self.root()?;
        let mut value = &root;
        for (depth, key) in path.iter().enumerate() {
            let Some(object) = value.as_object() else {
                return Err(JsonEditError::NotObject(path[..depth].into()));
            };
            let mut named = object.properties.iter().filter(|member| member.name.as_str() == key);
            let Some(member) = named.next() else {
                return Ok(None);
            };
            if named.next().is_some() {
                return Err(JsonEditError::DuplicateKey(key.clone()));
            }
            value = &member.value;
        }
        match Container::of(value) {
            Some(container) => Ok(Some(container)),
            None => Err(JsonEditError::NotContainer(path.into())),
        }
    }

    fn existing_container(&self, path: &[String]) -> Result<Container, JsonEditError> {
        self.container(path)?.ok_or_else(|| JsonEditError::Gone(path.into()))
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |line_feed| line_feed + 1)
    }

    /// The indentation before `offset`, if nothing else precedes it on its line.
    fn own_line_indent(&self, offset: usize) -> Option<&str> {
        Some(&self.text[self.line_start(offset)..offset]).filter(|before| before.trim().is_empty())
    }

    /// Over several lines at this indentation, or with none on one line.
    fn render(
        &self,
        key: Option<&String>,
        value: &Value,
        indent: Option<&str>,
    ) -> Result<String, serde_json::Error> {
        let (colon, text) = match indent {
            Some(indent) => (": ", self.formatting.pretty(value, indent)?),
            None => (":", value.to_string()),
        };
        Ok(match key {
            Some(key) => format!("{}{colon}{text}", Value::from(key.as_str())),
            None => text,
        })
    }
}

impl Formatting {
    fn of(text: &str) -> Self {
        let indented_line =
            text.lines().find(|line| line.starts_with([' ', '\t']) && !line.trim().is_empty());
        Self {
            newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
            indent: leading_space(indented_line.unwrap_or("  ")).into(),
            is_on_one_line: text.contains('"') && !text.trim().contains('\n'),
        }
    }

    /// Every line but the first starts with `margin`.
    fn pretty(&self, value: &Value, margin: &str) -> Result<String, serde_json::Error> {
        let mut bytes = Vec::new();
        let formatter = serde_json::ser::PrettyFormatter::with_indent(self.indent.as_bytes());
        value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter))?;
        Ok(String::from_utf8_lossy(&bytes).replace('\n', &format!("{}{margin}", self.newline)))
    }
}

impl Container {
    fn of(value: &ast::Value) -> Option<Self> {
        let mut children = Vec::new();
        match value {
            ast::Value::Object(object) => {
                for member in &object.properties {
                    let key = Some(member.name.as_str().into());
                    children.push(Child { key, range: range_of(member) });
                }
            }
            ast::Value::Array(array) => {
                for item in &array.elements {
                    children.push(Child { key: None, range: range_of(item) });
                }
            }
            _ => return None,
        }
        Some(Self { range: range_of(value), is_list: value.as_array().is_some(), children })
    }

    fn position_of(&self, key: &str) -> Option<usize> {
        self.children.iter().position(|child| child.key.as_deref() == Some(key))
    }
}

fn range_of(node: &dyn Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn leading_space(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn lenient(text: &str) -> JsonText {
        JsonText::parse(text, Leniency::FULL).unwrap()
    }

    fn path(dotted: &str) -> KeyPath {
        dotted.split('.').map(String::from).collect()
    }

    #[test]
    fn an_item_is_appended_in_the_texts_style_and_removed_without_a_trace() {
        for (before, after) in [
            (r#"{"a":[0]}"#, r#"{"a":[0,1]}"#),
            (r#"{"b":0}"#, r#"{"b":0,"a":[1]}"#),
            (r#"{"a": [ ]}"#, r#"{"a": [1]}"#),
            ("{ }", "{\n  \"a\": [\n    1\n  ]\n}"),
            ("{\r\n\t\"b\": 0\r\n}", "{\r\n\t\"b\": 0,\r\n\t\"a\": [\r\n\t\t1\r\n\t]\r\n}"),
            ("{\n \"a\": [\n  0, // mine\n ]\n}", "{\n \"a\": [\n  0,\n  1, // mine\n ]\n}"),
        ] {
            let mut json = lenient(before);
            let mut was_empty = Vec::from_iter(json.append(&path("a"), &json!(1)).unwrap());
            assert_eq!(json.text, after);
            let last = json.lists().unwrap()[0].1.len() - 1;
            json.remove(&path("a"), last, &mut was_empty).unwrap();
            assert_eq!((&*json.text, was_empty.len()), (before, 0));
        }
    }

    #[test]
    fn a_comment_beside_a_removed_item_stays() {
        for (index, after) in [(0, r#"{"a":[ /* mine */ 1]}"#), (1, r#"{"a":[0 /* mine */ ]}"#)] {
            let mut json = lenient(r#"{"a":[0, /* mine */ 1]}"#);
            json.remove(&path("a"), index, &mut Vec::new()).unwrap();
            assert_eq!(json.text, after);
        }
    }

    #[test]
    fn a_value_that_is_there_already_stays() {
        let mut json = lenient(r#"{"a":{"b":false}}"#);
        for keys in ["a.b", "a.c", "d.e"] {
            json.add_if_absent(&path(keys), &json!(true)).unwrap();
        }
        assert_eq!(json.text, r#"{"a":{"b":false,"c":true},"d":{"e":true}}"#);
    }

    #[test]
    fn a_text_of_another_shape_is_refused() {
        for (text, why) in [
            ("[]", "it is not a JSON object"),
            (r#"{"a":[]}"#, "`a` is not an object"),
            (r#"{"a":{"b":{}}}"#, "`a.b` is not a list"),
            (r#"{"a":{"b":1}}"#, "`a.b` is neither an object nor a list"),
            (r#"{"a":{},"a":{}}"#, "the key `a` is there twice"),
        ] {
            let error = lenient(text).append(&path("a.b"), &json!(1)).unwrap_err();
            assert_eq!(error.to_string(), why);
        }
    }
}
