//! The reply to an event that the rules could not be run on.

use style_engine::harness::Reply;
use style_engine::{Decision, Kind, Verdict};
use style_store::checkouts::ProjectFinder;
use style_store::{HookScope, Index, Place, Scope};
use style_text::{head, printable};

use super::rules::GLANCE;
use super::{Call, MAX_CAUSE_CHARS};

/// The scopes that the failure concerns. The entry for all projects has none outside them.
pub(crate) fn scopes(call: &Call) -> Vec<Scope> {
    let mut scopes = call.scopes(None, &mut ProjectFinder::new(&call.request.home));
    if call.request.scope == HookScope::Projects {
        scopes.retain(|scope| {
            place_of(call, scope, None)
                .is_some_and(|place| place.lock_file(&call.request.home).exists())
        });
    }
    scopes
}

/// A notice, and a refusal if the event must not go unchecked. The codec words it if it can; else
/// its stored bytes stand in.
pub(crate) fn reply(call: &Call, scope: &Scope, cause: &str, seen: Option<&str>) -> Option<Reply> {
    let Call { request, parts, .. } = call;
    let mut rules = parts.loaded().into_iter().find(|rules| rules.place.scope == *scope);
    if rules.is_none() && !parts.has_failed() {
        rules = call.session_venue(scope, None, GLANCE).ok().flatten().map(|(_, rules)| rules);
    }
    let stored = rules.is_none().then(|| stored_index(call, scope, None)).flatten();
    let index = rules.as_ref().map(|rules| &rules.index).or(stored.as_ref());
    let native = seen.or(request.event.as_deref());
    let verdict = verdict(call, scope, index, cause, native);
    // This may be worded before anything has gone wrong, and be given later.
    let worded = parts.codec().and_then(|codec| match native.unwrap_or_default() {
        native if codec.keeps_exit_code => Ok(codec.encode_ahead(native, &verdict)?),
        native => Ok(codec.encode(native, "", &verdict, None)?.0),
    });
    worded.ok().or_else(|| {
        let mut stored = index?.fallbacks().ok()?.into_iter();
        let stored = stored.find(|stored| native.is_none_or(|native| stored.native == native))?;
        Some(stored.refusal.filter(|_| verdict.reason.is_some()).unwrap_or(stored.notice))
    })
}

fn place_of(call: &Call, scope: &Scope, cwd: Option<&str>) -> Option<Place> {
    match scope {
        Scope::User => Some(Place::USER),
        Scope::Project(_) => call.checkouts(scope, cwd).next().map(|checkout| checkout.place),
    }
}

/// Any index whose header can still say which events must not go unchecked.
pub(crate) fn stored_index(call: &Call, scope: &Scope, cwd: Option<&str>) -> Option<Index> {
    call.parts.stored_index(&place_of(call, scope, cwd)?)
}

pub(crate) fn verdict(
    call: &Call,
    scope: &Scope,
    index: Option<&Index>,
    cause: &str,
    native: Option<&str>,
) -> Verdict {
    let cause = printable(head(cause, MAX_CAUSE_CHARS));
    if call.request.native_hook.is_some() {
        return Verdict::notice(&format!("style: {cause}."));
    }
    let advice = if call.parts.has_failed() { " Run `style sync`." } else { "" };
    let mut verdict =
        Verdict::notice(&format!("style: rules were not applied to this event: {cause}.{advice}"));
    if let Some((decision, reason)) =
        index.zip(native).and_then(|(index, native)| refusal(call, scope, index, native, &cause))
    {
        (verdict.decision, verdict.reason) = (decision, Some(reason));
    }
    verdict
}

fn refusal(
    call: &Call,
    scope: &Scope,
    index: &Index,
    native: &str,
    cause: &str,
) -> Option<(Decision, String)> {
    let mut events = index.header.events.iter().filter(|(name, ..)| name == native);
    if events.clone().any(|(_, kind, _)| index.header.closed_kinds.contains(kind)) {
        return Some((
            Decision::Deny,
            format!("style could not check this, and a rule fails closed: {cause}."),
        ));
    }
    let (.., can) = events.find(|(_, kind, _)| *kind == Kind::ToolPre)?;
    if style_loop::has_open_task(&call.request.home, scope) {
        let reason = format!(
            "style could not check this, and a gated task is open: {cause}. The user can run `style sync`, or `style loop cancel`."
        );
        return Some((Decision::Deny, reason));
    }
    let reason = format!(
        "style could not check this against the rules that refuse: {cause}. If it happens again, the user can run `style doctor`."
    );
    index
        .header
        .fails_asking
        .then_some((if can.ask { Decision::Ask } else { Decision::Deny }, reason))
}
