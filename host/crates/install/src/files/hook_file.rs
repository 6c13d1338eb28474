//! Brings our entries in a harness's hook file up to date, and touches nothing else in it.

#[cfg(test)]
mod tests;

use std::slice;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde_json::{Map, Value};
use style_engine::harness::{HookEntry, HookFile};
use style_store::{HookScope, UndoRecord};
use style_text::diagnostic::{Code, Diagnostic, SourceFile, Span};
use style_text::error_chain;

use super::BOM;
use super::edits::Edits;
use super::json_text::{JsonEditError, JsonText, KeyPath, Leniency};
use crate::error::{InstallError, edit_refused};
use crate::wired_command::{SIGNATURE, WiredCommand};

const NEW_FILE: &str = "{}\n";

/// Tells the commands that an edit is responsible for from those of other scopes, homes and users.
pub(crate) type IsOurs<'a> = &'a dyn Fn(&WiredCommand) -> bool;

/// Every command of ours in a hook file. A file that does not parse has none.
pub fn wired_commands(text: &str) -> Vec<WiredCommand> {
    let Ok(json) = JsonText::parse(text.trim_start_matches(BOM), Leniency::FULL) else {
        return Vec::new();
    };
    let lists = json.lists().unwrap_or_default();
    lists.iter().flat_map(|(_, items)| items).filter_map(command_in).collect()
}

/// The commands in a hook file that `is_ours` claims.
pub(crate) fn our_commands(text: Option<&str>, is_ours: IsOurs) -> Vec<WiredCommand> {
    wired_commands(text.unwrap_or_default()).into_iter().filter(is_ours).collect()
}

pub(crate) fn command_in(entry: &Value) -> Option<WiredCommand> {
    match entry {
        Value::Object(members) => members.values().find_map(|member| match member {
            Value::String(text) => WiredCommand::parse(text),
            _ => command_in(member),
        }),
        Value::Array(items) => items.iter().find_map(command_in),
        Value::String(text) => WiredCommand::parse(text).filter(|wired| wired.is_wrapped),
        _ => None,
    }
}

/// Adds the edit that [`reconcile`] computes.
pub(crate) fn edit(
    edits: &mut Edits,
    file: &HookFile,
    wanted: &[HookEntry],
    is_ours: IsOurs,
) -> Result<(), InstallError> {
    if let Some(mut open) = edits.open(&file.path)? {
        let after = reconcile(open.text.as_deref(), file, wanted, is_ours, &mut open.undo)?;
        edits.close(open, after);
    }
    Ok(())
}

/// The file's text once it has exactly the `wanted` entries of those that `is_ours` claims.
/// `None` is a file that does not exist.
pub(crate) fn reconcile(
    before: Option<&str>,
    file: &HookFile,
    wanted: &[HookEntry],
    is_ours: IsOurs,
    undo: &mut UndoRecord,
) -> Result<Option<String>, Diagnostic> {
    let has_bom = before.unwrap_or_default().starts_with(BOM);
    let mut text = before.unwrap_or_default().trim_start_matches(BOM);
    if wanted.is_empty() && !text.contains(SIGNATURE) {
        *undo = UndoRecord::default();
        return Ok(before.map(String::from));
    }
    if text.trim().is_empty() {
        *undo = match before {
            Some(_) => UndoRecord { was_blank: Some(text.into()), ..UndoRecord::default() },
            None => UndoRecord { created: true, ..UndoRecord::default() },
        };
        text = NEW_FILE;
    }

    let mut editor = Editor { json: parse(text, file)?, file, undo };
    match editor.reconcile(wanted, is_ours) {
        Ok(()) if wanted.is_empty() => editor.text_without_our_entries(has_bom),
        Ok(()) => Ok(Some(editor.text_with_our_entries(has_bom))),
        Err(error) => Err(error),
    }
    .map_err(|error| edit_refused(&file.path, &error_chain(&error)))
}

