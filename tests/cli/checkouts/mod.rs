//! Rules in worktrees, clones, copies and nested repositories.

mod approval;
mod files;
mod following;
mod neighbours;
mod released;
mod strangers;
mod user_entry;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::install::site::{Scope, Site, commands, payload_in};
use crate::support::{Run, STYLE, manifest};

/// A rule that refuses one program, with the reason `No PROGRAM.`.
pub(crate) fn refusing(program: &str) -> String {
    format!(
        "  - {{id: no-{program}, target: tool, tool: shell, action: block, text: No {program}., when: {{conditions: [{{command: {program}}}]}}}}\n"
    )
}

/// A rule whose check leaves the file `ran` in the checkout, and refuses `make`.
pub(crate) const CHECKED: &str = "  - {id: checked, target: tool, tool: shell, action: block, text: Checked., when: {conditions: [{command: make}, {succeeds: 'echo >> ran'}]}}\n";

pub(crate) fn advising(text: &str) -> String {
    format!("  - {{id: tip, target: tool, tool: shell, at: before, repeat: every, text: {text}}}\n")
}

/// A project in git, with these rules linked, synced and committed.
pub(crate) fn committed(rules: &str) -> Site {
    let site = Site::new(Scope::Project).plain();
    site.git(&["init", "-b", "main"]);
    site.write(".gitignore", "ran\n");
    site.set_rules(&site.project, rules);
    let site = site.linked();
    site.yes(&["sync"]).ok();
    site.commit(&site.project);
    site
}

/// Which hook files a harness has read.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Loaded {
    Both,
    Users,
    Projects,
}

/// What all hooks made of one event.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Heard {
    pub reasons: Vec<String>,
    pub contexts: Vec<String>,
    pub notices: Vec<String>,
}

impl Heard {
    pub(crate) fn reason(&self) -> String {
        self.reasons.join("\n")
    }

    fn add(&mut self, run: Run) {
        if run.code == 2 {
            return self.reasons.push(run.stderr.trim_end().into());
        }
        let run = run.ok();
        let reply = if run.stdout.is_empty() { Value::Null } else { run.json() };
        let text = |pointer| reply.pointer(pointer).and_then(Value::as_str).map(String::from);
        self.reasons.extend(text("/hookSpecificOutput/permissionDecisionReason"));
        self.contexts.extend(text("/hookSpecificOutput/additionalContext"));
        self.notices.extend(text("/systemMessage"));
    }
}

/// A shell call in a session of its own.
pub(crate) fn call(harness: &str, cwd: &Path, script: &str) -> Value {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let number = CALLS.fetch_add(1, Ordering::Relaxed);
    let mut payload = payload_in(harness, "PreToolUse-shell", cwd);
    payload["tool_input"]["command"] = script.into();
    payload["tool_use_id"] = json!(format!("call-{number}"));
    payload["session_id"] = json!(format!("session-{number}"));
    payload
}

impl Site {
    pub(crate) fn set_rules(&self, checkout: &Path, rules: &str) {
        self.write(checkout.join("demo/STYLE.yaml"), manifest("demo", &format!("rules:\n{rules}")));
    }

    #[track_caller]
    pub(crate) fn git_in(&self, dir: &Path, args: &[&str]) -> String {
        self.git(
            &[&["-C", dir.to_str().unwrap(), "-c", "protocol.file.allow=always"], args].concat(),
        )
    }

    #[track_caller]
    pub(crate) fn commit(&self, checkout: &Path) {
        self.git_in(checkout, &["add", "."]);
        self.git_in(checkout, &["commit", "--allow-empty", "-m", "Change"]);
    }

    #[track_caller]
    pub(crate) fn commit_rules(&self, checkout: &Path, rules: &str) {
        self.set_rules(checkout, rules);
        self.commit(checkout);
    }

    /// `path` is from the project.
    #[track_caller]
    pub(crate) fn worktree(&self, path: &str) -> PathBuf {
        self.git(&["worktree", "add", "--detach", path]);
        self.project.join(path).canonicalize().unwrap()
    }

    #[track_caller]
    pub(crate) fn second_clone(&self) -> PathBuf {
        self.git(&["clone", ".", "../second clone"]);
        self.root.join("second clone")
    }

    /// Runs `style --json` in a checkout, with nobody to answer a question.
    pub(crate) fn style_in(&self, dir: &Path, args: &[&str]) -> Run {
        Run::of(self.command(STYLE).current_dir(dir).args(args).arg("--json"), "")
    }

    /// Starts every hook at once, as a harness does. The project's are those nearest to `start`.
    #[track_caller]
    pub(crate) fn send(
        &self,
        harness: &str,
        start: &Path,
        loaded: Loaded,
        payload: &Value,
    ) -> Heard {
        let own = Scope::Project.hook_files(self, harness).remove(0);
        let own = own.strip_prefix(&self.project).unwrap();
        let projects = start.ancestors().map(|dir| dir.join(own)).find(|file| file.exists());
        let users = Some(Scope::User.hook_files(self, harness).remove(0)).filter(|it| it.exists());
        let files = [
            users.filter(|_| loaded != Loaded::Projects),
            projects.filter(|_| loaded != Loaded::Users),
        ];
        let event = payload["hook_event_name"].as_str().unwrap();
        let lines: Vec<String> =
            files.iter().flatten().flat_map(|file| commands(file, event)).collect();
        let run = |line: &String| {
            let mut shell = self.command("sh");
            shell.env_remove("STYLE_HOME").current_dir(start).args(["-c", line]);
            Run::of(shell.env("CLAUDE_PROJECT_DIR", start), payload.to_string())
        };
        let mut heard = Heard::default();
        std::thread::scope(|threads| {
            let hooks: Vec<_> = lines.iter().map(|line| threads.spawn(|| run(line))).collect();
            hooks.into_iter().for_each(|hook| heard.add(hook.join().unwrap()));
        });
        heard
    }

    #[track_caller]
    pub(crate) fn hear(&self, dir: &Path, script: &str) -> Heard {
        self.send("claude-code", dir, Loaded::Both, &call("claude-code", dir, script))
    }

    /// Why the script is refused in `dir`, or nothing.
    #[track_caller]
    pub(crate) fn refusal(&self, dir: &Path, script: &str) -> String {
        self.hear(dir, script).reason()
    }

    /// Which of these programs are refused in `dir`.
    #[track_caller]
    pub(crate) fn refused(&self, dir: &Path, programs: &str) -> String {
        let reason = self.refusal(dir, &programs.replace(' ', "; "));
        let refused =
            programs.split(' ').filter(|program| reason.contains(&format!("No {program}.")));
        refused.collect::<Vec<_>>().join(" ")
    }
}

/// How often the check of [`CHECKED`] has run there.
pub(crate) fn runs(checkout: &Path) -> usize {
    fs::read_to_string(checkout.join("ran")).unwrap_or_default().lines().count()
}
