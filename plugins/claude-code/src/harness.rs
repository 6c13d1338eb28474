//! Where Claude Code keeps its configuration, and what can be asked about it.

use hook_dialect::inquiry::{Inquiry, search_transcript};
use style_sdk::Payload;
use style_sdk::codec::{
    Access, Answer, DeclaredRun, Entry, Harness, Hook, HookFile, Layout, Manifest, Question, Site,
    Step, words,
};

use crate::transcript::reply_with;
use crate::{ClaudeCode, events, health, wire};

const CLOUD_SWITCHES: [(&str, &str); 3] = [
    ("CLAUDE_CODE_USE_BEDROCK", "bedrock"),
    ("CLAUDE_CODE_USE_VERTEX", "vertex"),
    ("CLAUDE_CODE_USE_FOUNDRY", "foundry"),
];

impl Harness for ClaudeCode {
    fn describe() -> Manifest {
        let mut variables = words("CLAUDE_CONFIG_DIR CLAUDE_PROJECT_DIR ANTHROPIC_BASE_URL");
        variables.extend(CLOUD_SWITCHES.map(|(variable, _)| variable.into()));
        let categories = wire::TOOLS.iter().map(|(category, _)| *category);
        let names = wire::TOOLS.iter().flat_map(|(_, names)| words(names));
        let version =
            DeclaredRun { topics: words("version health trust"), ..hook_dialect::version_run() };
        let access = Access::new("~/.claude $CLAUDE_CONFIG_DIR ./.claude").running(version);
        let access = Access { reads: health::reads(), ..access };
        Manifest {
            aliases: words("claude"),
            variables,
            start_dir_variable: Some("CLAUDE_PROJECT_DIR".into()),
            tool_categories: categories
                .chain(["mcp", "skill", "schedule", "message"])
                .map(Into::into)
                .collect(),
            tool_names: names.chain(words(wire::SCHEDULERS)).collect(),
            efforts: hook_dialect::plain_efforts("low medium high xhigh max"),
            context_unit: "utf16".into(),
            has_instructions: true,
            transcript_lag_ms: 500,
            extensions: vec![
                ("max-stop-blocks".into(), "8".into()),
                ("credentials".into(), "~/.claude/.credentials.json".into()),
            ],
            ..Manifest::new("claude-code", "Claude Code", "claude", events::all(), access)
        }
    }

    fn locate(site: Site) -> Layout {
        let user_dir = user_dir(&site);
        let settings =
            |path, shared| HookFile { shared, tolerates: words("bom"), ..HookFile::new(path) };
        let project_dir = site.project.as_ref().map(|root| format!("{root}/.claude"));
        let dir = project_dir.as_ref().unwrap_or(&user_dir);
        let mut hook_files = vec![settings(format!("{dir}/settings.json"), true)];
        if project_dir.is_some() {
            // Started in a subfolder, Claude Code loads only this one of the root's two files.
            hook_files.push(settings(format!("{dir}/settings.local.json"), false));
        }
        Layout {
            instructions: Some(format!("{dir}/rules/style-managed.md")),
            // A prompt that is scheduled there arrives as if the user had typed it.
            other_config: Vec::from_iter(
                project_dir.iter().map(|dir| format!("{dir}/scheduled_tasks.json")),
            ),
            ..Layout::new(user_dir.clone(), hook_files)
        }
    }

    fn spell(hook: Hook) -> Entry {
        hook_dialect::spell(hook)
    }

    fn inquire(question: Question, answers: Vec<Answer>) -> Step {
        match question.topic.as_str() {
            "version" => hook_dialect::version(&answers),
            "provider" => Step::value(provider(&question.site)),
            "scheduled_prompt" => scheduled_prompt(&question, &answers),
            "reply" => match hook_dialect::extension(&question.extensions, "call-id") {
                Some(id) => search_transcript(&question, &answers, |tail| reply_with(id, tail)),
                None => Step::value(None),
            },
            "health" | "trust" => {
                Inquiry::run(&answers, |inquiry| health::check(&question, inquiry))
            }
            "reach" => health::reach(&question.site, &answers),
            _ => Step::value(None),
        }
    }
}

pub fn user_dir(site: &Site) -> String {
    let moved = site.variable("CLAUDE_CONFIG_DIR").map(String::from);
    moved.unwrap_or_else(|| format!("{}/.claude", site.home))
}

fn provider(site: &Site) -> Option<&'static str> {
    let is_on = |variable| !matches!(site.variable(variable), None | Some("0" | "false"));
    if let Some((_, cloud)) = CLOUD_SWITCHES.iter().find(|(switch, _)| is_on(switch)) {
        return Some(cloud);
    }
    // The absence of a switch means something only in an environment that Claude Code gave us.
    site.variable("CLAUDE_PROJECT_DIR")?;
    let url = site.variable("ANTHROPIC_BASE_URL");
    url.is_none_or(|url| url.trim_end_matches('/') == "https://api.anthropic.com")
        .then_some("anthropic")
}

/// Only the transcript tells a prompt that the model scheduled from one that was typed.
fn scheduled_prompt(question: &Question, answers: &[Answer]) -> Step {
    const LOOK_BACK: u32 = 1 << 20;
    match (answers.first(), &question.transcript_path) {
        (None, Some(path)) => Step::read(path, -i64::from(LOOK_BACK), LOOK_BACK),
        (Some(Ok(tail)), _) => {
            let records = tail.lines().rev().flat_map(Payload::parse);
            let mut prompts = records.filter_map(|record| {
                Some((record.text("turnOrigin")?, record.object("message").text("content")?))
            });
            let last = prompts.next().filter(|(origin, _)| origin == "scheduled");
            Step::value(last.map(|(_, text)| text).as_deref())
        }
        _ => Step::value(None),
    }
}