/// No more leniently than the harness would: it drops a file that it cannot read, hooks and all.
fn parse(text: &str, file: &HookFile) -> Result<JsonText, Diagnostic> {
    let source = Arc::new(SourceFile { path: file.path.display().to_string(), text: text.into() });
    let leniency = Leniency {
        comments: file.tolerates("comments"),
        trailing_commas: file.tolerates("trailing-commas"),
    };
    let json = JsonText::parse(text, leniency).map_err(|error| {
        unreadable(&error.kind().to_string(), &Span::at_offset(&source, error.range().start))
    })?;
    // The parser above also takes control characters in strings, and Unicode's other spaces.
    if leniency == Leniency::NONE
        && let Err(error) = serde_json::from_str::<IgnoredAny>(text)
    {
        let (line, column) = (error.line().max(1), error.column().max(1));
        let message = error.to_string();
        let without_place = message.split(" at line ").next().unwrap_or_default();
        return Err(unreadable(without_place, &Span { line, column, ..Span::start_of(&source) }));
    }
    Ok(json)
}

fn unreadable(why: &str, span: &Span) -> Diagnostic {
    let message = format!("the harness cannot read this file ({why}), so it was left alone");
    Diagnostic::error(Code::HarnessFileInvalid, message)
        .help("mend it, and run this again")
        .at(span)
}

struct Editor<'a> {
    json: JsonText,
    file: &'a HookFile,
    undo: &'a mut UndoRecord,
}

impl Editor<'_> {
    fn reconcile(&mut self, wanted: &[HookEntry], is_ours: IsOurs) -> Result<(), JsonEditError> {
        let keys = self.json.keys()?;
        if !wanted.is_empty()
            && let Some(allowed) = &self.file.only_keys
            && let Some(unknown) = keys.into_iter().find(|key| !allowed.contains(key))
        {
            return Err(JsonEditError::UnknownTopLevelKey(unknown));
        }
        let mut missing: Vec<&HookEntry> = wanted.iter().collect();
        let surplus = self.update_existing(&mut missing, is_ours)?;
        for (path, index) in surplus.into_iter().rev() {
            self.remove(&path, index)?;
        }
        if !wanted.is_empty() {
            self.add_members()?;
        }
        for entry in missing {
            let filled = self.json.append(&entry.list_path, &entry.json)?;
            self.remember_empty(filled);
        }
        Ok(())
    }

    fn remember_empty(&mut self, filled: Option<(KeyPath, String)>) {
        if let Some((path, former_text)) = filled {
            self.undo.was_empty.retain(|(empty, _)| *empty != path);
            self.undo.was_empty.push((path, former_text));
        }
    }

    fn add_members(&mut self) -> Result<(), JsonEditError> {
        let Some(members) = &self.file.members else { return Ok(()) };
        for (key, value) in serde_json::from_str::<Map<String, Value>>(members)? {
            if !self.json.keys()?.contains(&key) {
                let filled = self.json.add_if_absent(slice::from_ref(&key), &value)?;
                self.remember_empty(filled);
                self.undo.added_keys.insert(key);
            }
        }
        Ok(())
    }

    /// They stay if the user has since put hooks of their own in a file that had nothing.
    fn remove_members(&mut self) -> Result<(), JsonEditError> {
        let (keys, added) = (self.json.keys()?, &self.undo.added_keys);
        let had_nothing = self.undo.was_empty.iter().any(|(path, _)| path.is_empty());
        if had_nothing && keys.iter().any(|key| !added.contains(key)) {
            return Ok(());
        }
        for (position, _) in keys.iter().enumerate().rev().filter(|(_, key)| added.contains(*key)) {
            self.json.remove(&[], position, &mut self.undo.was_empty)?;
        }
        Ok(())
    }

    /// Updates our entries where they are, and takes them off `missing`. Returns the places of
    /// those that are not wanted.
    fn update_existing(
        &mut self,
        missing: &mut Vec<&HookEntry>,
        is_ours: IsOurs,
    ) -> Result<Vec<(KeyPath, usize)>, JsonEditError> {
        let mut surplus = Vec::new();
        for (path, items) in self.json.lists()? {
            for (index, item) in items.iter().enumerate() {
                let Some(wired) = command_in(item).filter(is_ours) else {
                    continue;
                };
                let wanted = missing.iter().position(|entry| is_same_hook(entry, &path, &wired));
                let (our_part, users_part) = split_handlers(item);
                match (wanted, users_part) {
                    (Some(position), _) if missing[position].json == our_part => {
                        missing.remove(position);
                    }
                    (_, Some(users_part)) => self.json.replace(&path, index, &users_part)?,
                    (Some(position), None) => {
                        self.json.replace(&path, index, &missing.remove(position).json)?;
                    }
                    (None, None) => surplus.push((path.clone(), index)),
                }
            }
        }
        Ok(surplus)
    }

    /// Keeps the entries after this one where they are, if their position matters.
    fn remove(&mut self, path: &[String], index: usize) -> Result<(), JsonEditError> {
        let placeholder =
            self.file.placeholder.as_deref().map(serde_json::from_str::<Value>).transpose()?;
        let items = self.json.items(path)?;
        if let Some(placeholder) = &placeholder
            && index + 1 < items.len()
        {
            self.undo.placeholders.insert(path.into());
            return self.json.replace(path, index, placeholder);
        }
        // Our placeholders just before it now have nothing to keep in place.
        let mut first = index;
        if self.undo.placeholders.contains(path) {
            while first > 0 && Some(&items[first - 1]) == placeholder.as_ref() {
                first -= 1;
            }
        }
        if !items[..first].iter().any(|item| Some(item) == placeholder.as_ref()) {
            self.undo.placeholders.remove(path);
        }
        for position in (first..=index).rev() {
            self.json.remove(path, position, &mut self.undo.was_empty)?;
        }
        Ok(())
    }

    fn text_with_our_entries(&mut self, has_bom: bool) -> String {
        let keeps_bom = has_bom && self.file.tolerates("bom");
        self.undo.bom_removed |= has_bom && !keeps_bom;
        with_bom_if(keeps_bom, &self.json.text)
    }

    /// Whichever scope leaves the file last puts it back as it was.
    fn text_without_our_entries(&mut self, has_bom: bool) -> Result<Option<String>, JsonEditError> {
        if !wired_commands(&self.json.text).is_empty() {
            return Ok(Some(with_bom_if(has_bom, &self.json.text)));
        }
        self.remove_members()?;
        let UndoRecord { created, was_blank, placeholders, bom_removed, .. } =
            std::mem::take(self.undo);
        self.undo.placeholders = placeholders;
        let is_empty = self.json.keys()?.is_empty();
        if is_empty && created {
            return Ok(None);
        }
        let text = match &was_blank {
            Some(blank) if is_empty => blank,
            _ => &self.json.text,
        };
        Ok(Some(with_bom_if(has_bom || bom_removed, text)))
    }
}

