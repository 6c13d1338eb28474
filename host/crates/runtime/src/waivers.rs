//! The user's ways past a rule during one hook call: mutes, and the pass of `style allow-once`.

use std::cell::{OnceCell, RefCell};
use std::time::SystemTime;

use style_engine::{Event, ToolCall, without_secrets};
use style_store::mutes::{MuteTerm, Mutes, SpentMute};
use style_store::refusals::{self, Judge, Refusal};
use style_store::{Home, Place};
use style_text::secrets::mask_urls;
use style_text::{list, shortened};
use xxhash_rust::xxh3::xxh3_128;

const MAX_SUMMARY_CHARS: usize = 4000;

pub struct Waivers<'a> {
    home: &'a Home,
    harness: &'a str,
    judge: Judge,
    payload: &'a [u8],
    /// The digest of the call as the model made it, once a rule has rewritten that.
    first_call: OnceCell<Option<String>>,
    has_pass: OnceCell<bool>,
    spent: RefCell<Vec<SpentMute>>,
}

impl<'a> Waivers<'a> {
    pub fn new(home: &'a Home, harness: &'a str, judge: Judge, payload: &'a [u8]) -> Self {
        Self {
            home,
            harness,
            judge,
            payload,
            first_call: OnceCell::new(),
            has_pass: OnceCell::new(),
            spent: RefCell::default(),
        }
    }

    /// A pass is for the call as the model makes it, so this comes before any rewrite.
    pub fn call_digest(&self, event: &Event) -> Option<&str> {
        self.first_call.get_or_init(|| call_digest(self.harness, event)).as_deref()
    }

    pub(crate) fn is_muted(
        &self,
        place: &Place,
        event: &Event,
        rule: &str,
        would_fire: bool,
    ) -> bool {
        // Two versions of one rule may be in force, and a mute for one time is for both.
        if self.spent.borrow().iter().any(|spent| spent.mute.covers(rule)) {
            return true;
        }
        let mutes = Mutes::of(self.home, place);
        let Some(mute) = mutes.covering(rule, event.session_id.as_deref()) else { return false };
        tracing::debug!(rule, term = ?mute.term, "the rule is muted");
        if mute.term != MuteTerm::Once {
            return true;
        }
        let spent = if would_fire { mutes.spend(mute) } else { None };
        spent.map(|spent| self.spent.borrow_mut().push(spent)).is_some()
    }

    pub(crate) fn has_pass(&self, event: &Event) -> bool {
        *self.has_pass.get_or_init(|| {
            self.call_digest(event).is_some_and(|call| {
                refusals::take_pass(self.home, call, &self.attempt(), self.judge)
            })
        })
    }

    /// For an event that this hook refuses. `rules` are those that did.
    pub fn settle_refusal(&self, event: &Event, rules: Vec<String>) {
        let (state_dir, attempt) = (self.home.state_dir(), self.attempt());
        self.spent.take().iter().for_each(SpentMute::give_back);
        if let (Some(session), Some(tool), Some(call)) =
            (&event.session_id, &event.tool, self.call_digest(event))
            && !rules.is_empty()
            && !lifts_a_refusal(tool)
        {
            let refusal = Refusal {
                time: SystemTime::now(),
                harness: self.harness.into(),
                session: session.clone(),
                cwd: event.cwd.clone(),
                tool: tool.name.clone(),
                summary: summary(tool),
                rules,
                call: call.into(),
                attempt: attempt.clone(),
            };
            refusal.record(self.home, self.judge).ok();
        }
        SpentMute::give_back_published(&state_dir, &attempt, self.judge.other());
    }

    /// For an event that this hook lets go. Each hook writes before it looks at what the other has
    /// written, so one of the two sees that the event is refused after all.
    pub fn settle_pass(&self, event: &Event) {
        let spent = self.spent.take();
        let Some(newest) = spent.iter().map(|spent| spent.since).max() else { return };
        let (state_dir, attempt) = (self.home.state_dir(), self.attempt());
        SpentMute::publish(&spent, &state_dir, &attempt, self.judge);
        let session = event.session_id.as_deref().unwrap_or_default();
        let refusal = Refusal::last_by(self.judge.other(), self.home, self.harness, session);
        if refusal.is_some_and(|refusal| refusal.attempt == attempt && refusal.time > newest) {
            SpentMute::give_back_published(&state_dir, &attempt, self.judge);
        }
    }

    fn attempt(&self) -> String {
        format!("{:032x}", xxh3_128(self.payload))
    }
}

/// An agent that is refused often tries the user's way past the rule. The user's own `allow-once`
/// must then still mean the first call.
fn lifts_a_refusal(call: &ToolCall) -> bool {
    let Some(script) = call.script.as_ref().filter(|script| script.text.contains("style")) else {
        return false;
    };
    style_shell::analyze(&script.text).commands.iter().any(|command| {
        command.program() == "style"
            && command.words().iter().any(|word| matches!(word.text(), "allow-once" | "mute"))
    })
}

/// A model words a command's description anew at each try, so only the script counts.
fn call_digest(harness: &str, event: &Event) -> Option<String> {
    let call = event.tool.as_ref().filter(|_| !event.kind.is_after_call())?;
    let input = match &call.script {
        Some(script) => script.text.clone(),
        None => serde_json::from_str::<serde_json::Value>(&call.input)
            .map_or(call.input.clone(), |input| input.to_string()),
    };
    let key = serde_json::json!([harness, event.session_id.as_ref()?, event.cwd, call.name, input]);
    Some(format!("{:032x}", xxh3_128(key.to_string().as_bytes())))
}

/// A call may have been refused for the secret in it, which must not be kept.
fn summary(call: &ToolCall) -> String {
    let paths =
        Vec::from_iter(call.files.iter().map(|file| &file.path).filter(|path| !path.is_empty()));
    let text = match &call.script {
        Some(script) => shortened(&script.text, MAX_SUMMARY_CHARS),
        None if paths.is_empty() => shortened(&call.input, MAX_SUMMARY_CHARS),
        None => list(paths),
    };
    without_secrets(&mask_urls(&text))
}
