//! What a call leaves behind: a sign of life, lines in the log, and its part of a recording.

mod exchange;

use std::path::PathBuf;

use style_engine::{Decision, Event, Kind, Stage, StageResult, Trace};
use style_runtime::{Decided, RuleSite};
use style_store::log::{LogEvent, MatchedRule, RuleEffect};
use style_store::markers::Marker;
use style_store::recording::Recording;
use style_store::{Scope, log, state_dir};
use style_text::{head, printable};

use super::{Call, Output, Request};

const MAX_NAME_CHARS: usize = 128;
const MAX_MESSAGE_CHARS: usize = 300;

#[derive(Default)]
pub(crate) struct CallLog {
    recording: Option<Recording>,
    /// Only looked up for a recording.
    is_gated: bool,
    event: Option<Event>,
    /// The places whose rules had a turn: each one's scope and root, and whether the session is there.
    venues: Vec<(Scope, Option<PathBuf>, bool)>,
    decisions: Vec<(Scope, Decided)>,
    failures: Vec<(Scope, String)>,
    reminded: bool,
    /// It may quote the event, so it goes only into a recording.
    plugin_log: Vec<String>,
}

impl CallLog {
    pub(crate) fn open(request: &Request) -> Self {
        Self { recording: Recording::current(&request.home), ..Self::default() }
    }

    pub(crate) fn note_venue(&mut self, call: &Call, venue: &RuleSite) {
        let scope = &venue.place.scope;
        self.is_gated |=
            self.recording.is_some() && style_loop::has_open_task(&call.request.home, scope);
        let root = venue.checkout.as_ref().map(|(own, _)| own.root.clone());
        self.venues.push((scope.clone(), root, venue.is_session));
    }

    pub(crate) fn note_event(&mut self, event: Event) {
        self.event = Some(event);
    }

    pub(crate) fn note_plugin_log(&mut self, lines: Vec<String>) {
        self.plugin_log.extend(lines);
    }

    pub(crate) fn note_decided(&mut self, scope: &Scope, mut decided: Decided) {
        self.plugin_log.append(&mut decided.plugin_log);
        self.decisions.push((scope.clone(), decided));
    }

    pub(crate) fn note_failure(&mut self, scope: &Scope, message: &str) {
        self.failures.push((scope.clone(), message.into()));
    }

    pub(crate) fn note_reminder(&mut self) {
        self.reminded = true;
    }

    /// What belongs on stderr. A rule's failure is told once a session, by the pipeline.
    pub(crate) fn complaints(&self) -> impl Iterator<Item = &str> {
        let problems = self.decisions.iter().flat_map(|(_, decided)| &decided.problems);
        let problems = problems.filter(|(entry, _)| entry.is_none()).map(|(_, why)| why.as_str());
        problems.chain(self.failures.iter().map(|(_, why)| why.as_str()))
    }

    /// Nothing here is worth failing an event for, and `style doctor` finds a state directory that
    /// cannot be written.
    pub(crate) fn write(self, call: &Call, output: &Output) {
        let home = &call.request.home;
        let venues = self.venues.iter().map(|(scope, ..)| scope);
        let mut scopes = Vec::from_iter(venues.chain(self.failures.iter().map(|(scope, _)| scope)));
        let first = scopes.first().copied();
        scopes.sort();
        scopes.dedup();
        // A home that is not there is not ours to make.
        if scopes.is_empty() || (self.decisions.is_empty() && !home.root.is_dir()) {
            return;
        }
        let (state_dir, harness) = (home.state_dir(), call.parts.harness());
        for scope in scopes {
            Marker::hook_called(&state_dir, scope, harness).renew().ok();
            if let Some(session) = self.event.as_ref().and_then(|event| event.session_id.as_ref())
                && self.venues.iter().any(|(own, _, is_session)| own == scope && *is_session)
                && Marker::session_seen(&state_dir, scope, harness, session)
                    .renew()
                    .is_ok_and(|is_new| is_new)
            {
                Marker::watching_since(&state_dir, scope, harness).set().ok();
            }
            let mut lines = self.lines(scope, harness, call.request.native_hook.as_deref());
            if let Some(recording) =
                self.recording.as_ref().filter(|it| first == Some(scope) && it.covers(scope))
                && let Err(error) =
                    self.exchange(scope, call, output).and_then(|one| Ok(recording.append(&one)?))
            {
                Recording::stop(home).ok();
                let message = format!("the recording has stopped: {error:#}");
                lines.push(LogEvent::Failure {
                    harness: name(harness),
                    session: None,
                    rule: None,
                    message,
                });
            }
            log::append(&state_dir, scope, lines).ok();
        }
        if self.event.is_none_or(|event| event.kind == Kind::SessionStart) {
            state_dir::expire_if_due(home, style_wasm::is_current_cache_file);
        }
    }