fn with_bom_if(has_bom: bool, text: &str) -> String {
    if has_bom { format!("{BOM}{text}") } else { text.into() }
}

/// Whether `entry` is the new form of the command that was found in the list at `path`.
fn is_same_hook(entry: &HookEntry, path: &[String], found: &WiredCommand) -> bool {
    if entry.list_path != path {
        return false;
    }
    let Some(wanted) = command_in(&entry.json) else { return false };
    wanted.native_hook == found.native_hook
        && wanted.fails_closed == found.fails_closed
        && (wanted.scope == HookScope::Projects) == (found.scope == HookScope::Projects)
}

/// An entry as we wrote it, and the entry without our handler if the user has added theirs to it.
fn split_handlers(entry: &Value) -> (Value, Option<Value>) {
    let (mut our_part, mut users_part) = (entry.clone(), None);
    for (key, value) in entry.as_object().into_iter().flatten() {
        let handlers = value.as_array().into_iter().flatten().cloned();
        let (ours, users): (Vec<_>, Vec<_>) =
            handlers.partition(|handler| command_in(handler).is_some());
        if !ours.is_empty() && !users.is_empty() {
            our_part[key] = ours.into();
            users_part.get_or_insert_with(|| entry.clone())[key] = users.into();
        }
    }
    (our_part, users_part)
}
