//! `action: allow`. A call is approved only if some rule covers each of its parts.

use std::path::Path;

use style_shell::{PlainCommand, PlainScript, Redirection};
use style_text::excerpt;

use super::{Amendment, Candidate, RuleSet};
use crate::evaluator::{Evaluator, MatchResult, OneCommand};
use crate::matching::{MUTED, Rendered, muted, with_exceptions};
use crate::read_only::{directory_at, expand_home};
use crate::touched::Extent;
use crate::{
    Action, AnalyzedScript, Category, Decision, Entry, EventContext, Stage, StageResult, Target,
    TouchedFile, Verdict,
};

/// Something that a rule has to cover.
enum Part<'a> {
    /// A call of a tool other than the shell.
    Call,
    Command(OneCommand<'a>),
    File(&'a TouchedFile),
}

/// An `allow` rule whose target and facts fit the event.
struct Approver<'c, 'a, 'event> {
    candidate: &'c mut Candidate<'a, 'event>,
    entry: Entry,
    text: Option<String>,
    has_covered: bool,
}

pub fn approve(sets: &[RuleSet]) -> Amendment {
    let mut candidates = Candidate::all(sets, Action::Allow);
    let Some(cx) = candidates.first().map(|candidate| candidate.cx) else {
        return Amendment::new(Verdict::PASS, sets, candidates);
    };
    let mut approvers = Vec::from_iter(candidates.iter_mut().filter_map(Approver::new));
    let outcome =
        if approvers.is_empty() { Err(String::new()) } else { cover_call(cx, &mut approvers) };
    let mut verdict = Verdict::PASS;
    for Approver { candidate, text, has_covered, .. } in approvers {
        match &outcome {
            Ok(()) if has_covered => {
                candidate.fire(text.clone());
                let context = text.filter(|_| candidate.capabilities.context);
                verdict.join(Verdict { decision: Decision::Allow, context, ..Verdict::PASS });
            }
            Err(why) if candidate.trace.why.is_none() || has_covered => candidate.pass_over(why),
            Ok(()) if candidate.trace.why.is_none() => {
                candidate.pass_over("other rules cover the call")
            }
            Ok(()) | Err(_) => {}
        }
    }
    Amendment::new(verdict, sets, candidates)
}

/// The error says why the call is not approved.
fn cover_call(cx: &EventContext, approvers: &mut [Approver]) -> Result<(), String> {
    if let Some(script) = cx.script() {
        return cover_script(&script, cx, approvers);
    }
    if cx.call().is_none_or(|call| Category::Shell.includes(call)) {
        return Err("the call's script cannot be read".into());
    }
    if cx.mcp_tool().is_some_and(|mcp| mcp.is_unsplit) {
        return Err("the harness does not say which server the tool is of".into());
    }
    let Err(why) = cover(&Part::Call, approvers) else { return Ok(()) };
    let touched = cx.touched_files();
    if touched.files.is_empty() || touched.incomplete.is_some() {
        return Err(why);
    }
    touched.files.iter().try_for_each(|file| cover(&Part::File(file), approvers))
}

fn cover_script(
    script: &AnalyzedScript,
    cx: &EventContext,
    approvers: &mut [Approver],
) -> Result<(), String> {
    let plain = script.plain().map_err(|why| why.to_string())?;
    if plain.commands.is_empty() {
        return Err("the script runs no command".into());
    }
    let unplaced = unplaced_commands(script, plain);
    for command in plain.commands.iter().chain(&unplaced) {
        let forms = script.analysis.commands.iter().filter(|form| command.is(form)).collect();
        cover(&Part::Command(OneCommand::new(plain, command, forms, cx)), approvers)?;
    }
    plain.outputs.iter().try_for_each(|output| cover_output(output, cx, approvers))
}

/// Those that only the ordinary reading finds, as in the arguments of a wrapper that we do not know.
fn unplaced_commands(script: &AnalyzedScript, plain: &PlainScript) -> Vec<PlainCommand> {
    let with_unknown_words =
        plain.commands.iter().filter(|command| !command.words.iter().all(|word| word.is_literal()));
    let unresolved = Vec::from_iter(with_unknown_words.map(|command| command.words[0].text()));
    let found = script.analysis.commands.iter().filter(|command| {
        let name = command.words()[0].text();
        command.is_certain()
            && name != "export"
            && !unresolved.contains(&name)
            && !plain.commands.iter().any(|known| known.is(command))
    });
    found.map(PlainCommand::unplaced).collect()
}

