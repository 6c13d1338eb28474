//! Brings our entries in a harness's hook file up to date, and touches nothing else in it.

use std::sync::Arc;

use anyhow::{Result, bail};
use serde::de::IgnoredAny;
use serde_json::Value;
use style_engine::harness::{HookEntry, HookFile};
use style_store::{HookScope, UndoRecord};
use style_text::diagnostic::{Code, Diagnostic, SourceFile, Span};

use super::command_line::WiredCommand;
use super::edit::refusal;
use super::json_text::JsonText;

const BOM: &str = "\u{feff}";
const NEW_FILE: &str = "{}\n";

/// Every command of ours in a hook file. A file that does not parse has none.
pub fn wired_commands(text: &str) -> Vec<WiredCommand> {
    let json = JsonText::parse(text.trim_start_matches(BOM).into(), true, true).ok();
    let lists = json.and_then(|json| json.lists().ok()).unwrap_or_default();
    lists.iter().flat_map(|(_, items)| items).filter_map(wired_in).collect()
}

fn wired_in(entry: &Value) -> Option<WiredCommand> {
    match entry {
        Value::Object(members) => members
            .values()
            .find_map(|value| value.as_str().map_or_else(|| wired_in(value), WiredCommand::parse)),
        Value::Array(items) => items.iter().find_map(wired_in),
        _ => None,
    }
}

/// The file's text once it has exactly the `wanted` entries of those that `is_ours` claims.
pub(crate) fn reconcile(
    before: Option<&str>,
    file: &HookFile,
    wanted: &[HookEntry],
    is_ours: &dyn Fn(&WiredCommand) -> bool,
    footprint: &mut UndoRecord,
) -> Result<Option<String>> {
    let has_bom = before.is_some_and(|text| text.starts_with(BOM));
    let body = before.map(|text| text.trim_start_matches(BOM));
    let content = body.filter(|text| !text.trim().is_empty());
    if wanted.is_empty() && !content.is_some_and(|text| text.contains(" hook --harness ")) {
        *footprint = UndoRecord::default();
        return Ok(before.map(String::from));
    }
    if content.is_none() {
        *footprint = UndoRecord {
            created: body.is_none(),
            was_blank: body.map(String::from),
            ..UndoRecord::default()
        };
    }

    let text = content.unwrap_or(NEW_FILE);
    let mut json = parse(text, file)?;
    let mut editor = Editor { json: &mut json, file, footprint };
    editor
        .reconcile(wanted, is_ours)
        .map_err(|error| refusal(&file.path, &format!("{error:#}")))?;

    if !wanted.is_empty() {
        footprint.bom_removed |= has_bom && !file.tolerates("bom");
        let bom = if has_bom && file.tolerates("bom") { BOM } else { "" };
        return Ok(Some(format!("{bom}{}", json.text)));
    }
    // Whichever scope leaves the file last puts it back as it was.
    if !wired_commands(&json.text).is_empty() {
        return Ok(Some(format!("{}{}", if has_bom { BOM } else { "" }, json.text)));
    }
    let left = std::mem::take(footprint);
    footprint.placeholders = left.placeholders;
    let bom = if has_bom || left.bom_removed { BOM } else { "" };
    Ok(match (json.keys()?.is_empty(), left.was_blank) {
        (true, _) if left.created => None,
        (true, Some(blank)) => Some(format!("{bom}{blank}")),
        _ => Some(format!("{bom}{}", json.text)),
    })
}

/// No more leniently than the harness would: it drops a file that it cannot read, hooks and all.
fn parse(text: &str, file: &HookFile) -> Result<JsonText, Diagnostic> {
    let source = Arc::new(SourceFile { path: file.path.display().to_string(), text: text.into() });
    let unreadable = |why: &str, span: Span| {
        let message = format!("the harness cannot read this file ({why}), so it was left alone");
        Diagnostic::error(Code::HarnessFileInvalid, message)
            .help("mend it, and run this again")
            .at(&span)
    };
    let (comments, trailing_commas) =
        (file.tolerates("comments"), file.tolerates("trailing-commas"));
    let json = JsonText::parse(text.into(), comments, trailing_commas).map_err(|error| {
        unreadable(&error.kind().to_string(), Span::at_offset(&source, error.range().start))
    })?;
    // The parser above also takes control characters in strings, and Unicode's other spaces.
    match serde_json::from_str::<IgnoredAny>(text) {
        Err(error) if !comments && !trailing_commas => {
            let span = Span {
                line: error.line().max(1),
                column: error.column().max(1),
                ..Span::start_of(&source)
            };
            Err(unreadable(error.to_string().split(" at line ").next().unwrap_or_default(), span))
        }
        _ => Ok(json),
    }
}

