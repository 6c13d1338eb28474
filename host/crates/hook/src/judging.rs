//! Puts one event before the rules of each place that it concerns, and joins their verdicts.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::rc::Rc;

use anyhow::Result;
use style_engine::{Cap, Decision, Entry, Event, EventContext, Target, Verdict};
use style_runtime::bystander::EmptyWorld;
use style_runtime::{Effects, Failure, RuleSite, Runtime};
use style_store::checkouts::{CheckoutFinder, ProjectCheckout, ProjectFinder, sibling_worktrees};
use style_store::{HookScope, Installation, Scope, duplicate_hooks};
use style_wasm::Decoded;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::rules::{GLANCE, Rules};
use super::venue::Reach;
use super::{Call, CallLog, Output, last_resort, reminders};

struct Judging<'a> {
    call: &'a Call<'a>,
    journal: &'a mut CallLog,
    decoded: Decoded,
    verdict: Verdict,
    /// Those that have had their turn. The first words the reply.
    heard: Vec<(Rc<RuleSite>, Rc<Rules>)>,
    /// The scopes that the other entry answers for.
    yielded: BTreeSet<Scope>,
    reach: Option<Reach>,
    depth: usize,
}

/// `None` if no rules apply here.
pub(crate) fn answer(call: &Call, journal: &mut CallLog) -> Result<Option<Output>, Failure> {
    let codec = call.parts.codec().map_err(super::early)?;
    let decoded = codec.decode(call.payload, call.request.event.as_deref(), None)?;
    let mut judging = Judging {
        call,
        journal,
        depth: if decoded.event.kind.has_tool() { GLANCE } else { usize::MAX },
        decoded,
        verdict: Verdict { decision: Decision::Pass, reason: None, context: None, notice: None },
        heard: Vec::new(),
        yielded: BTreeSet::new(),
        reach: None,
    };
    let mut projects = ProjectFinder::new(&call.request.home);
    let cwd = judging.decoded.event.cwd.clone();
    for scope in call.scopes(cwd.as_deref(), &mut projects) {
        match call.session_venue(&scope, cwd.as_deref(), judging.depth) {
            Ok(Some((venue, rules))) => judging.hear(venue, rules)?,
            Ok(None) => {}
            Err(error) => judging.do_without(&scope, &error),
        }
    }
    if judging.decoded.event.tool.is_some() && judging.verdict.decision != Decision::Deny {
        for checkout in judging.touched_checkouts(&mut projects) {
            match call.parts.rules(&checkout.place, GLANCE) {
                Ok(Some(rules)) => {
                    judging
                        .hear(RuleSite::in_checkout(&call.request.home, checkout, false), rules)?;
                }
                Ok(None) => {}
                Err(error) => judging.do_without(&checkout.place.scope, &error),
            }
        }
    }
    judging.reply()
}

