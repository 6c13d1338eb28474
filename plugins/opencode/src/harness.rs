//! OpenCode's events, where it keeps its configuration, and what keeps it from loading the shim.

use hook_dialect::capabilities::{CONTEXT, EITHER, REFUSAL};
use hook_dialect::settings::{disabled, is_on, project_to_trust};
use hook_dialect::{Events, shim};
use style_sdk::codec::{
    Access, Answer, Entry, Finding, Harness, Hook, Layout, Manifest, Question, Site, Step, words,
};

use crate::{OpenCode, wire};

const TITLE: &str = "OpenCode";
const PURE: &str = "OPENCODE_PURE";
const NO_PROJECT: &str = "OPENCODE_DISABLE_PROJECT_CONFIG";
const FACTS: &str = "model provider agent";

pub const EVENTS: Events = &[
    ["session.created", "session.start", CONTEXT, FACTS],
    // The shim's name for the start of a session that has a parent.
    ["session.child", "subagent.start", CONTEXT, FACTS],
    ["session.compacted", "session.start", CONTEXT, FACTS],
    ["chat.message", "prompt.submitted", EITHER, FACTS],
    // It no longer asks plugins about permissions, so nothing can be approved.
    ["tool.execute.before", "tool.pre", "system-message add-context deny rewrite", FACTS],
    [
        "tool.execute.after",
        "tool.post",
        "system-message add-context redact",
        "model provider agent exit_code",
    ],
    ["message.part.updated", "tool.error", CONTEXT, FACTS],
    ["session.idle", "stop", REFUSAL, FACTS],
];

impl Harness for OpenCode {
    fn describe() -> Manifest {
        let access = Access::new("~/.config/opencode $XDG_CONFIG_HOME/opencode ./.opencode");
        let access = access.running(hook_dialect::version_run());
        let mut events = hook_dialect::native_events(EVENTS);
        for stop in events.iter_mut().filter(|event| event.kind == "stop") {
            let why = "`opencode run` exits before a stop is judged; the TUI and the server go on";
            stop.extensions.push(("caveat".into(), why.into()));
        }
        let manifest = Manifest {
            variables: words(&format!("XDG_CONFIG_HOME {PURE} {NO_PROJECT}")),
            ..Manifest::new("opencode", TITLE, "opencode", events, access)
        };
        hook_dialect::tools::listed_in(manifest, wire::TOOLS, "mcp skill")
            .with_extension("shim", &shim::source(include_str!("shim.js")))
            .with_extension("credentials", "~/.local/share/opencode/auth.json")
    }

    fn locate(site: Site) -> Layout {
        let user_dir = match site.variable("XDG_CONFIG_HOME") {
            Some(dir) => format!("{dir}/opencode"),
            None => format!("{}/.config/opencode", site.home),
        };
        let dir = site.project.map_or(user_dir.clone(), |root| format!("{root}/.opencode"));
        shim::layout(user_dir, &format!("{dir}/plugins"))
    }

    fn spell(hook: Hook) -> Entry {
        shim::spell(hook)
    }

    fn inquire(question: Question, answers: Vec<Answer>) -> Step {
        match question.topic.as_str() {
            "version" => hook_dialect::version(&answers),
            "health" | "trust" => Step::Done(Vec::from_iter(health(&question))),
            _ => Step::value(None),
        }
    }
}

fn health(question: &Question) -> Option<Finding> {
    if is_on(&question.site, PURE) {
        return Some(disabled(TITLE, format!("unset {PURE}")));
    }
    project_to_trust(question).filter(|_| is_on(&question.site, NO_PROJECT))?;
    let message = format!("{TITLE} loads no plugin of the project's, since {NO_PROJECT} is set");
    Some(Finding::new("hooks-untrusted", message).with_fix(format!("unset {NO_PROJECT}")))
}