struct Editor<'a> {
    json: &'a mut JsonText,
    file: &'a HookFile,
    footprint: &'a mut UndoRecord,
}

impl Editor<'_> {
    fn reconcile(
        &mut self,
        wanted: &[HookEntry],
        is_ours: &dyn Fn(&WiredCommand) -> bool,
    ) -> Result<()> {
        let keys = self.json.keys()?;
        let known = self.file.only_keys.as_ref().filter(|_| !wanted.is_empty());
        if let Some(stray) = keys.iter().find(|key| known.is_some_and(|known| !known.contains(key)))
        {
            bail!("its harness ignores the whole file because of the top-level key `{stray}`");
        }
        let mut missing: Vec<&HookEntry> = wanted.iter().collect();
        let mut surplus = Vec::new();
        for (path, items) in self.json.lists()? {
            for (index, item) in items.iter().enumerate() {
                let Some(wired) = wired_in(item).filter(is_ours) else {
                    continue;
                };
                let same_hook = |entry: &&HookEntry| {
                    entry.list_path == path
                        && wired_in(&entry.json).is_some_and(|own| {
                            (&own.native_hook, own.fails_closed)
                                == (&wired.native_hook, wired.fails_closed)
                                && (own.scope == HookScope::Projects)
                                    == (wired.scope == HookScope::Projects)
                        })
                };
                let (ours, theirs) = split(item);
                match (missing.iter().position(same_hook), theirs) {
                    (Some(at), _) if missing[at].json == ours => drop(missing.remove(at)),
                    (_, Some(theirs)) => self.json.replace(&path, index, &theirs)?,
                    (Some(at), None) => {
                        self.json.replace(&path, index, &missing.remove(at).json)?
                    }
                    (None, None) => surplus.push((path.clone(), index)),
                }
            }
        }
        for (path, index) in surplus.into_iter().rev() {
            self.remove(&path, index)?;
        }
        for entry in missing {
            if let Some((path, former)) = self.json.append(&entry.list_path, &entry.json)? {
                self.footprint.was_empty.retain(|(known, _)| *known != path);
                self.footprint.was_empty.push((path, former));
            }
        }
        Ok(())
    }

    /// Keeps the entries after this one where they are, if their position matters.
    fn remove(&mut self, path: &[String], index: usize) -> Result<()> {
        let placeholder =
            self.file.placeholder.as_deref().map(serde_json::from_str::<Value>).transpose()?;
        let (_, items) =
            self.json.lists()?.into_iter().find(|(own, _)| own == path).unwrap_or_default();
        if let Some(placeholder) = placeholder.as_ref().filter(|_| index + 1 < items.len()) {
            self.footprint.placeholders.insert(path.into());
            return self.json.replace(path, index, placeholder);
        }
        let is_spent = |item: &&Value| {
            self.footprint.placeholders.contains(path) && Some(*item) == placeholder.as_ref()
        };
        let first = index - items[..index].iter().rev().take_while(is_spent).count();
        if !items[..first].iter().any(|item| Some(item) == placeholder.as_ref()) {
            self.footprint.placeholders.remove(path);
        }
        let was_empty = &mut self.footprint.was_empty;
        let mut former = |path: &[String]| {
            let at = was_empty.iter().position(|(known, _)| known == path)?;
            Some(was_empty.remove(at).1)
        };
        (first..=index).rev().try_for_each(|at| self.json.remove(path, at, &mut former))
    }
}

/// An entry as we wrote it, and the entry without our handler if the user has added theirs to it.
fn split(entry: &Value) -> (Value, Option<Value>) {
    let (mut ours, mut theirs) = (entry.clone(), None);
    for (key, value) in entry.as_object().into_iter().flatten() {
        let handlers = value.as_array().into_iter().flatten().cloned();
        let (own, other): (Vec<_>, Vec<_>) =
            handlers.partition(|handler| wired_in(handler).is_some());
        if !own.is_empty() && !other.is_empty() {
            ours[key] = own.into();
            theirs.get_or_insert_with(|| entry.clone())[key] = other.into();
        }
    }
    (ours, theirs)
}
