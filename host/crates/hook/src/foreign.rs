//! A call from a harness that runs the hooks in another's files, with payloads of its own.

use std::hash::Hash;

use style_engine::Verdict;
use style_store::checkouts::ProjectFinder;
use style_store::duplicate_hooks::{HookEntry, should_judge};
use style_store::markers::Marker;
use style_store::{HookScope, Scope};
use style_text::{excerpt, printable};
use style_wasm::{CodecSource, Sender};
use xxhash_rust::xxh3::Xxh3Default;

use crate::call::Call;
use crate::log::CallLog;
use crate::rules::ChangeCheck;
use crate::select::{LocatedRules, SessionFinder};
use crate::{Output, Request};

pub(crate) fn answer(call: &Call, sender: &Sender, log: &mut CallLog) -> Output {
    let has_codec = matches!(CodecSource::find(&sender.id, &call.home().codecs_dir()), Ok(Some(_)));
    if !has_codec || call.request.wired_harness.is_some() {
        return tell_of_missing_codec(call, sender, log).unwrap_or_default();
    }
    // The exit code is mapped once, by the call that the harness made.
    let own = Request { harness: sender.id.clone(), refusal_code: None, ..call.request.clone() };
    let own_rules = Vec::from_iter(rules_of_session(&Call::new(&own, call.payload, true)));
    if !own_rules.is_empty() && own_rules.iter().all(Option::is_some) {
        tracing::debug!(harness = sender.id, "its own hooks judge this event");
        return Output::default();
    }
    let is_called_twice = is_wired_twice(call);
    if is_called_twice && !toggle_claim(call) {
        tracing::debug!("the other hook file's entry has judged this event");
        return Output::default();
    }
    let wired_harness = Some(call.loader.harness().into());
    let output = crate::answer(&Request { wired_harness, ..own }, call.payload);
    // A harness may run no more hooks after a refusal, and the claim must not let a retry through.
    if is_called_twice && output.refuses_call {
        toggle_claim(call);
    }
    output
}

/// For each scope that the hook entry answers for, the rules that it has for the call's harness.
fn rules_of_session(call: &Call) -> impl Iterator<Item = Option<LocatedRules>> {
    let finder = SessionFinder::new(call, None);
    let scopes = finder.scopes(&mut ProjectFinder::new(call.home()));
    scopes.into_iter().map(move |scope| finder.located_rules(&scope, ChangeCheck::Quick).ok()?)
}

/// A project may have the same line in two files. Only the harness that they are for runs it once.
fn is_wired_twice(call: &Call) -> bool {
    matches!(call.request.scope, HookScope::One(Scope::Project(_)))
        && rules_of_session(call).flatten().any(|located| {
            located.rules.status.hook_files.iter().filter(|file| file.exists()).count() > 1
        })
}

/// True if this leaves a claim on the event, and false if it takes one away.
fn toggle_claim(call: &Call) -> bool {
    let mut key = Xxh3Default::new();
    (call.payload, call.request.scope.to_string()).hash(&mut key);
    should_judge(&call.home().state_dir(), key.digest128(), HookEntry::Either)
}

/// Once a session. A refusal here would lock the user out of a program that we do not understand.
fn tell_of_missing_codec(call: &Call, sender: &Sender, log: &mut CallLog) -> Option<Output> {
    let finder = SessionFinder::new(call, None);
    let scope = finder.scopes(&mut ProjectFinder::new(call.home())).into_iter().next()?;
    let cause = printable(&format!(
        "this event is from {}, for which there is no codec, so no rule is enforced there",
        sender.title
    ));
    let advice = format!("`style plugin add FILE` adds a codec for {}", excerpt(&sender.id));
    let verdict = Verdict::notice(&format!("style: {cause}. {advice}."));
    let (reply, _) = call.loader.codec().ok()?.encode(&sender.native, "", &verdict, None).ok()?;
    if let Some(session) = &sender.session_id
        && !reply.stdout.is_empty()
        && !Marker::user_told(&call.home().state_dir(), &scope, session, &cause)
            .set()
            .unwrap_or(true)
    {
        return None;
    }
    log.note_problem(&scope, &cause);
    let mut output = Output::from(reply);
    output.add_to_stderr(&cause);
    Some(output)
}
