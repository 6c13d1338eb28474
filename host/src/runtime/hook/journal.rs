//! What a call leaves behind: a sign of life, lines in the log, and its part of a recording.

use std::time::SystemTime;

use anyhow::Result;

use super::{Call, Output, Request};
use crate::engine::{Action, Decision, Kind, Stage, Step, Trace};
use crate::gate;
use crate::harness::Reply;
use crate::runtime::{Answer, roots};
use crate::store::log::{self, Matched, Outcome, What};
use crate::store::marks::Mark;
use crate::store::recording::{Exchange, Payload, Recording};
use crate::store::upkeep;
use crate::text::{head, printable};

const MAX_NAME_CHARS: usize = 128;
const MAX_MESSAGE_CHARS: usize = 300;

#[derive(Default)]
pub struct Journal {
    recording: Option<Recording>,
    /// Only looked up for a recording.
    is_gated: bool,
    answer: Option<Answer>,
    failure: Option<String>,
    reminded: bool,
    /// It may quote the event, so it goes only into a recording.
    plugin_log: Vec<String>,
}

impl Journal {
    pub fn open(Request { home, scope, .. }: &Request) -> Self {
        let recording = Recording::current(home).filter(|recording| recording.covers(scope));
        let is_gated = recording.is_some() && gate::has_open_task(home, scope);
        Self { recording, is_gated, ..Self::default() }
    }

    pub fn note_plugin_log(&mut self, lines: Vec<String>) {
        self.plugin_log.extend(lines);
    }

    pub fn note_answer(&mut self, mut answer: Answer) {
        self.plugin_log.append(&mut answer.plugin_log);
        self.answer = Some(answer);
    }

    /// A parser's complaint may quote the payload, so only the outermost cause is kept.
    pub fn note_failure(&mut self, message: &str) {
        self.failure = message.split(": ").next().map(unquoted);
    }

    pub fn note_reminder(&mut self) {
        self.reminded = true;
    }

    /// Nothing here is worth failing an event for, and `style doctor` finds a state directory that
    /// cannot be written.
    pub fn write(self, call: &Call, output: &Output) {
        let Request { home, scope, .. } = call.request;
        // A home that is not there is not ours to make.
        if self.answer.is_none() && !home.root.is_dir() {
            return;
        }
        let (state_dir, harness) = (home.state_dir(), call.parts.harness());
        Mark::called(&state_dir, scope, harness).renew().ok();
        let mut lines = self.lines(harness, call.request.native_hook.as_deref());
        if let Some(recording) = &self.recording
            && let Err(error) = self.exchange(call, output).and_then(|one| recording.append(&one))
        {
            Recording::stop(home).ok();
            let message = format!("the recording has stopped: {error:#}");
            lines.push(What::Failure {
                harness: name(harness),
                session: None,
                rule: None,
                message,
            });
        }
        log::append(&state_dir, scope, lines).ok();
        if self.answer.is_none_or(|answer| answer.event.kind == Kind::SessionStart) {
            upkeep::expire_if_due(&state_dir);
        }
    }

    fn lines(&self, harness: &str, native_hook: Option<&str>) -> Vec<What> {
        let session = || self.answer.as_ref()?.event.session_id.as_deref().map(name);
        let failure = |rule: Option<&str>, message: &str| What::Failure {
            harness: name(harness),
            session: session(),
            rule: rule.map(|id| printable(rule_of(id))),
            message: printable(head(message, MAX_MESSAGE_CHARS)),
        };
        let mut lines = Vec::from_iter(self.failure.as_ref().map(|why| failure(native_hook, why)));
        let Some(Answer { event, traces, verdict, problems, .. }) = &self.answer else {
            return lines;
        };
        lines.extend(problems.iter().map(|(entry, why)| failure(entry.as_deref(), &unquoted(why))));
        let rules: Vec<_> =
            traces.iter().filter_map(|one| matched(one, verdict.decision)).collect();
        if !rules.is_empty() || verdict.decision != Decision::Pass {
            lines.push(What::Decision {
                harness: name(harness),
                session: session(),
                event: event.kind.to_string(),
                tool: event.tool.as_ref().map(|call| name(&call.name)),
                decision: verdict.decision,
                rules,
            });
        }
        lines
    }

    fn exchange(&self, call: &Call, output: &Output) -> Result<Exchange> {
        let Request { scope, event, native_hook, .. } = call.request;
        let cwd = self.answer.as_ref().and_then(|answer| answer.event.cwd.as_deref());
        let project = call.parts.loaded().and_then(|index| {
            let root =
                roots::project_root(scope, cwd, &index.header.traits, &index.surroundings().ok()?);
            root.to_str().is_some().then_some(root)
        });
        Ok(Exchange {
            time: SystemTime::now(),
            harness: call.parts.harness().into(),
            scope: scope.to_string(),
            event: event.clone(),
            native_hook: native_hook.clone(),
            project,
            payload: Payload::new(call.payload)?,
            reply: Reply {
                stdout: String::from_utf8_lossy(&output.stdout).into(),
                stderr: String::from_utf8_lossy(&output.stderr).into(),
                exit_code: output.exit_code,
            },
            seen: self.answer.as_ref().map(|answer| answer.seen.clone()).unwrap_or_default(),
            unrepeatable: self.why_unrepeatable().map(String::from),
            plugin_log: self.plugin_log.clone(),
        })
    }

    fn why_unrepeatable(&self) -> Option<&'static str> {
        let any = |test: fn(&Answer) -> bool| self.answer.as_ref().is_some_and(test);
        if self.reminded {
            Some("the rules were waiting for `style sync`")
        } else if self.is_gated {
            Some("a gated task was open")
        } else if self.failure.is_some() || any(|answer| !answer.problems.is_empty()) {
            Some("something failed")
        } else {
            any(|answer| answer.traces.iter().any(is_muted)).then_some("a rule was muted")
        }
    }
}

fn is_muted(trace: &Trace) -> bool {
    trace.step(Stage::Block) == Step::Muted
}

fn matched(trace: &Trace, decision: Decision) -> Option<Matched> {
    let steps = [Stage::Block, Stage::Repeat, Stage::Output].map(|stage| trace.step(stage));
    let outcome = match steps {
        [Step::Muted, ..] => Outcome::Muted,
        [.., Step::Blocked] if decision == Decision::Ask => Outcome::Asked,
        [.., Step::Blocked] => Outcome::Blocked,
        [.., Step::Output] if trace.action == Action::Warn => Outcome::Warned,
        [.., Step::Output] => Outcome::Injected,
        [.., Step::CapDrop] => Outcome::Dropped,
        [_, Step::RepeatSeen, _] => Outcome::Deduplicated,
        [Step::BlockPrecedence, ..] => Outcome::Outranked,
        _ => return None,
    };
    let said = trace.said.as_deref().filter(|_| outcome != Outcome::Asked);
    let tokens = said.map_or(0, crate::plan::estimate);
    Some(Matched { rule: trace.rule().into(), outcome, tokens })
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
