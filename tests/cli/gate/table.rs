//! A project with the loop set up: the user at their terminal, and an agent's session beside them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{HARNESSES, Run, Sandbox};

pub(crate) const CONFIG: &str = "verify: {unit: test ! -e broken, lint: 'true'}\n";

pub(crate) struct Table {
    pub sandbox: Sandbox,
    pub harness: &'static str,
    pub session: &'static str,
    pub cwd: PathBuf,
    scope: String,
}

/// What a hook answered.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Reply {
    pub refusal: String,
    pub question: String,
    pub context: String,
    pub notice: String,
}

pub(crate) fn on_each_harness(play: impl Fn(Table)) {
    for harness in HARNESSES {
        println!("on {harness}");
        play(Table::new(harness));
    }
}

/// Step N may write `src/N.txt` and what is below `shared/`.
pub(crate) fn plan(steps: usize) -> Value {
    let step = |number| {
        json!({
            "step_id": format!("s{number}"),
            "action": format!("Write part {number}"),
            "verification": ["unit"],
            "rollback": "Delete the file",
            "risk_level": "low",
            "expected_output": "A file",
            "files": [format!("src/{number}.txt"), "shared/**"],
        })
    };
    json!({"steps": (1..=steps).map(step).collect::<Value>()})
}

/// Three steps that may write anywhere.
pub(crate) fn open_plan() -> Value {
    let mut plan = plan(3);
    for step in plan["steps"].as_array_mut().unwrap() {
        step.as_object_mut().unwrap().remove("files");
    }
    plan
}

#[track_caller]
pub(crate) fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

impl Table {
    pub(crate) fn new(harness: &'static str) -> Self {
        let sandbox = Sandbox::new();
        Run::of(sandbox.command("git").arg("init"), "").ok();
        sandbox.write(".style/loop.yaml", CONFIG);
        let init = sandbox.style(&["loop", "init", "--harness", harness, "--yes", "--json"]).ok();
        let scope = format!("project:{}", init.json()["scope"]["id"].as_str().unwrap());
        Self { cwd: sandbox.project.clone(), sandbox, harness, session: "one", scope }
    }

    /// `style loop …`.
    pub(crate) fn run(&self, args: &[&str]) -> Run {
        self.sandbox.style(&[&["loop"], args].concat())
    }

    #[track_caller]
    pub(crate) fn git(&self, args: &[&str]) -> String {
        let mut git = self.sandbox.command("git");
        git.args(["-c", "user.name=A", "-c", "user.email=a@example.com"]).args(args);
        Run::of(&mut git, "").ok().stdout
    }

    pub(crate) fn put(&self, path: &str, text: impl ToString) {
        self.sandbox.write(path, text.to_string());
    }