fn cover_output(
    output: &Redirection,
    cx: &EventContext,
    approvers: &mut [Approver],
) -> Result<(), String> {
    for route in &output.routes {
        let directory = directory_at(route, Path::new(cx.cwd_or_root()), cx.world);
        let real = directory.map(|directory| {
            cx.world.disk().real_path(&directory.join(expand_home(&output.path, cx.world)))
        });
        let mut written = cx.touched_files().files.iter().filter(|file| file.is_written());
        match written.find(|file| Some(&file.real) == real.as_ref()) {
            Some(file) => cover(&Part::File(file), approvers)?,
            None => {
                return Err(format!(
                    "it is not certain which file {} is",
                    excerpt(output.path.text())
                ));
            }
        }
    }
    Ok(())
}

/// Only the first rule that covers the part counts, so that no needless check runs.
fn cover(part: &Part, approvers: &mut [Approver]) -> Result<(), String> {
    if approvers.iter_mut().any(|approver| approver.try_on(part)) {
        return Ok(());
    }
    let what = match part {
        Part::Call => "the call".into(),
        Part::Command(command) => excerpt(&command.line()),
        Part::File(file) => excerpt(&file.path.to_string_lossy()),
    };
    Err(format!("no rule covers {what}"))
}

impl<'c, 'a, 'event> Approver<'c, 'a, 'event> {
    fn new(candidate: &'c mut Candidate<'a, 'event>) -> Option<Self> {
        let Candidate { entry, cx, trace, capabilities, .. } = candidate;
        if !(capabilities.allow || capabilities.escalate) || !entry.rule.target.selects(cx) {
            trace.stop(Stage::Selector, StageResult::TargetMismatch, "");
            return None;
        }
        trace.set(Stage::Selector, StageResult::Pass);
        trace.set(Stage::Sources, StageResult::Pass);
        if !note_miss(Evaluator::new(cx, entry, None).facts(), candidate) {
            return None;
        }
        if candidate.cx.world.is_muted(&candidate.entry.name(), false) {
            muted(&mut candidate.trace, MUTED);
            return None;
        }
        let entry = with_exceptions(candidate.entry, candidate.cx)
            .unwrap_or_else(|| candidate.entry.clone());
        Some(Self { candidate, entry, text: None, has_covered: false })
    }

    fn try_on(&mut self, part: &Part) -> bool {
        let (cx, rule) = (self.candidate.cx, &self.entry.rule);
        let file = if let Part::File(file) = part { Some(*file) } else { None };
        let evaluator = Evaluator::new(cx, &self.entry, file);
        let result = match (part, &rule.target) {
            (Part::File(file), Target::File { paths, access }) => {
                let is_named = [&file.path, &file.real]
                    .iter()
                    .all(|path| paths.contains_for_certain(path, cx.world.roots()));
                let is_permitted = file
                    .exact_access
                    .iter()
                    .all(|kind| access.contains(kind) || access.contains(&kind.broad()));
                if !(is_named && is_permitted && file.extent == Extent::File) {
                    return false;
                }
                evaluator.conditions()
            }
            (Part::File(_), _) | (_, Target::File { .. }) => return false,
            (Part::Call, _) => evaluator.conditions(),
            (Part::Command(command), _) if self.excepts(command) => return false,
            (Part::Command(command), _) => evaluator.covers(command),
        };
        if !note_miss(result, self.candidate) {
            return false;
        }
        // A mute for one time is spent only here.
        if !self.has_covered && cx.world.is_muted(&self.entry.name(), true) {
            muted(&mut self.candidate.trace, MUTED);
            return false;
        }
        self.text = Rendered::of(&Evaluator::new(cx, &self.entry, file)).to_model;
        self.has_covered = true;
        true
    }

    fn excepts(&self, command: &OneCommand) -> bool {
        let cx = self.candidate.cx;
        let Some(script) = cx.script() else { return false };
        let paths = cx.paths_in(&script);
        let mut tests = self.entry.rule.excepted_commands.iter();
        tests.any(|test| {
            command.forms.is_empty() || command.forms.iter().any(|form| test.lets_off(form, &paths))
        })
    }
}

/// Returns whether the result is true.
fn note_miss(result: MatchResult, candidate: &mut Candidate) -> bool {
    match result {
        MatchResult::True => return true,
        MatchResult::False(why) => candidate.pass_over(why),
        MatchResult::Missing(what) => {
            candidate.trace.stop(Stage::When, StageResult::MissingData, format!("missing: {what}"))
        }
        MatchResult::Error(error) => {
            candidate.trace.stop(Stage::When, StageResult::Error, error.message);
            candidate.trace.failure_summary = Some(error.summary);
        }
    }
    false
}
