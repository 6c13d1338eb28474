//! Keeps a session's history. A call enters it when it ends, since one that starts may yet be refused.

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::file_changes::FileChanges;
use crate::git::{Snapshot, WorkTree};
use crate::session::{History, Moment, call_identity};
use crate::watches::{Sighting, Watch, Watches, file_sightings, watched_root};
use crate::{Access, Activity, EventContext, Kind, ToolCall};

impl Watches {
    /// Before the rules see the event.
    pub(super) fn note_arrival(&self, cx: &EventContext) {
        let is_prompt = cx.event.is_users_prompt();
        let is_start = cx.event.kind == Kind::SessionStart;
        let compares =
            self.compares_with_session || self.compares_with_turn || self.asks_for_writes;
        if !(is_prompt || is_start || (compares && cx.event.kind == Kind::ToolPre)) {
            return;
        }
        let looks_for_writes = self.asks_for_writes
            || self.all.iter().any(|watch| watch.is_ordered_with_writes && is_about_prompts(watch));
        let changes = FileChanges::look_if(is_prompt && looks_for_writes, self, cx);
        let mut history = History::default();
        cx.update_session(|session| {
            if !session.history.has_begun() {
                session.history.began_late = session.has_begun(cx.event);
                session.history.tick();
            }
            changes.note_before_now(&mut session.history, cx);
            if is_prompt {
                session.history.begin_turn();
            }
            if compares {
                history = session.history.clone();
            }
        });
        if compares {
            self.take_first_snapshots(&history, cx);
        }
    }

    /// A failure leaves none, which a rule takes to mean that all uncommitted work may be new.
    fn take_first_snapshots(&self, history: &History, cx: &EventContext) {
        let root = watched_root(cx);
        let tree = history.tree(&root).cloned().unwrap_or_default();
        let is_in_git = WorkTree::of_project(cx.world).is_some();
        let lacks_session = is_in_git && self.compares_with_session && tree.session.is_none();
        let lacks_turn = is_in_git && self.compares_with_turn && tree.turn.is_none();
        let (mut session, mut turn, mut latest) = (None, None, None);
        if lacks_session || lacks_turn {
            let now = Snapshot::take(&root, &self.paths.changed, cx.world).ok();
            let unknown = Snapshot::of_commit(&root, cx.world).ok();
            let missed_start = history.was_lost || history.began_late;
            session = if missed_start { unknown.clone() } else { now.clone() };
            turn = if missed_start && history.turn_start == 0 { unknown } else { now };
        }
        if self.asks_for_writes && tree.latest.is_none() {
            latest = Snapshot::take(&root, &self.paths.written, cx.world).ok();
        }
        if session.is_none() && latest.is_none() {
            return;
        }
        cx.update_session(|state| {
            let tree = state.history.tree_mut(&root);
            for (kept, taken, is_wanted) in [
                (&mut tree.session, &session, lacks_session),
                (&mut tree.turn, &turn, lacks_turn),
                (&mut tree.latest, &latest, true),
            ] {
                if is_wanted && kept.is_none() {
                    kept.clone_from(taken);
                }
            }
        });
    }

    /// After the rules have let the event go ahead.
    pub(super) fn note_event(&self, cx: &EventContext) {
        match (cx.event.kind, cx.call()) {
            (Kind::PromptSubmitted, _) => self.note_prompt(cx),
            (Kind::ToolPre, Some(call)) => self.note_start(call, cx),
            (Kind::ToolPost | Kind::ToolError, Some(call)) => self.note_end(call, cx),
            _ => {}
        }
    }

    fn note_prompt(&self, cx: &EventContext) {
        let Some(prompt) = cx.event.prompt.as_ref().filter(|prompt| prompt.from_user) else {
            return;
        };
        let matching = Vec::from_iter(self.all.iter().filter(|watch| {
            matches!(&watch.activity, Activity::Prompt(pattern) if pattern.is_match(&prompt.text) == Ok(true))
        }));
        if matching.is_empty() {
            return;
        }
        cx.update_session(|session| {
            let history = &mut session.history;
            if !history.is_scheduled(text_digest(&prompt.text)) {
                let moment = Moment::at(history.tick());
                for watch in &matching {
                    history.marks.entry(watch.key).or_default().note(moment, None);
                }
            }
        });
    }

