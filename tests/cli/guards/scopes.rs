//! A project with its own rules, under the user's. A harness calls the hook of each.

use std::fs;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use super::agent::{Agent, Call};
use super::reply::Reply;
use crate::support::{Run, STYLE, Sandbox, manifest};

pub(super) struct TwoScopes<'a> {
    pub agent: Agent<'a>,
}

impl<'a> TwoScopes<'a> {
    /// Links the packages `demo` for the user, and `team` for the project.
    pub(super) fn new(sandbox: &'a Sandbox, of_user: &str, of_project: &str) -> Self {
        sandbox.link(of_user);
        let scopes = Self { agent: Agent::new(sandbox, "claude-code") };
        scopes.agent.init_git(&["a.txt"]);
        scopes.agent.put("team/STYLE.yaml", &manifest("team", of_project));
        scopes.style(&["link", "team", "--project", ".", "--harness", "claude", "--yes"]).ok();
        scopes
    }

    pub(super) fn style(&self, args: &[&str]) -> Run {
        Run::of(self.agent.sandbox.command(STYLE).args(args).current_dir(&self.agent.project), "")
    }

    pub(super) fn add_overrides(&self, lines: &str) {
        let file = self.agent.project.join(".style/project.yaml");
        fs::write(&file, fs::read_to_string(&file).unwrap() + "overrides:\n  " + lines).unwrap();
    }

    /// The replies of the user's hook and of the project's, to one new call.
    pub(super) fn before(&self, command: &str) -> [Reply; 2] {
        self.in_order(["user", "projects"], command)
    }

    pub(super) fn in_order(&self, scopes: [&str; 2], command: &str) -> [Reply; 2] {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        let id = json!({"tool_use_id": format!("call-{}", CALLS.fetch_add(1, Ordering::Relaxed))});
        self.send(
            scopes,
            &self.agent.payload("PreToolUse", &[self.agent.tool(Call::Shell(command)), id]),
        )
    }

    pub(super) fn send(&self, scopes: [&str; 2], payload: &Value) -> [Reply; 2] {
        scopes.map(|scope| {
            let mut hook = self.agent.sandbox.command(STYLE);
            hook.args(["hook", "--harness", "claude-code", "--scope", scope])
                .current_dir(&self.agent.project);
            Reply::parse(&Run::of(&mut hook, payload.to_string()).ok().stdout)
        })
    }

    pub(super) fn refuses(&self, command: &str) -> bool {
        self.before(command).iter().any(|reply| reply.refusal.is_some())
    }

    pub(super) fn approves(&self, command: &str) -> bool {
        self.before(command).iter().any(|reply| reply.is_approval)
    }
}

/// A rule on shell calls, as an item of `rules`.
pub(super) fn rule(id: &str, action: &str, condition: &str, rest: &str) -> String {
    format!(
        "  - {{id: {id}, target: tool, tool: shell, action: {action}, when: {{conditions: [{condition}]}}, {rest}}}\n"
    )
}

pub(super) fn rules(items: &[String]) -> String {
    format!("rules:\n{}", items.concat())
}
