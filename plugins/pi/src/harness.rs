//! pi's events, where it keeps its configuration, and what keeps it from loading the shim.

use std::path::Path;

use hook_dialect::capabilities::{CONTEXT, EITHER, NOTICE, REFUSAL};
use hook_dialect::inquiry::Inquiry;
use hook_dialect::settings::{Layer, disabled, layer, project_to_trust, untrusted};
use hook_dialect::{Events, checkout, shim};
use style_sdk::codec::{
    Access, Answer, Entry, Finding, Harness, Hook, Layout, Manifest, Question, Setting, Site, Step,
    words,
};
use style_sdk::json;

use crate::{Pi, wire};

const FACTS: &str = "model provider thinking_effort";
const AFTER_TOOL: &str = "system-message add-context redact";
const WITH_EXIT_CODE: &str = "model provider thinking_effort exit_code";

pub const EVENTS: Events = &[
    ["session_start", "session.start", CONTEXT, FACTS],
    ["session_compact", "session.start", CONTEXT, FACTS],
    ["input", "prompt.submitted", EITHER, FACTS],
    // pi asks the user about no call, so there is nothing to approve.
    ["tool_call", "tool.pre", "system-message add-context deny rewrite", FACTS],
    ["tool_result", "tool.post", AFTER_TOOL, WITH_EXIT_CODE],
    ["tool_result", "tool.error", AFTER_TOOL, WITH_EXIT_CODE],
    ["agent_before_settle", "stop", REFUSAL, FACTS],
    ["session_before_compact", "compact.pre", NOTICE, FACTS],
    ["session_shutdown", "session.end", "", FACTS],
];

impl Harness for Pi {
    fn describe() -> Manifest {
        let access = Access::new("~/.pi/agent $PI_CODING_AGENT_DIR ./.pi");
        let access = access.running(hook_dialect::version_run());
        let mut efforts = hook_dialect::plain_efforts("minimal low medium high xhigh max");
        efforts.push(("off".into(), "none".into()));
        let manifest = Manifest {
            variables: words("PI_CODING_AGENT_DIR"),
            efforts,
            ..Manifest::new("pi", "pi", "pi", hook_dialect::native_events(EVENTS), access)
        };
        hook_dialect::tools::listed_in(manifest, wire::TOOLS, "mcp skill")
            .with_extension("shim", &shim::source(include_str!("shim.js")))
            .with_extension("named-skills", "prompt")
            .with_extension("credentials", "~/.pi/agent/auth.json")
    }

    fn locate(site: Site) -> Layout {
        let (user_dir, dir) = (user_dir(&site), scope_dir(&site));
        let trust_file = format!("{user_dir}/trust.json");
        let trust =
            |root: &String| Setting::new(trust_file.clone(), vec![root.clone()], &json!(true));
        let mut other_config =
            vec![format!("{dir}/settings.json"), format!("{user_dir}/settings.json")];
        other_config.push(trust_file.clone());
        other_config.dedup();
        Layout {
            trust: site.project.iter().map(trust).collect(),
            other_config,
            ..shim::layout(user_dir, &format!("{dir}/extensions"))
        }
    }

    fn spell(hook: Hook) -> Entry {
        shim::spell(hook)
    }

    fn inquire(question: Question, answers: Vec<Answer>) -> Step {
        match question.topic.as_str() {
            "version" => hook_dialect::version(&answers),
            "health" | "trust" => Inquiry::run(&answers, |inquiry| health(&question, inquiry)),
            "reach" if question.site.project.is_some() => {
                Step::Done(vec![checkout::root_only("pi", false)])
            }
            _ => Step::value(None),
        }
    }
}

fn user_dir(site: &Site) -> String {
    let moved = site.variable("PI_CODING_AGENT_DIR");
    moved.map_or_else(|| format!("{}/.pi/agent", site.home), String::from)
}

fn scope_dir(site: &Site) -> String {
    site.project.as_ref().map_or_else(|| user_dir(site), |root| format!("{root}/.pi"))
}

fn health(question: &Question, inquiry: &mut Inquiry) -> Result<Vec<Finding>, Step> {
    let site = &question.site;
    let of_user = layer(format!("{}/settings.json", user_dir(site)), inquiry)?;
    let of_scope = layer(format!("{}/settings.json", scope_dir(site)), inquiry)?;
    let (_, decisions) = layer(format!("{}/trust.json", user_dir(site)), inquiry)?;
    // The nearest folder with a decision counts.
    let is_trusted = |root: &str| {
        let mut folders = Path::new(root).ancestors().filter_map(Path::to_str);
        let decided = folders.find_map(|folder| decisions.get(folder)?.as_bool());
        decided.unwrap_or(of_user.1["defaultProjectTrust"] == "always")
    };
    let off = [&of_scope, &of_user].into_iter().find_map(exclusion).map(|fix| disabled("pi", fix));
    let distrusted = project_to_trust(question).filter(|root| !is_trusted(root));
    Ok(off.into_iter().chain(distrusted.map(|root| untrusted("pi", "pi", root))).collect())
}

/// What to undo, if these settings leave the shim out: by its path after `-`, or a glob after `!`.
fn exclusion((path, settings): &Layer) -> Option<String> {
    let entries =
        Vec::from_iter(settings["extensions"].as_array()?.iter().filter_map(|e| e.as_str()));
    let is_forced =
        entries.iter().any(|entry| entry.starts_with('+') && entry.ends_with("/style.js"));
    let entry = entries.iter().find(|entry| match entry.split_at_checked(1) {
        Some(("-", file)) => file.ends_with("extensions/style.js"),
        Some(("!", glob)) => !is_forced && may_match_shim(glob),
        _ => false,
    })?;
    Some(format!("remove `{entry}` from `extensions` in {path}"))
}

fn may_match_shim(glob: &str) -> bool {
    let (folder, name) = glob.rsplit_once('/').unwrap_or(("**", glob));
    let (start, end) = (name.split('*').next(), name.rsplit('*').next());
    let fits = |(start, end)| "style.js".starts_with(start) && "style.js".ends_with(end);
    (folder.ends_with("**") || folder.ends_with("extensions")) && start.zip(end).is_some_and(fits)
}