    fn lines(&self, scope: &Scope, harness: &str, native_hook: Option<&str>) -> Vec<LogEvent> {
        let session = || self.event.as_ref()?.session_id.as_deref().map(name);
        let failure = |rule: Option<&str>, message: &str| LogEvent::Failure {
            harness: name(harness),
            session: session(),
            rule: rule.map(|id| printable(rule_of(id))),
            message: printable(head(&unquoted(message), MAX_MESSAGE_CHARS)),
        };
        let mut lines = Vec::new();
        for (_, why) in self.failures.iter().filter(|(own, _)| own == scope) {
            // A parser's complaint may quote the payload, so only the outermost cause is kept.
            lines.push(failure(native_hook, why.split(": ").next().unwrap_or_default()));
        }
        let Some(event) = &self.event else { return lines };
        for (_, Decided { traces, verdict, problems, .. }) in
            self.decisions.iter().filter(|(own, _)| own == scope)
        {
            lines.extend(problems.iter().map(|(entry, why)| failure(entry.as_deref(), why)));
            let rules: Vec<_> =
                traces.iter().filter_map(|one| matched(one, verdict.decision)).collect();
            if !rules.is_empty() || verdict.decision != Decision::Pass {
                lines.push(LogEvent::Decision {
                    harness: name(harness),
                    session: session(),
                    event: event.kind.to_string(),
                    tool: event.tool.as_ref().map(|call| name(&call.name)),
                    decision: verdict.decision,
                    rules,
                });
            }
        }
        lines
    }
}

fn matched(trace: &Trace, decision: Decision) -> Option<MatchedRule> {
    let steps = [Stage::Block, Stage::Repeat, Stage::Output].map(|stage| trace.step(stage));
    let outcome = match steps {
        [StageResult::Muted, ..] => RuleEffect::Muted,
        [.., StageResult::Blocked] if decision == Decision::Ask => RuleEffect::Asked,
        [.., StageResult::Blocked] => RuleEffect::Blocked,
        [.., StageResult::Output] if trace.action.properties().notifies_user => RuleEffect::Warned,
        [.., StageResult::Output] => RuleEffect::Injected,
        [.., StageResult::CapDrop] => RuleEffect::Dropped,
        [_, StageResult::RepeatSeen, _] => RuleEffect::Deduplicated,
        [StageResult::BlockPrecedence, ..] => RuleEffect::Outranked,
        _ => return None,
    };
    let said = trace.said.as_deref().filter(|_| outcome != RuleEffect::Asked);
    let tokens = said.map_or(0, style_package::plan::estimate);
    Some(MatchedRule { rule: trace.rule().into(), outcome, tokens })
}

fn rule_of(entry_id: &str) -> &str {
    entry_id.split_once('@').map_or(entry_id, |(rule, _)| rule)
}

/// Ids and tool names come from a payload, and could be any text.
fn name(text: &str) -> String {
    printable(head(text, MAX_NAME_CHARS))
}

/// Messages put other people's text in quotes, where it may hold more quotes.
fn unquoted(message: &str) -> String {
    const QUOTES: [char; 2] = ['"', '`'];
    const PLUGIN: &str = "the plugin `";
    // A plugin's id is its package's word, and the user needs it.
    if let Some((before, rest)) = message.split_once(PLUGIN)
        && let Some((id, rest)) = rest.split_once('`')
        && !before.contains(QUOTES)
    {
        return format!("{before}{PLUGIN}{id}`{}", unquoted(rest));
    }
    match (message.find(QUOTES), message.rfind(QUOTES)) {
        (Some(first), Some(last)) if first < last => {
            format!("{}…{}", &message[..first], &message[last + 1..])
        }
        (Some(first), _) => format!("{}…", &message[..first]),
        _ => message.into(),
    }
}
