//! The reply to an event that the rules could not be run on.

use super::{Call, Request};
use crate::engine::{Decision, Kind, Verdict};
use crate::harness::Reply;
use crate::store::Index;

/// A notice, and a refusal if the event must not go unchecked. The codec words it if it can; else
/// its stored bytes stand in.
pub fn reply(call: &Call, cause: &str, seen: Option<&str>) -> Option<Reply> {
    let Call { request, parts, .. } = call;
    let index = parts.salvaged_index();
    let native = seen.or(request.event.as_deref());
    let advice = if parts.rebuild_failed() { " Run `style sync`." } else { "" };
    let mut verdict = Verdict::notice(&match request.native_hook {
        Some(_) => format!("style: {cause}."),
        None => format!("style: rules were not applied to this event: {cause}.{advice}"),
    });
    let refusal = index.as_deref().zip(native).and_then(|(index, native)| {
        refusal(request, index, native, cause).filter(|_| request.native_hook.is_none())
    });
    if refusal.is_some() {
        verdict.decision = Decision::Deny;
        verdict.reason = refusal;
    }
    let worded = parts
        .codec()
        .and_then(|codec| codec.encode(native.unwrap_or_default(), "", &verdict, None));
    worded.map(|(reply, _)| reply).ok().or_else(|| {
        let mut stored = index?.fallbacks().ok()?.into_iter();
        let stored = stored.find(|stored| native.is_none_or(|native| stored.native == native))?;
        Some(stored.refusal.filter(|_| verdict.reason.is_some()).unwrap_or(stored.notice))
    })
}

fn refusal(request: &Request, index: &Index, native: &str, cause: &str) -> Option<String> {
    let events = index.header.events.iter().filter(|(name, ..)| name == native);
    let mut kinds = events.map(|(_, kind, _)| kind);
    if kinds.clone().any(|kind| index.header.closed_kinds.contains(kind)) {
        return Some(format!("style could not check this, and a rule fails closed: {cause}."));
    }
    let is_gated = kinds.any(|kind| *kind == Kind::ToolPre)
        && crate::gate::has_open_task(&request.home, &request.scope);
    is_gated.then(|| {
        format!(
            "style could not check this, and a gated task is open: {cause}. The user can run `style sync`, or `style loop cancel`."
        )
    })
}