    pub(crate) fn file(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.sandbox.project.join(path)).ok()
    }

    pub(crate) fn remove(&self, path: &str) {
        fs::remove_file(self.sandbox.project.join(path)).unwrap();
    }

    pub(crate) fn task_file(&self) -> PathBuf {
        let project = self.scope.replace(':', "-");
        let open = self.sandbox.style_home.join("state/loop").join(project).join("open");
        open.read_dir().unwrap().next().unwrap().unwrap().path()
    }

    /// The user and the agent both go there.
    pub(crate) fn enter(&mut self, name: &str) {
        self.cwd = self.sandbox.root.join(name);
        self.sandbox.project = self.cwd.clone();
    }

    /// Runs a script in the folder that holds the project.
    #[track_caller]
    pub(crate) fn outside(&self, script: &str) {
        let mut shell = self.sandbox.command("sh");
        Run::of(shell.current_dir(&self.sandbox.root).args(["-ec", script]), "").ok();
    }

    pub(crate) fn set_mode(&self, path: &str, mode: u32) {
        fs::set_permissions(self.sandbox.project.join(path), fs::Permissions::from_mode(mode))
            .unwrap();
    }

    pub(crate) fn mode(&self, path: &str) -> u32 {
        fs::metadata(self.sandbox.project.join(path)).unwrap().permissions().mode() & 0o7777
    }

    #[track_caller]
    pub(crate) fn start(self) -> Self {
        self.run(&["start", "Build the thing", "--constraint", "No new crates"]).ok();
        self
    }

    pub(crate) fn with_config(self, config: &str) -> Self {
        self.put(".style/loop.yaml", config);
        self
    }

    /// Starts a task, and takes it as far as `awaiting-plan`.
    #[track_caller]
    pub(crate) fn propose(self, plan: &Value) -> Self {
        let table = self.start();
        table.put(".style/plan.json", plan);
        assert_says(&table.stop().notice, &["awaits your approval"]);
        table
    }

    /// Starts a task, and takes it into its first step.
    #[track_caller]
    pub(crate) fn running(self, plan: &Value) -> Self {
        let table = self.propose(plan);
        assert_says(&table.say("APPROVE_PLAN").context, &["`running`"]);
        table
    }

    #[track_caller]
    pub(crate) fn assert_at(&self, state: &str, step: Option<usize>) {
        let status = self.run(&["status", "--json"]).ok().json();
        let result = &status["result"];
        assert_eq!([&result["state"], &result["step"]], [&json!(state), &json!(step)]);
    }

    pub(crate) fn history(&self) -> Vec<Value> {
        let lines = self.run(&["history"]).ok().stdout;
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub(crate) fn hook_args(&self) -> [&str; 5] {
        ["hook", "--harness", self.harness, "--scope", &self.scope]
    }

    pub(crate) fn payload(&self, event: &str, mut payload: Value) -> String {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = self.session.into();
        payload["cwd"] = json!(self.cwd);
        payload.to_string()
    }

    #[track_caller]
    pub(crate) fn send(&self, event: &str, keys: Value) -> Reply {
        let run = self.sandbox.style_with_input(&self.hook_args(), self.payload(event, keys)).ok();
        let reply: Value = serde_json::from_str(&run.stdout).unwrap_or_default();
        let specific = &reply["hookSpecificOutput"];
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let reason = |decision: &str| match specific["permissionDecision"] == decision {
            true => text(&specific["permissionDecisionReason"]),
            false => String::new(),
        };
        Reply {
            refusal: reason("deny") + &text(&reply["reason"]),
            question: reason("ask"),
            context: text(&specific["additionalContext"]),
            notice: text(&reply["systemMessage"]),
        }
    }

    pub(crate) fn say(&self, prompt: &str) -> Reply {
        self.send("UserPromptSubmit", json!({"prompt": prompt}))
    }

    pub(crate) fn stop(&self) -> Reply {
        self.send("Stop", json!({}))
    }

    pub(crate) fn call(&self, tool: &str, input: Value) -> Reply {
        self.send("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
    }

    /// The command is only shown to the hook, never run.
    pub(crate) fn shell(&self, command: &str) -> Reply {
        self.call("Bash", json!({"command": command}))
    }

    /// With the harness's own tool for it.
    pub(crate) fn write(&self, path: &str) -> Reply {
        if self.harness == "codex" {
            let patch = format!("*** Begin Patch\n*** Add File: {path}\n+text\n*** End Patch");
            return self.call("apply_patch", json!({"command": patch}));
        }
        self.call("Write", json!({"file_path": self.cwd.join(path), "content": "text"}))
    }

    /// Asserts which of the commands are refused; the others must draw no reply at all.
    #[track_caller]
    pub(crate) fn expect(&self, refused: &[&str], passed: &[&str]) {
        let missed = Vec::from_iter(refused.iter().filter(|it| self.shell(it).refusal.is_empty()));
        let replies = passed.iter().map(|command| (command, self.shell(command)));
        let false_alarms = Vec::from_iter(replies.filter(|(_, reply)| *reply != Reply::default()));
        assert!(
            missed.is_empty() && false_alarms.is_empty(),
            "missed: {missed:#?}\nfalse alarms: {false_alarms:#?}"
        );
    }
}
