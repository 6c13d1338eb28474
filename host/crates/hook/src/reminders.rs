//! What the user is told once a session: that rules are waiting for `style sync`.

use std::fmt;
use std::path::PathBuf;

use style_engine::{Event, Kind, Verdict};
use style_install::{ActiveRules, Drift};
use style_runtime::RuleSite;
use style_store::markers::Marker;
use style_store::{Home, Scope};
use style_text::{head, list, printable, shell_word};
use style_wasm::Decoded;

use super::rules::{Rules, Waiting};
use super::{Call, CallLog, Output, Request};

const CHANGED: &str = "style: this project's rules have changed since you approved them. What is \
                       uncommitted, runs something or weakens a refusal waits for `style sync`.";
const UNAPPROVED: &str = "style: this project's rules have not been approved on this machine. Only \
                          those that are committed and run nothing are in force. Run `style sync` \
                          to review them.";
const MAX_NAMED: usize = 5;

/// The harness calls us for something that this user has not approved.
#[derive(Debug)]
pub(crate) enum NotApproved {
    Project,
    Home { harness: String, home: PathBuf },
    NativeHook(String),
}

impl fmt::Display for NotApproved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Project => {
                f.write_str("this project's rules have not been approved on this machine")
            }
            Self::Home { harness, home } => {
                write!(f, "no rules are installed for {harness} in {}", home.display())
            }
            Self::NativeHook(name) => {
                write!(f, "the native hook {name} has not been approved here")
            }
        }
    }
}

/// The whole answer to such a call. `None` if the event cannot be read.
pub(crate) fn to_approve(
    call: &Call,
    scope: &Scope,
    unapproved: &NotApproved,
    journal: &mut CallLog,
) -> Option<Output> {
    let Request { home, event, .. } = call.request;
    let cause = printable(&unapproved.to_string());
    let registry = style_wasm::Registry::new(&home.plugin_dirs(), true);
    let known = registry.get(call.parts.harness()).ok()?;
    let Decoded { event, reply_hint } =
        known.codec.decode(call.payload, event.as_deref(), None).ok()?;
    let can_tell = known.manifest.event_named(&event.native)?.capabilities.notice;
    journal.note_reminder();
    if !can_tell || !is_due(home, scope, &event, &cause) {
        return Some(Output::default());
    }
    let advice = match unapproved {
        NotApproved::Project => "so none is enforced. Run `style sync` to review them.",
        NotApproved::Home { .. } => "so none is enforced. Run `style doctor --user`.",
        NotApproved::NativeHook(_) => "so it is not run. Run `style sync` to review it.",
    };
    let verdict = Verdict::notice(&format!("style: {cause}, {advice}"));
    let (reply, _) = known.codec.encode(&event.native, &reply_hint, &verdict, None).ok()?;
    journal.note_failure(scope, &cause);
    let mut output = Output::from(reply);
    output.complain(&cause);
    Some(output)
}

/// Adds the notices that this session has not had yet.
pub(crate) fn add_due(
    call: &Call,
    venue: &RuleSite,
    rules: &Rules,
    event: &Event,
    verdict: &mut Verdict,
    journal: &mut CallLog,
) {
    let (home, scope) = (&call.request.home, &rules.place.scope);
    if let Some(cause) = &rules.shortfall
        && is_due(home, scope, event, cause)
    {
        verdict.add_notice(&format!(
            "style: {cause}, so not all of its rules apply. Run `style sync`."
        ));
        journal.note_failure(scope, cause);
    }
    let own = venue.checkout.as_ref().filter(|(own, _)| own.has_own_rules());
    let Some((waiting, (own, _))) = rules.summary.waiting.as_ref().zip(own) else { return };
    let notice = match waiting {
        Waiting::Unapproved(causes) => format!("{UNAPPROVED}{causes}"),
        Waiting::Changed(causes) => format!("{CHANGED}{causes}"),
        Waiting::FileLost => format!(
            "style: this checkout has no project file now, and keeps the rules that you approved. To end them, run `style uninstall --all --project {}`.",
            shell_word(&own.root.to_string_lossy())
        ),
    };
    if is_due(home, scope, event, &format!("{notice}\0{}", own.real_root.display())) {
        verdict.add_notice(&notice);
        journal.note_reminder();
    }
}

/// What keeps a committed rule out, or an earlier one in. Each sentence starts with a space.
pub(crate) fn causes(in_force: &ActiveRules) -> String {
    let Drift { kept, invalid, .. } = &in_force.drift;
    let mut text = String::new();
    if in_force.git_failed {
        text += " Git could not be asked what is committed, so nothing new is in force.";
    }
    if !invalid.is_empty() {
        text += &format!(
            " Nothing new in {} is in force, as the commit has no valid copy of it.",
            some_of(invalid)
        );
    }
    if !kept.is_empty() {
        text += &format!(
            " Still refusing as before, although this checkout drops or changes them: {}.",
            some_of(kept)
        );
    }
    printable(&text)
}

fn some_of<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let mut names = names.into_iter();
    let named = list(names.by_ref().take(MAX_NAMED).map(|name| head(name, 128)));
    match names.count() {
        0 => named,
        rest => format!("{named} and {rest} more"),
    }
}

/// A headless run shows nothing from the start of its session, so a notice there does not count.
/// And it is better to repeat a notice than to lose it.
fn is_due(home: &Home, scope: &Scope, event: &Event, topic: &str) -> bool {
    let Some(session) = &event.session_id else { return true };
    let mark = Marker::user_told(&home.state_dir(), scope, session, topic);
    match event.kind {
        Kind::SessionStart => mark.time().is_none(),
        _ => mark.set().unwrap_or(true),
    }
}
