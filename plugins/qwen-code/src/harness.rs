//! Qwen Code's events, where it keeps its configuration, and what keeps its hooks from running.

use hook_dialect::capabilities::{CONTEXT, EITHER, NOTICE, REFUSAL};
use hook_dialect::inquiry::{Inquiry, start_folders};
use hook_dialect::settings::{
    disabled, is_on, is_trusted_folder, layer, project_to_trust, switch, system_layers, untrusted,
};
use hook_dialect::{Events, checkout};
use style_sdk::codec::{
    Access, Answer, Entry, Finding, Harness, Hook, HookFile, Layout, Manifest, Question, Setting,
    Site, Step, words,
};
use style_sdk::json;

use crate::{QwenCode, tools};

const TITLE: &str = "Qwen Code";
/// Where an administrator's settings are, on Linux and on macOS.
const SYSTEM_DIRS: [&str; 2] = ["/etc/qwen-code", "/Library/Application Support/QwenCode"];
const SYSTEM_PATH: &str = "QWEN_CODE_SYSTEM_SETTINGS_PATH";
const DEFAULTS_PATH: &str = "QWEN_CODE_SYSTEM_DEFAULTS_PATH";
const TRUST_PATH: &str = "QWEN_CODE_TRUSTED_FOLDERS_PATH";
const OFF_SWITCHES: [&str; 2] = ["QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE"];

const AFTER_TOOL: &str = "permission_mode exit_code";

pub const EVENTS: Events = &[
    ["SessionStart", "session.start", CONTEXT, "model permission_mode"],
    ["UserPromptSubmit", "prompt.submitted", EITHER, "permission_mode"],
    // The context is held until the call ends. It ignores `updatedInput`, and `allow` approves nothing.
    ["PreToolUse", "tool.pre", "system-message add-context deny ask", "permission_mode"],
    ["PostToolUse", "tool.post", "system-message add-context redact", AFTER_TOOL],
    ["PostToolUseFailure", "tool.error", CONTEXT, AFTER_TOOL],
    ["PermissionRequest", "permission.request", REFUSAL, "permission_mode"],
    ["SubagentStart", "subagent.start", NOTICE, "agent"],
    ["SubagentStop", "subagent.stop", REFUSAL, "agent permission_mode assistant.text"],
    ["Stop", "stop", REFUSAL, "permission_mode assistant.text"],
    ["PreCompact", "compact.pre", NOTICE, ""],
    ["SessionEnd", "session.end", "", ""],
    ["UserPromptExpansion", "other", NOTICE, ""],
    ["PostToolBatch", "other", NOTICE, ""],
    ["PostCompact", "other", "", ""],
    ["PermissionDenied", "other", "", ""],
    ["StopFailure", "other", "", ""],
    ["Notification", "other", "", ""],
    ["InstructionsLoaded", "other", "", ""],
];

impl Harness for QwenCode {
    fn describe() -> Manifest {
        let config = format!("~/.qwen $QWEN_HOME ${TRUST_PATH} ./.qwen");
        let mut access = Access::new(&config).running(hook_dialect::version_run());
        access.reads = words(&format!("${SYSTEM_PATH} ${DEFAULTS_PATH} ./.qwen/settings.json"));
        for dir in SYSTEM_DIRS {
            access
                .reads
                .extend(["settings", "system-defaults"].map(|name| format!("{dir}/{name}.json")));
        }
        let variables = ["QWEN_HOME", SYSTEM_PATH, DEFAULTS_PATH, TRUST_PATH];
        let events = hook_dialect::native_events(EVENTS);
        let manifest = Manifest {
            aliases: words("qwen"),
            variables: variables.into_iter().chain(OFF_SWITCHES).map(String::from).collect(),
            start_dir_variable: Some("QWEN_PROJECT_DIR".into()),
            has_instructions: true,
            remembers: true,
            ..Manifest::new("qwen-code", TITLE, "qwen", events, access)
        };
        hook_dialect::tools::listed_in(manifest, tools::NAMES, "mcp skill schedule message")
            .with_extension("hook-shell", "bash")
            .with_extension("max-stop-blocks", "7")
            .with_extension("credentials", "~/.qwen/oauth_creds.json")
    }

