//! Where Claude Code keeps its configuration, and what can be asked about it.

use style_sdk::Payload;
use style_sdk::codec::{
    Answer, Entry, Finding, Harness, Hook, HookFile, Layout, Manifest, Question, Site, Step, words,
};

use crate::{ClaudeCode, events, wire};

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
        Manifest {
            id: "claude-code".into(),
            title: "Claude Code".into(),
            aliases: words("claude"),
            program: "claude".into(),
            variables,
            start_dir_variable: Some("CLAUDE_PROJECT_DIR".into()),
            events: events::all(),
            tool_categories: categories.chain(["mcp", "skill"]).map(Into::into).collect(),
            tool_names: names.collect(),
            input_keys: Vec::new(),
            efforts: hook_dialect::plain_efforts("low medium high xhigh max"),
            context_cap: 10_000,
            context_unit: "utf16".into(),
            has_instructions: true,
            has_replacement: false,
            remembers: false,
            extensions: Vec::new(),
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
            hook_files,
            instructions: Some(format!("{dir}/rules/style-managed.md")),
            replacement: None,
            other_config: Vec::new(),
            user_dir,
            extensions: Vec::new(),
        }
    }

    fn spell(hook: Hook) -> Entry {
        hook_dialect::spell(hook)
    }

    fn inquire(question: Question, answers: Vec<Answer>) -> Step {
        match question.topic.as_str() {
            "version" => hook_dialect::version(&answers),
            "provider" => Step::value(provider(&question.site)),
            "health" | "trust" => health(&question.site, &answers),
            _ => Step::value(None),
        }
    }
}

fn user_dir(site: &Site) -> String {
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

/// Reads the settings files, most specific first; the first that has the off switch decides.
fn health(site: &Site, answers: &[Answer]) -> Step {
    const OFF_SWITCH: &str = "disableAllHooks";
    let project_files = site.project.iter().flat_map(|root| {
        ["settings.local.json", "settings.json"].map(|name| format!("{root}/.claude/{name}"))
    });
    let files = project_files.chain([format!("{}/settings.json", user_dir(site))]);
    for (index, path) in files.enumerate() {
        let Some(answer) = answers.get(index) else {
            return Step::read(&path, 0, 1 << 22);
        };
        let text = Payload::repair(answer.as_deref().unwrap_or_default().as_bytes());
        match Payload::parse(&text).unwrap_or_default().get(OFF_SWITCH) {
            Some(true) => {
                let message = format!(
                    "Claude Code runs no hooks, so no rule is enforced: remove `{OFF_SWITCH}` from {path}"
                );
                return Step::Done(vec![Finding::new("hooks-disabled", message)]);
            }
            Some(false) => break,
            None => {}
        }
    }
    Step::Done(Vec::new())
}
