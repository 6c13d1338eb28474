//! What the user is told once a session: that rules are waiting for `style sync`.

use style_engine::{Event, Kind, Verdict};
use style_store::checkouts::ProjectCheckout;
use style_store::markers::Marker;
use style_store::{Home, Scope};
use style_text::{printable, shell_word};
use style_wasm::{Decoded, Registry};

use crate::Output;
use crate::call::Call;
use crate::error::NotApproved;
use crate::log::CallLog;
use crate::rules::Waiting;
use crate::select::{LocatedRules, SessionFinder};

const CHANGED: &str = "style: this project's rules have changed since you approved them. What is \
                       uncommitted, runs something or weakens a refusal waits for `style sync`.";
const UNAPPROVED: &str = "style: this project's rules have not been approved on this machine. Only \
                          those that are committed and run nothing are in force. Run `style sync` \
                          to review them.";

/// The whole answer to a call for something that is not approved. `None` if the event cannot be
/// read.
pub(crate) fn not_approved(
    call: &Call,
    scope: &Scope,
    what: &NotApproved,
    log: &mut CallLog,
) -> Option<Output> {
    if matches!(what, NotApproved::Project)
        && SessionFinder::new(call, None).started_in_another_project(scope)
    {
        return Some(Output::default());
    }
    let registry = Registry::new(&call.home().plugin_dirs(), true);
    let loaded = registry.get(call.loader.harness()).ok()?;
    let Decoded { event, reply_hint } =
        loaded.codec.decode(call.payload, call.request.event.as_deref(), None).ok()?;
    let shows_notices = loaded.manifest.event_named(&event.native)?.capabilities.notice;
    log.note_waiting_for_sync();
    let cause = printable(&what.to_string());
    if !shows_notices || !is_due(call.home(), scope, &event, &cause) {
        return Some(Output::default());
    }
    let advice = match what {
        NotApproved::Project => "so none is enforced. Run `style sync` to review them.",
        NotApproved::Home { .. } => "so none is enforced. Run `style doctor --user`.",
        NotApproved::NativeHook(_) => "so it is not run. Run `style sync` to review it.",
    };
    let verdict = Verdict::notice(&format!("style: {cause}, {advice}"));
    let (reply, _) = loaded.codec.encode(&event.native, &reply_hint, &verdict, None).ok()?;
    log.note_problem(scope, &cause);
    let mut output = Output::from(reply);
    output.add_to_stderr(&cause);
    Some(output)
}

/// Adds the notices about these rules that this session has not had yet.
pub(crate) fn add_due(
    call: &Call,
    located_rules: &LocatedRules,
    event: &Event,
    verdict: &mut Verdict,
    log: &mut CallLog,
) {
    let (home, scope, rules) = (call.home(), located_rules.scope(), &located_rules.rules);
    if let Some(cause) = &rules.why_incomplete
        && is_due(home, scope, event, cause)
    {
        let notice = format!("style: {cause}, so not all of its rules apply. Run `style sync`.");
        verdict.add_notice(&notice);
        log.note_problem(scope, cause);
    }
    if let Some(checkout) = located_rules.location.project_checkout()
        && checkout.has_own_rules()
        && let Some(waiting) = &rules.status.waiting
    {
        let notice = describe(waiting, checkout);
        if is_due(home, scope, event, &format!("{notice}\0{}", checkout.real_root.display())) {
            verdict.add_notice(&notice);
            log.note_waiting_for_sync();
        }
    }
}

fn describe(waiting: &Waiting, checkout: &ProjectCheckout) -> String {
    match waiting {
        Waiting::Unapproved { causes } => format!("{UNAPPROVED}{causes}"),
        Waiting::Changed { causes } => format!("{CHANGED}{causes}"),
        Waiting::ProjectFileLost => format!(
            "style: this checkout has no project file now, and keeps the rules that you approved. \
             To end them, run `style uninstall --all --project {}`.",
            shell_word(&checkout.root.to_string_lossy())
        ),
    }
}

/// A headless run shows nothing from the start of its session, so a notice there does not count.
/// And it is better to repeat a notice than to lose it.
fn is_due(home: &Home, scope: &Scope, event: &Event, topic: &str) -> bool {
    let Some(session) = &event.session_id else { return true };
    let marker = Marker::user_told(&home.state_dir(), scope, session, topic);
    match event.kind {
        Kind::SessionStart => marker.time().is_none(),
        _ => marker.set().unwrap_or(true),
    }
}