    fn locate(site: Site) -> Layout {
        let user_dir = user_dir(&site);
        let dir = site.project.as_ref().map_or(user_dir.clone(), |root| format!("{root}/.qwen"));
        let settings = HookFile::new(format!("{dir}/settings.json"));
        let trust = |root: &String| {
            Setting::new(trusted_folders(&site), vec![root.clone()], &json!("TRUST_FOLDER"))
        };
        Layout {
            instructions: Some(format!("{dir}/rules/style-managed.md")),
            trust: site.project.iter().map(trust).collect(),
            other_config: vec![format!("{user_dir}/settings.json"), trusted_folders(&site)],
            ..Layout::new(user_dir, vec![HookFile { tolerates: words("comments"), ..settings }])
        }
    }

    fn spell(hook: Hook) -> Entry {
        // It takes a timeout of 1,000 or more for milliseconds.
        hook_dialect::spell(Hook { timeout_seconds: hook.timeout_seconds * 1000, ..hook })
    }

    fn inquire(question: Question, answers: Vec<Answer>) -> Step {
        match question.topic.as_str() {
            "version" => hook_dialect::version(&answers),
            "health" | "trust" => Inquiry::run(&answers, |inquiry| health(&question, inquiry)),
            "reach" if question.site.project.is_some() => {
                Step::Done(vec![checkout::root_only(TITLE, false)])
            }
            _ => Step::value(None),
        }
    }
}

fn user_dir(site: &Site) -> String {
    site.variable("QWEN_HOME").map_or_else(|| format!("{}/.qwen", site.home), String::from)
}

fn trusted_folders(site: &Site) -> String {
    let moved = site.variable(TRUST_PATH);
    moved.map_or_else(|| format!("{}/trustedFolders.json", user_dir(site)), String::from)
}

fn health(question: &Question, inquiry: &mut Inquiry) -> Result<Vec<Finding>, Step> {
    let site = &question.site;
    let folders = layer(trusted_folders(site), inquiry)?;
    let system = system_layers(site, SYSTEM_PATH, &SYSTEM_DIRS, "settings.json", inquiry)?;
    let mut weaker = vec![layer(format!("{}/settings.json", user_dir(site)), inquiry)?];
    weaker.extend(system_layers(
        site,
        DEFAULTS_PATH,
        &SYSTEM_DIRS,
        "system-defaults.json",
        inquiry,
    )?);
    let general = Vec::from_iter(system.iter().chain(&weaker));
    let asks = matches!(switch(&general, "/security/folderTrust/enabled"), Some((_, true)));
    let is_trusted = |folder: &str| !asks || is_trusted_folder(folder, &folders);

    let variable = OFF_SWITCHES.iter().find(|variable| is_on(site, variable));
    let mut fix = variable.map(|variable| format!("unset {variable}"));
    // It reads the settings of the folder where it starts, and of no other.
    let mut own = Vec::new();
    for folder in start_folders(question).into_iter().filter(|folder| is_trusted(folder)) {
        own.push(Some(layer(format!("{folder}/.qwen/settings.json"), inquiry)?));
    }
    own.extend(own.is_empty().then_some(None));
    for own in &own {
        let strongest_first = Vec::from_iter(system.iter().chain(own).chain(&weaker));
        if let Some((path, true)) = switch(&strongest_first, "/disableAllHooks") {
            fix = fix.or(Some(format!("remove `disableAllHooks` from {path}")));
        }
    }
    let distrusted = project_to_trust(question).filter(|root| !is_trusted(root));
    let off = fix.map(|fix| disabled(TITLE, fix));
    Ok(off.into_iter().chain(distrusted.map(|root| untrusted(TITLE, "qwen", root))).collect())
}
