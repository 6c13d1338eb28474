//! Adds one event, and what the rules made of it, to a tally.

use std::path::Path;

use style_engine::{Event, Evidence, Kind, Stage, StageResult, Trace};
use style_package::plan::estimate;
use xxhash_rust::xxh3::xxh3_64;

use super::settings::Replay;
use super::simulation::Simulation;
use super::subject;
use super::tally::{Hit, RuleTally, Tally};

/// An event, and where it was found.
pub(super) struct LocatedEvent<'a> {
    pub path: &'a Path,
    pub line: u64,
    pub time: Option<&'a str>,
    pub event: &'a Event,
}

impl LocatedEvent<'_> {
    pub(super) fn count(
        &self,
        traces: &[Trace],
        replay: &Replay,
        simulation: &Simulation,
        tally: &mut Tally,
    ) {
        let event = self.event;
        let session = self.session_key(simulation.harness());
        tally.sessions.insert(session);
        tally.prompts += u64::from(event.is_users_prompt());
        tally.calls += u64::from(starts_a_top_level_call(event));
        if let Some(time) = self.time {
            tally.extend_span(time);
        }
        // Standing instructions need no hook, but are read at each start.
        if event.kind == Kind::SessionStart
            && event.source.as_deref() != Some("resume")
            && let Some(rules) = replay.rules.get(simulation.harness())
        {
            for (name, text) in &rules.standing {
                let rule = tally.rules.entry(name.clone()).or_default();
                count_firing(rule, session, Some(text));
                rule.add_sample(self.hit(simulation, Evidence::default()), replay.samples);
            }
        }
        for trace in traces {
            if let StageResult::NotEvaluated | StageResult::PredicateFalse = trace.step(Stage::When)
            {
                continue;
            }
            let rule = tally.rules.entry(trace.rule().into()).or_default();
            rule.count_steps(trace);
            if trace.fired() {
                count_firing(rule, session, trace.said.as_deref());
                rule.add_sample(self.hit(simulation, trace.evidence.clone()), replay.samples);
            }
        }
    }

    /// Events without a session's id count as one session for each file.
    fn session_key(&self, harness: &str) -> u64 {
        let name = match &self.event.session_id {
            Some(id) => id.as_bytes(),
            None => self.path.as_os_str().as_encoded_bytes(),
        };
        xxh3_64(name) ^ xxh3_64(harness.as_bytes())
    }

    fn hit(&self, simulation: &Simulation, evidence: Evidence) -> Hit {
        Hit {
            time: self.time.map(String::from),
            path: self.path.to_string_lossy().into(),
            line: self.line,
            harness: simulation.harness().into(),
            event: self.event.kind,
            subject: subject::of(self.event, simulation.roots()),
            evidence,
        }
    }
}

fn starts_a_top_level_call(event: &Event) -> bool {
    event.kind == Kind::ToolPre && matches!(&event.tool, Some(call) if call.parent_id.is_none())
}

/// `said` is the text that reached the model.
fn count_firing(rule: &mut RuleTally, session: u64, said: Option<&str>) {
    rule.fired += 1;
    rule.sessions.insert(session);
    if let Some(text) = said {
        rule.tokens += u64::from(estimate(text));
    }
}
