//! A sandbox in which a real harness may start, always inside the rig's isolation.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::agent::Agent;
use crate::install::site::Scope;
use crate::support::{Run, STYLE, Sandbox, repo};

pub(super) struct World {
    pub sandbox: Sandbox,
    agent: Agent,
    scope: Scope,
    /// Where the harness is started.
    pub start: PathBuf,
    /// A directory beyond the repository, in which the agent is allowed to work.
    pub outside: PathBuf,
    /// Whether the rig trusts every hook, in place of the user.
    pub bypass_trust: bool,
    /// Further options for the rig.
    pub rig_options: Vec<String>,
}

impl World {
    pub(super) fn new(agent: Agent, scope: Scope) -> Self {
        // Codex does not set up its own commands in a home under the system's temp directory.
        let sandbox = Sandbox::cold_in(Path::new("/var/tmp"));
        let warm = Sandbox::new();
        for (path, bytes) in warm.files_under(&warm.style_home) {
            sandbox.write(sandbox.style_home.join(path), bytes);
        }
        Run::of(sandbox.command("git").arg("init"), "").ok();
        let outside = sandbox.root.join("outside");
        fs::create_dir(&outside).unwrap();
        let start = sandbox.project.clone();
        Self { start, outside, bypass_trust: true, rig_options: Vec::new(), sandbox, agent, scope }
    }

    #[track_caller]
    pub(super) fn style(&self, args: &[&str]) -> Run {
        self.attempt(args).ok()
    }

    /// Runs `style` in this world's scope, with the real harnesses on its `PATH`.
    pub(super) fn attempt(&self, args: &[&str]) -> Run {
        self.style_in(self.scope, args)
    }

    pub(super) fn style_in(&self, scope: Scope, args: &[&str]) -> Run {
        let mut isolate = rig("isolate.py");
        let sealed = self.sandbox.command(STYLE);
        for (name, value) in sealed.get_envs().filter(|(name, _)| *name != "PATH") {
            isolate.arg(format!("--env={}={}", name.display(), value.unwrap().display()));
        }
        isolate.arg("--path").arg(&self.sandbox.bin);
        isolate.args(self.rig_options.iter().filter(|option| *option != "--ask"));
        isolate.args(["--", STYLE]).args(scope.args());
        Run::of(isolate.args(args).current_dir(&self.sandbox.project), "")
    }

    /// Writes the package `demo` and links it for this world's harness.
    #[track_caller]
    pub(super) fn link(&self, rest: &str, options: &[&str]) -> Run {
        self.sandbox.package(rest);
        let link = ["link", "demo", "--harness", self.agent.harness];
        self.style(&[&link, options, &["--yes", "--json"]].concat())
    }

    /// Has the harness answer one prompt, with the model playing `turns`.
    #[track_caller]
    pub(super) fn play(&self, turns: impl Into<Value>) -> Session {
        let sandbox = &self.sandbox;
        let script = sandbox.write(sandbox.root.join("script.json"), turns.into().to_string());
        let out = sandbox.root.join("out");
        let config = match self.agent.harness {
            "claude-code" => sandbox.claude_dir.clone(),
            "cline" => sandbox.home.join(".cline"),
            "codex" => sandbox.codex_dir.clone(),
            "copilot-cli" => sandbox.home.join(".copilot"),
            "opencode" => sandbox.home.join(".config"),
            "pi" => sandbox.home.join(".pi/agent"),
            "qwen-code" => sandbox.home.join(".qwen"),
            _ => sandbox.home.clone(),
        };
        let mut run = rig("run.py");
        run.args(["--harness", self.agent.harness]);
        run.arg(format!("--path={}:/usr/bin:/bin", sandbox.bin.display()));
        run.arg("--project").arg(&self.start);
        run.arg("--home").arg(&sandbox.home);
        run.arg("--config-home").arg(config);
        run.arg("--script").arg(script).arg("--out").arg(&out);
        run.args(self.agent.model.map(|model| format!("--model={model}")));
        run.args((!self.bypass_trust).then_some("--no-trust"));
        run.args(&self.rig_options);
        // `opencode run` exits before a stop is judged.
        run.args((self.agent.harness == "opencode").then_some("--server"));
        if self.agent.harness == "claude-code" {
            // Without this, Claude Code undoes a `cd` that leaves the project.
            run.args(["--", "--add-dir"]).arg(&self.outside);
        }
        let run = Run::of(&mut run, "");
        let read = |name| fs::read_to_string(out.join(name)).unwrap_or_default();
        let output = read("prompt-0.stdout") + &read("prompt-0.stderr");
        assert_eq!(run.code, 0, "{run:#?}\n{}\n{output}", read("result.json"));
        let requests = json_stream(&read("requests.jsonl")).into_iter();
        let steps = requests.filter(|request| request["lane"] == "main");
        let (prompts, requests) =
            steps.map(|step| (step["prompt"].clone(), step["body"].to_string())).unzip();
        Session { requests, prompts, output }
    }

    /// Whether the agent made this file where it started.
    pub(super) fn has(&self, name: &str) -> bool {
        self.start.join(name).exists()
    }
}

/// What the harness sent to the model, and what it printed.
pub(super) struct Session {
    requests: Vec<String>,
    /// For each request, the index of the prompt that it answers.
    prompts: Vec<Value>,
    pub output: String,
}

impl Session {
    /// How often `text` stands in each request. A request repeats the conversation so far.
    pub(super) fn counts(&self, text: &str) -> Vec<usize> {
        let count = |request: &String| request.matches(text).count();
        self.requests.iter().map(count).collect()
    }

    /// How often `text` stands in the last request for the prompt of this index.
    pub(super) fn told(&self, prompt: usize, text: &str) -> usize {
        self.counts(text)[self.prompts.iter().rposition(|index| index == prompt).unwrap()]
    }

    /// How often `text` stands in the whole conversation.
    pub(super) fn count(&self, text: &str) -> usize {
        self.counts(text).pop().unwrap()
    }
}

pub(super) fn json_stream(text: &str) -> Vec<Value> {
    let values = serde_json::Deserializer::from_str(text).into_iter();
    values.map(Result::unwrap).collect()
}

fn rig(entry_point: &str) -> Command {
    let harnesses = std::env::var_os("RIG_HARNESS_DIR")
        .expect("set RIG_HARNESS_DIR to the directory that tests/rig/install.sh filled");
    let mut python = Command::new("python3");
    python.arg("-B").arg(repo("tests/rig").join(entry_point));
    python.env("RIG_HARNESS_DIR", std::path::absolute(harnesses).unwrap());
    python
}