impl Judging<'_> {
    fn hear(&mut self, venue: RuleSite, rules: Rc<Rules>) -> Result<(), Failure> {
        let scope = &rules.place.scope;
        if self.verdict.decision == Decision::Deny || !self.claim(&venue, &rules) {
            return Ok(());
        }
        let call = self.call;
        let runtime = runtime(call, &venue, &rules)?;
        if self.heard.is_empty()
            && let Some(decoded) = runtime.decode_again(
                call.payload,
                call.request.event.as_deref(),
                &self.decoded.event,
            )?
        {
            self.decoded = decoded;
        }
        self.journal.note_venue(call, &venue);
        let event = &self.decoded.event;
        let cap = rules.index.header.settings.cap;
        let used = self
            .verdict
            .context
            .as_ref()
            .map_or(0, |text| cap.measure(text) + Cap::SEPARATOR.len());
        let session =
            self.heard.iter().find(|(one, _)| one.is_session && one.place.scope == *scope);
        let mut reach = self.reach.take();
        let decided = runtime.decide_with(event, used, |cx| {
            if *scope != Scope::User {
                reach.get_or_insert_with(|| Reach::of(cx));
            }
            let mut entries = entries(call, &rules, cx)?;
            if !venue.is_session {
                let judged =
                    session.map(|(_, rules)| self::entries(call, rules, cx)).transpose()?;
                entries.retain(|entry| is_for_visit(entry, judged.as_deref().unwrap_or_default()));
            }
            Ok(entries)
        });
        self.reach = reach;
        match decided {
            Ok(mut decided) => {
                if venue.is_session && runtime.capabilities(event).notice {
                    reminders::add_due(
                        call,
                        &venue,
                        &rules,
                        event,
                        &mut decided.verdict,
                        self.journal,
                    );
                }
                join(&mut self.verdict, decided.verdict.clone());
                self.journal.note_decided(scope, decided);
            }
            Err(failure) => {
                self.journal.note_failure(scope, &failure.message);
                let excuse = last_resort::verdict(
                    call,
                    scope,
                    Some(&rules.index),
                    &failure.message,
                    Some(&event.native),
                );
                join(&mut self.verdict, excuse);
            }
        }
        self.heard.push((venue.into(), rules));
        Ok(())
    }

    /// Whether it is for this entry to answer for the venue's scope.
    fn claim(&mut self, venue: &RuleSite, rules: &Rules) -> bool {
        let scope = &rules.place.scope;
        if *scope == Scope::User || self.heard.iter().any(|(one, _)| one.place.scope == *scope) {
            return true;
        }
        let request = self.call.request;
        let entry = match request.scope {
            HookScope::One(_) => duplicate_hooks::HookEntry::Project,
            HookScope::Projects => duplicate_hooks::HookEntry::User,
        };
        let mut key = Xxh3Default::new();
        (xxh3_128(self.call.payload), &request.harness, std::env::current_dir().ok())
            .hash(&mut key);
        (scope.to_string(), venue.is_session, rules.setting()).hash(&mut key);
        let is_ours = !self.yielded.contains(scope)
            && duplicate_hooks::should_judge(&request.home.state_dir(), key.digest128(), entry);
        if !is_ours {
            self.yielded.insert(scope.clone());
        }
        is_ours
    }

    /// For a place whose rules cannot be loaded. It must not take the others' refusals with it.
    fn do_without(&mut self, scope: &Scope, error: &anyhow::Error) {
        let (call, event, cause) = (self.call, &self.decoded.event, format!("{error:#}"));
        self.journal.note_failure(scope, &cause);
        let index = last_resort::stored_index(call, scope, event.cwd.as_deref());
        join(
            &mut self.verdict,
            last_resort::verdict(call, scope, index.as_ref(), &cause, Some(&event.native)),
        );
    }

    /// Those that hold a file of the call, and have not had their turn.
    fn touched_checkouts(&mut self, projects: &mut ProjectFinder) -> Vec<ProjectCheckout> {
        let request = self.call.request;
        let mut reach = match (self.reach.take(), &request.scope) {
            (Some(reach), _) => reach,
            (None, HookScope::One(_)) => return Vec::new(),
            (None, HookScope::Projects) => {
                let world = EmptyWorld::new(&request.home);
                Reach::of(&EventContext::new(&self.decoded.event, &world, false))
            }
        };
        reach.include_deleted(|| {
            let known = match &request.scope {
                HookScope::One(scope) => Installation::all_of(&request.home, scope),
                HookScope::Projects => Installation::all(&request.home),
            };
            known.into_iter().map(|one| one.record.root)
        });
        let mut found = Vec::new();
        for (venue, _) in &self.heard {
            let Some((own, checkouts)) = &venue.checkout else { continue };
            reach.include_deleted(|| sibling_worktrees(&own.real_root));
            reach.dirs.iter().for_each(|dir| drop(checkouts.holders(dir)));
            found.extend(checkouts.others());
        }
        if request.scope == HookScope::Projects {
            let is_done = |scope: &Scope| {
                self.yielded.contains(scope)
                    || self.heard.iter().any(|(one, _)| one.place.scope == *scope)
            };
            for scope in
                projects.around(reach.dirs.iter().cloned()).iter().filter(|one| !is_done(one))
            {
                let finder = CheckoutFinder::new(&request.home, scope);
                found.extend(reach.dirs.iter().flat_map(|dir| finder.all_around(dir)));
            }
        }
        let mut seen = BTreeSet::new();
        found.retain(|one| seen.insert((one.place.scope.clone(), one.real_root.clone())));
        found
    }

    fn reply(mut self) -> Result<Option<Output>, Failure> {
        let Decoded { event, reply_hint } = &self.decoded;
        self.verdict.escape_for_terminal();
        let reply = match self.heard.first() {
            Some((venue, rules)) => {
                runtime(self.call, venue, rules)?.encode(event, reply_hint, &self.verdict)
            }
            None if self.verdict.notice.is_some() => {
                let codec = self.call.parts.codec().map_err(super::early)?;
                let encoded = codec.encode(&event.native, reply_hint, &self.verdict, None);
                encoded.map(|(reply, _)| reply).map_err(anyhow::Error::from)
            }
            None => return Ok((!self.yielded.is_empty()).then(Output::default)),
        };
        let mut output =
            Output::from(reply.map_err(|error| Failure::at(Some(&event.native), &error))?);
        // Such a refusal has its reason on stderr.
        if output.exit_code == 0 {
            self.journal.complaints().for_each(|complaint| output.complain(complaint));
        }
        self.journal.note_event(self.decoded.event);
        Ok(Some(output))
    }
}

fn runtime<'a>(
    call: &'a Call,
    venue: &'a RuleSite,
    rules: &'a Rules,
) -> Result<Runtime<'a>, Failure> {
    Ok(Runtime {
        home: &call.request.home,
        scope: &rules.place.scope,
        codec: call.parts.codec().map_err(super::early)?,
        library: &call.parts.library,
        index: &rules.index,
        venue: Some(venue),
        effects: Effects::Live,
    })
}

/// From a new index if the old one is damaged there. No rule has run yet.
pub(crate) fn entries<'r>(
    call: &Call,
    rules: &'r Rules,
    cx: &EventContext,
) -> Result<Vec<&'r Entry>> {
    let Event { kind, .. } = cx.event;
    let index = rules.replacement.get().unwrap_or(&rules.index);
    (index.entries(*kind, Some(cx)))
        .or_else(|_| Ok(call.parts.replace_index(rules)?.entries(*kind, Some(cx))?))
}

/// A file rule, unless the session's own checkout has it too and has applied it to all files.
fn is_for_visit(entry: &Entry, judged: &[&Entry]) -> bool {
    matches!(&entry.rule.target, Target::File { paths, .. } if paths.starts_in_project() || !judged.contains(&entry))
}

fn join(all: &mut Verdict, one: Verdict) {
    let weight = |decision| {
        [Decision::Pass, Decision::Ask, Decision::Deny].iter().position(|it| *it == decision)
    };
    let append = |all: &mut Option<String>, one: Option<String>, separator: &str| {
        *all = match (all.take(), one) {
            (Some(first), Some(second)) if first != second => Some(first + separator + &second),
            (first, second) => first.or(second),
        };
    };
    if weight(one.decision) > weight(all.decision) {
        (all.decision, all.reason) = (one.decision, one.reason);
    } else if one.decision == all.decision {
        append(&mut all.reason, one.reason, "\n");
    }
    append(&mut all.context, one.context, Cap::SEPARATOR);
    append(&mut all.notice, one.notice, "\n");
}
