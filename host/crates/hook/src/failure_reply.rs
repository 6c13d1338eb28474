//! The reply to an event that the rules could not be run on: a notice, and a refusal if the event
//! must not go unchecked.

use style_engine::harness::Reply;
use style_engine::{Decision, Kind, Verdict};
use style_store::checkouts::ProjectFinder;
use style_store::{HookScope, Index, Scope};
use style_text::{error_chain, head, printable};

use crate::call::Call;
use crate::error::{HookError, catch_panic};
use crate::log::CallLog;
use crate::output::MAX_CAUSE_CHARS;
use crate::rules::ChangeCheck;
use crate::select::SessionFinder;
use crate::{Output, notices};

/// What went wrong, as the user is told it.
struct Failure<'a> {
    cause: String,
    /// The harness's name for the event, if it is known.
    native: Option<&'a str>,
    /// Whether some rules could not be loaded, which `style sync` repairs.
    needs_sync: bool,
}

impl<'a> Failure<'a> {
    fn new(error: &HookError, native: Option<&'a str>) -> Self {
        let cause = printable(head(&error_chain(error), MAX_CAUSE_CHARS));
        Self { cause, native, needs_sync: matches!(error, HookError::LoadRules(_)) }
    }
}

/// The whole answer to a call that has failed. What has panicked once may do so again, so each
/// step here is guarded.
pub(crate) fn for_error(call: &Call, error: &HookError, log: &mut CallLog) -> Output {
    if let (HookError::NotApproved(what), HookScope::One(scope)) = (error, &call.request.scope)
        && let Ok(Some(output)) = catch_panic(|| Ok(notices::not_approved(call, scope, what, log)))
    {
        return output;
    }
    let Ok(Some(scope)) = catch_panic(|| Ok(affected_scope(call))) else {
        return Output::default();
    };
    log.note_error(&scope, error);
    let reply = catch_panic(|| Ok(reply(call, &scope, error)));
    let mut output = Output::from(reply.ok().flatten().unwrap_or_default());
    if !output.refuses_by_exit_code() {
        output.add_to_stderr(head(&error_chain(error), MAX_CAUSE_CHARS));
    }
    output
}

/// What stands in for the verdict of one scope's rules, while the call goes on.
pub(crate) fn verdict_for_scope(
    call: &Call,
    scope: &Scope,
    index: Option<&Index>,
    error: &HookError,
    native: &str,
) -> Verdict {
    verdict(call, scope, index, &Failure::new(error, Some(native)))
}

/// The hook entry for all projects has none outside them, and says nothing there.
fn affected_scope(call: &Call) -> Option<Scope> {
    if let HookScope::One(scope) = &call.request.scope {
        return Some(scope.clone());
    }
    let finder = SessionFinder::new(call, None);
    finder.scopes(&mut ProjectFinder::new(call.home())).into_iter().find(|scope| {
        matches!(finder.likeliest_place(scope), Some(place) if place.lock_file(call.home()).exists())
    })
}

/// The codec words the reply if it can. Otherwise its bytes in the index stand in.
fn reply(call: &Call, scope: &Scope, error: &HookError) -> Option<Reply> {
    let mut failure = Failure::new(error, error.native_event().or(call.request.event.as_deref()));
    let finder = SessionFinder::new(call, None);

    let mut rules = call.loader.loaded_rules_of(scope);
    if rules.is_none() && !failure.needs_sync {
        match catch_panic(|| finder.located_rules(scope, ChangeCheck::Quick)) {
            Ok(located_rules) => rules = located_rules.map(|located_rules| located_rules.rules),
            Err(HookError::LoadRules(_) | HookError::Panic(_)) => failure.needs_sync = true,
            Err(_) => {}
        }
    }
    // Even an outdated index can say which events must not go unchecked.
    let stored_index;
    let index = match &rules {
        Some(rules) => Some(&rules.index),
        None => {
            let place = finder.likeliest_place(scope);
            stored_index = place.and_then(|place| call.loader.stored_index(&place));
            stored_index.as_ref()
        }
    };

    let verdict = verdict(call, scope, index, &failure);
    if let Some(reply) = encode(call, failure.native.unwrap_or_default(), &verdict) {
        return Some(reply);
    }
    stored_reply(index?, failure.native, &verdict)
}

fn encode(call: &Call, native: &str, verdict: &Verdict) -> Option<Reply> {
    let codec = call.loader.codec().ok()?;
    // The reply to a crash is worded before anything has gone wrong, and given later.
    if codec.keeps_exit_code {
        return codec.encode_ahead(native, verdict).ok();
    }
    let (reply, _) = codec.encode(native, "", verdict, None).ok()?;
    Some(reply)
}

fn stored_reply(index: &Index, native: Option<&str>, verdict: &Verdict) -> Option<Reply> {
    let mut all = index.fallbacks().ok()?.into_iter();
    let replies = match native {
        Some(native) => all.find(|replies| replies.native == native)?,
        None => all.next()?,
    };
    match replies.refusal {
        Some(refusal) if verdict.reason.is_some() => Some(refusal),
        _ => Some(replies.notice),
    }
}

fn verdict(call: &Call, scope: &Scope, index: Option<&Index>, failure: &Failure) -> Verdict {
    let Failure { cause, native, needs_sync } = failure;
    if call.request.native_hook.is_some() {
        return Verdict::notice(&format!("style: {cause}."));
    }
    let advice = if *needs_sync { " Run `style sync`." } else { "" };
    let mut verdict =
        Verdict::notice(&format!("style: rules were not applied to this event: {cause}.{advice}"));
    if let (Some(index), Some(native)) = (index, native)
        && let Some((decision, reason)) = refusal(call, scope, index, native, cause)
    {
        (verdict.decision, verdict.reason) = (decision, Some(reason));
    }
    verdict
}

/// `None` if the event may go ahead unchecked.
fn refusal(
    call: &Call,
    scope: &Scope,
    Index { header, .. }: &Index,
    native: &str,
    cause: &str,
) -> Option<(Decision, String)> {
    let mut events = header.events.iter().filter(|(name, ..)| name == native);
    if events.clone().any(|(_, kind, _)| header.closed_kinds.contains(kind)) {
        let reason = format!("style could not check this, and a rule fails closed: {cause}.");
        return Some((Decision::Deny, reason));
    }
    let (.., capabilities) = events.find(|(_, kind, _)| *kind == Kind::ToolPre)?;
    if style_loop::has_open_task(call.home(), scope) {
        let reason = format!(
            "style could not check this, and a gated task is open: {cause}. The user can run \
             `style sync`, or `style loop cancel`."
        );
        return Some((Decision::Deny, reason));
    }
    if !header.fails_asking {
        return None;
    }
    let reason = format!(
        "style could not check this against the rules that refuse: {cause}. If it happens again, \
         the user can run `style doctor`."
    );
    Some((if capabilities.ask { Decision::Ask } else { Decision::Deny }, reason))
}
