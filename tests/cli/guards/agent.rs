//! Plays an agent's session to the hook, in each harness's own payloads.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use super::reply::Reply;
use crate::support::{HARNESSES, Run, Sandbox};

/// What the model asks for. Each harness has its own tool for it.
#[derive(Debug, Clone, Copy)]
pub(super) enum Call<'a> {
    Shell(&'a str),
    Read(&'a str),
    /// A path and its new content.
    Write(&'a str, &'a str),
    /// A path, whole lines of that file, and what replaces them.
    Edit(&'a str, &'a str, &'a str),
    /// What stands between `*** Begin Patch` and `*** End Patch`.
    Patch(&'a str),
}

/// One session, in a project directory of its own.
pub(super) struct Agent<'a> {
    pub sandbox: &'a Sandbox,
    pub harness: &'static str,
    pub project: PathBuf,
    pub cwd: PathBuf,
    session: u32,
    turn: u32,
}

/// Links a package with these keys, and plays the same session on each harness.
pub(super) fn on_each_harness(package: &str, play: impl Fn(&mut Agent)) {
    let sandbox = Sandbox::new();
    sandbox.link(package);
    each_agent(&sandbox, play);
}

pub(super) fn each_agent(sandbox: &Sandbox, play: impl Fn(&mut Agent)) {
    for harness in HARNESSES {
        println!("on {harness}");
        play(&mut Agent::new(sandbox, harness));
    }
}

pub(super) fn linked(sources: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for source in sources {
        let link = ["link", source, "--harness", "claude,codex", "--yes"];
        sandbox.style(&link).ok();
    }
    sandbox
}

/// Puts a shell script on the sandbox's `PATH`.
pub(super) fn stub(sandbox: &Sandbox, name: &str, script: &str) {
    let path = sandbox.write(sandbox.bin.join(name), format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

pub(super) fn envelope(files: &str) -> String {
    format!("*** Begin Patch\n{files}\n*** End Patch")
}

pub(super) fn patch_in_heredoc(files: &str) -> String {
    format!("apply_patch <<'EOF'\n{}\nEOF", envelope(files))
}

impl<'a> Agent<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, harness: &'static str) -> Self {
        static SESSIONS: AtomicU32 = AtomicU32::new(0);
        let session = SESSIONS.fetch_add(1, Ordering::Relaxed);
        let project = sandbox.root.join(format!("project {session}"));
        fs::create_dir(&project).unwrap();
        Self { sandbox, harness, cwd: project.clone(), project, session, turn: 0 }
    }

    pub(super) fn is_codex(&self) -> bool {
        self.harness == "codex"
    }

    pub(super) fn put(&self, path: &str, content: &str) {
        self.sandbox.write(self.project.join(path), content);
    }

    pub(super) fn file(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.project.join(path)).ok()
    }

    /// Makes the project a git work tree, and moves into a folder of it.
    pub(super) fn enter(&mut self, folder: &str) {
        self.put(".git/HEAD", "ref: refs/heads/main\n");
        self.cwd = self.project.join(folder);
        fs::create_dir_all(&self.cwd).unwrap();
    }

    #[track_caller]
    pub(super) fn git(&self, line: &str) -> String {
        let mut git = self.sandbox.command("git");
        git.args(["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]);
        Run::of(git.args(line.split(' ')).current_dir(&self.project), "").ok().stdout
    }

    /// Makes the project a repository on `main`, with these files in its first commit.
    pub(super) fn init_git(&self, files: &[&str]) {
        self.git("init -b main");
        self.put(".gitignore", "ignored*\n");
        files.iter().for_each(|file| self.put(file, "first\n"));
        self.commit();
    }

    pub(super) fn commit(&self) {
        self.git("add --all");
        self.git("commit --message=Work");
    }

    /// Leaves no way to read or keep a session's state.
    pub(super) fn break_state(&self) {
        let sessions = self.sandbox.style_home.join("state/sessions");
        fs::remove_dir_all(&sessions).ok();
        self.sandbox.write(sessions, "not a directory");
    }

    /// The event's common keys, and then those of each part.
    pub(super) fn payload(&self, event: &str, parts: &[Value]) -> Value {
        let turn_key = if self.is_codex() { "turn_id" } else { "prompt_id" };
        let mut payload = json!({
            "hook_event_name": event,
            "session_id": format!("session-{}", self.session),
            turn_key: format!("turn-{}", self.turn),
            "cwd": self.cwd,
            "permission_mode": "default",
        });
        let keys = parts.iter().flat_map(|part| part.as_object().unwrap().clone());
        payload.as_object_mut().unwrap().extend(keys);
        payload
    }

    #[track_caller]
    pub(super) fn send(&self, event: &str, parts: &[Value]) -> Reply {
        let payload = self.payload(event, parts);
        Reply::parse(&self.sandbox.hook(self.harness, &payload).stdout)
    }

    /// The user's own prompt, which starts a turn.
    pub(super) fn prompt(&mut self) -> Reply {
        self.types("Go on.")
    }

    pub(super) fn types(&mut self, text: &str) -> Reply {
        self.turn += 1;
        self.send("UserPromptSubmit", &[json!({"prompt": text})])
    }

    /// Shows a command's start and its end. It is never run.
    pub(super) fn run(&self, command: &str, exit_code: u8) {
        self.start("call_1", command);
        self.end("call_1", command, exit_code);
    }

    pub(super) fn start(&self, id: &str, command: &str) -> Reply {
        self.send("PreToolUse", &[self.tool(Call::Shell(command)), json!({"tool_use_id": id})])
    }

    pub(super) fn end(&self, id: &str, command: &str, exit_code: u8) -> Reply {
        let (event, result) = if self.is_codex() {
            let item = json!({"type": "CommandExecution", "id": id, "exit_code": exit_code});
            let record = json!({"payload": {"type": "item_completed", "item": item}});
            let name = format!("rollout-{}-{id}.jsonl", self.session);
            let transcript =
                self.sandbox.write(self.sandbox.root.join(name), format!("{record}\n"));
            ("PostToolUse", json!({"tool_response": "", "transcript_path": transcript}))
        } else if exit_code == 0 {
            ("PostToolUse", json!({"tool_response": {"stdout": "", "stderr": ""}}))
        } else {
            ("PostToolUseFailure", json!({"error": format!("Exit code {exit_code}\nfailed")}))
        };
        self.send(event, &[self.tool(Call::Shell(command)), json!({"tool_use_id": id}), result])
    }

    pub(super) fn refuses(&self, command: &str) -> bool {
        self.before(Call::Shell(command)).refusal.is_some()
    }

    pub(super) fn stop(&self) -> Reply {
        self.send("Stop", &[json!({"last_assistant_message": "Done."})])
    }

    pub(super) fn before(&self, call: Call) -> Reply {
        self.send("PreToolUse", &[self.tool(call)])
    }

    /// Reports the call as finished. A write or edit is carried out first; a command is never run.
    pub(super) fn after(&self, call: Call) -> Reply {
        let mut response = json!({"stdout": "", "stderr": ""});
        if let Call::Write(path, text) | Call::Edit(path, _, text) = call {
            let original = self.file(path);
            match call {
                Call::Edit(_, old, _) => {
                    self.put(path, &original.as_ref().unwrap().replace(old, text))
                }
                _ => self.put(path, text),
            }
            let kind = original.as_ref().map_or("create", |_| "update");
            response = json!({"type": kind, "originalFile": original});
        }
        if self.is_codex() {
            response = "".into();
        }
        self.send("PostToolUse", &[self.tool(call), json!({"tool_response": response})])
    }

    /// The keys of a payload that describe the call.
    pub(super) fn tool(&self, call: Call) -> Value {
        let named =
            |name, input| json!({"tool_name": name, "tool_input": input, "tool_use_id": "call_1"});
        let marked = |mark: char, text: &str| -> String {
            text.lines().flat_map(|line| ["\n".into(), format!("{mark}{line}")]).collect()
        };
        let at = |path| self.cwd.join(path);
        match (call, self.is_codex()) {
            (Call::Shell(command), _) => named("Bash", json!({"command": command})),
            (Call::Read(path), false) => named("Read", json!({"file_path": at(path)})),
            (Call::Read(path), true) => self.tool(Call::Shell(&format!("cat '{path}'"))),
            (Call::Write(path, text), false) => {
                named("Write", json!({"file_path": at(path), "content": text}))
            }
            (Call::Write(path, text), true) => {
                self.tool(Call::Patch(&format!("*** Add File: {path}{}", marked('+', text))))
            }
            (Call::Edit(path, old, new), false) => {
                named("Edit", json!({"file_path": at(path), "old_string": old, "new_string": new}))
            }
            (Call::Edit(path, old, new), true) => {
                let (old, new) = (marked('-', old), marked('+', new));
                self.tool(Call::Patch(&format!("*** Update File: {path}\n@@{old}{new}")))
            }
            (Call::Patch(files), false) => self.tool(Call::Shell(&patch_in_heredoc(files))),
            (Call::Patch(files), true) => named("apply_patch", json!({"command": envelope(files)})),
        }
    }

    /// The trace of the only rule on a call's `PreToolUse`.
    pub(super) fn explain(&self, call: Call, options: &[&str]) -> Value {
        let payload = self.payload("PreToolUse", &[self.tool(call)]);
        let explain = ["explain", "--json", "--harness", self.harness, "--payload", "-"];
        let run = self.sandbox.style_with_input(&[&explain, options].concat(), payload.to_string());
        run.ok().json()["result"]["entries"][0].take()
    }

    /// Asserts which of the calls are refused; the others must draw no reply at all.
    #[track_caller]
    pub(super) fn expect(&self, refused: &[Call], passed: &[Call]) {
        let missed = refused.iter().filter(|call| self.before(**call).refusal.is_none());
        let replies = passed.iter().map(|call| (call, self.before(*call)));
        let false_alarms = replies.filter(|(_, reply)| *reply != Reply::default());
        let (missed, false_alarms) = (Vec::from_iter(missed), Vec::from_iter(false_alarms));
        assert!(
            missed.is_empty() && false_alarms.is_empty(),
            "missed: {missed:#?}\nfalse alarms: {false_alarms:#?}"
        );
    }
}
