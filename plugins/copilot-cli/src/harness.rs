//! Copilot CLI's events, where it keeps its configuration, and what keeps its hooks from running.

use std::path::Path;

use hook_dialect::capabilities::{CONTEXT, EITHER, NOTICE, REFUSAL};
use hook_dialect::inquiry::{Inquiry, start_folders};
use hook_dialect::settings::{disabled, layer, project_to_trust, switch, untrusted};
use hook_dialect::{Events, checkout};
use style_sdk::codec::{
    Access, Answer, Entry, Finding, Harness, Hook, HookFile, Layout, Manifest, Question, Setting,
    Site, Step, words,
};
use style_sdk::json;

use crate::{CopilotCli, tools};

const TITLE: &str = "Copilot CLI";
const INSTRUCTIONS: &str = "instructions/style-managed.instructions.md";
/// Of a repository, the strongest first. Any of them can switch all hooks off, the user's too.
const SETTINGS: [&str; 4] = [
    ".github/copilot/settings.local.json",
    ".github/copilot/settings.json",
    ".claude/settings.local.json",
    ".claude/settings.json",
];

pub const EVENTS: Events = &[
    ["sessionStart", "session.start", CONTEXT, ""],
    ["userPromptSubmitted", "prompt.submitted", EITHER, "agent"],
    // There is no `allow`: it would override the user's own deny rules.
    ["preToolUse", "tool.pre", "system-message add-context deny ask rewrite", "agent"],
    ["postToolUse", "tool.post", "system-message add-context redact", "agent exit_code"],
    ["postToolUseFailure", "tool.error", CONTEXT, "agent"],
    ["subagentStart", "subagent.start", CONTEXT, "agent"],
    ["subagentStop", "subagent.stop", REFUSAL, "agent"],
    ["agentStop", "stop", REFUSAL, ""],
    ["preCompact", "compact.pre", "", ""],
    ["sessionEnd", "session.end", "", ""],
    // It comes before nearly every call, whether or not the user would be asked.
    ["permissionRequest", "other", NOTICE, ""],
    ["userPromptTransformed", "other", NOTICE, ""],
    ["errorOccurred", "other", "", ""],
    ["notification", "other", "", ""],
];

impl Harness for CopilotCli {
    fn describe() -> Manifest {
        let config =
            "~/.copilot $COPILOT_HOME ./.github/hooks ./.github/copilot ./.github/instructions";
        let mut access = Access::new(config).running(hook_dialect::version_run());
        access.reads = Vec::from(SETTINGS.map(|file| format!("./{file}")));
        access.reads.extend(checkout::READS.map(String::from));
        let events = hook_dialect::native_events(EVENTS);
        let manifest = Manifest {
            aliases: words("copilot"),
            variables: words("COPILOT_HOME"),
            start_dir_variable: Some("COPILOT_PROJECT_DIR".into()),
            has_instructions: true,
            remembers: true,
            ..Manifest::new("copilot-cli", TITLE, "copilot", events, access)
        };
        hook_dialect::tools::listed_in(manifest, tools::NAMES, "mcp skill message")
            .with_extension("hook-shell", "bash")
            .with_extension("max-stop-blocks", "8")
            .with_extension("credentials", "~/.copilot/config.json")
    }

    fn locate(site: Site) -> Layout {
        let (user_dir, config) = (user_dir(&site), config_file(&site));
        let dir = site.project.as_ref().map_or(user_dir.clone(), |root| format!("{root}/.github"));
        let hooks = HookFile::new(format!("{dir}/hooks/style.json"));
        let trust = |root: &String| {
            Setting::new(config.clone(), words("trustedFolders"), &json!(root))
                .with_extension("member", "list")
        };
        let mut other_config = vec![config.clone(), format!("{user_dir}/settings.json")];
        if let Some(root) = &site.project {
            other_config.extend(SETTINGS[..2].iter().map(|file| format!("{root}/{file}")));
        }
        Layout {
            instructions: Some(format!("{dir}/{INSTRUCTIONS}")),
            trust: site.project.iter().map(trust).collect(),
            other_config,
            ..Layout::new(user_dir, vec![hooks.with_extension("members", r#"{"version":1}"#)])
        }
    }

    fn spell(hook: Hook) -> Entry {
        let handler =
            json!({"type": "command", "bash": hook.command, "timeoutSec": hook.timeout_seconds});
        hook_dialect::spell_flat(hook, handler)
    }

    fn inquire(question: Question, answers: Vec<Answer>) -> Step {
        match question.topic.as_str() {
            "version" => hook_dialect::version(&answers),
            "health" | "trust" => Inquiry::run(&answers, |inquiry| health(&question, inquiry)),
            "reach" => checkout::reach(&question.site, &answers, |kind| {
                (kind == checkout::Checkout::None).then(|| checkout::root_only(TITLE, true))
            }),
            _ => Step::value(None),
        }
    }
}

fn user_dir(site: &Site) -> String {
    site.variable("COPILOT_HOME").map_or_else(|| format!("{}/.copilot", site.home), String::from)
}

fn config_file(site: &Site) -> String {
    format!("{}/config.json", user_dir(site))
}

fn health(question: &Question, inquiry: &mut Inquiry) -> Result<Vec<Finding>, Step> {
    let (_, config) = layer(config_file(&question.site), inquiry)?;
    let folders = config["trustedFolders"].as_array().into_iter().flatten();
    let trusted = Vec::from_iter(folders.filter_map(|folder| folder.as_str()));
    let is_trusted = |dir: &str| trusted.iter().any(|folder| Path::new(dir).starts_with(folder));

    let mut off = None;
    if let Some(top) = start_folders(question).first().filter(|top| is_trusted(top)) {
        let layers = SETTINGS.iter().map(|file| layer(format!("{top}/{file}"), inquiry));
        let layers = layers.collect::<Result<Vec<_>, _>>()?;
        let found = switch(&Vec::from_iter(&layers), "/disableAllHooks");
        off = found.filter(|(_, is_off)| *is_off).map(|(path, _)| path.to_owned());
    }
    // A hook file can also switch off its own entries.
    for file in CopilotCli::locate(question.site.clone()).hook_files {
        let (path, hooks) = layer(file.path, inquiry)?;
        off = off.or((hooks["disableAllHooks"] == true).then_some(path));
    }
    let off = off.map(|path| disabled(TITLE, format!("remove `disableAllHooks` from {path}")));
    let distrusted = project_to_trust(question).filter(|root| !is_trusted(root));
    Ok(off.into_iter().chain(distrusted.map(|root| untrusted(TITLE, "copilot", root))).collect())
}