    fn seen_in(&self, cx: &EventContext) -> Vec<(&Watch, Vec<Sighting>)> {
        let each = self.all.iter().map(|watch| (watch, watch.activity.sightings(cx)));
        each.filter(|(_, sightings)| !sightings.is_empty()).collect()
    }

    fn note_start(&self, call: &ToolCall, cx: &EventContext) {
        let mut scheduled = Vec::new();
        if call.categories.iter().any(|category| category == "schedule")
            && self.all.iter().any(is_about_prompts)
        {
            texts_in(&serde_json::from_str(&call.input).unwrap_or_default(), &mut scheduled);
        }
        let seen = self.seen_in(cx);
        if seen.is_empty() && scheduled.is_empty() {
            return;
        }
        let is_ordered = seen.iter().any(|(watch, _)| watch.is_ordered_with_writes);
        let changes = FileChanges::look_if(is_ordered, self, cx);
        cx.update_session(|session| {
            changes.note_before_now(&mut session.history, cx);
            session.history.begin_call(call_identity(call));
            scheduled.iter().for_each(|text| session.history.note_scheduled(*text));
        });
    }

    fn note_end(&self, call: &ToolCall, cx: &EventContext) {
        let (seen, written) = (self.seen_in(cx), self.written_outside_git(cx));
        let is_ordered = seen.iter().any(|(watch, _)| watch.is_ordered_with_writes);
        if seen.is_empty() && written.is_empty() && !self.orders_writes {
            return;
        }
        let changes = FileChanges::look_if(is_ordered || self.orders_writes, self, cx);
        let script = cx.script();
        let needs_result = seen.iter().any(|(watch, _)| watch.needs_result);
        let proved = script.as_ref().filter(|_| needs_result).and_then(|script| {
            let status = script.analysis.status;
            if cx.world.exit_code()? == 0 { status.passed } else { status.blamed }
        });
        cx.update_session(|session| {
            let history = &mut session.history;
            let whole = history.end_call(call_identity(call));
            for (watch, sightings) in &seen {
                let marks = history.marks.entry(watch.key).or_default();
                for sighting in sightings {
                    let moment = Moment { step: *sighting.steps.end(), ..whole };
                    match (&sighting.file, script.as_ref().zip(sighting.command)) {
                        (Some(file), _) if watch.activity.is_write() => {
                            marks.note_write(moment, cx.world.roots().display(file))
                        }
                        (_, Some((script, command))) => {
                            marks.note(moment, script.analysis.proofs.result_of(command, proved))
                        }
                        _ => marks.note(moment, None),
                    }
                }
            }
            changes.note_during(whole, history, cx);
            history.written.extend(&written);
            history.written_in_turn.extend(&written);
        });
    }

    fn written_outside_git(&self, cx: &EventContext) -> Vec<String> {
        if self.paths.changed.is_empty()
            || !cx.touched_files().files.iter().any(|file| file.is_written())
            || WorkTree::of_project(cx.world).is_some()
        {
            return Vec::new();
        }
        let sightings =
            self.paths.changed.iter().flat_map(|paths| file_sightings(paths, &Access::WRITE, cx));
        sightings.filter_map(|sighting| Some(sighting.file?.to_string_lossy().into())).collect()
    }
}

fn is_about_prompts(watch: &Watch) -> bool {
    matches!(watch.activity, Activity::Prompt(_))
}

fn text_digest(text: &str) -> u64 {
    xxh3_64(text.trim().as_bytes())
}

/// Which member of a call's input is its prompt, only the harness knows.
fn texts_in(value: &Value, digests: &mut Vec<u64>) {
    match value {
        Value::String(text) => digests.push(text_digest(text)),
        Value::Array(items) => items.iter().for_each(|item| texts_in(item, digests)),
        Value::Object(members) => members.values().for_each(|item| texts_in(item, digests)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
