//! A sandbox with a scope to install into.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{HARNESSES, Run, STYLE, Sandbox, manifest, payload};

/// Blocks every shell call, with the reason `Stop.`.
pub(crate) const GUARD: &str =
    "rules: [{id: guard, target: tool, tool: shell, action: block, text: Stop.}]\n";

/// Blocks every shell call, with what the package's `check.sh` prints as the reason.
pub(crate) const SCRIPTED: &str = r#"rules:
  - id: guard
    target: tool
    tool: shell
    action: block
    when: {conditions: [{succeeds: 'sh "$STYLE_PACKAGE_DIR/check.sh"'}]}
    text: '{{check.output}}'
"#;

pub(crate) const INSTALL: [&str; 4] = ["install", "demo", "--harness", "claude,codex"];
pub(crate) const LINK: [&str; 4] = ["link", "demo", "--harness", "claude,codex"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scope {
    User,
    Project,
}

impl Scope {
    pub(crate) const BOTH: [Self; 2] = [Self::User, Self::Project];

    pub(crate) fn args(self) -> &'static [&'static str] {
        match self {
            Self::User => &[],
            Self::Project => &["--project", "."],
        }
    }

    pub(crate) fn dir(self, sandbox: &Sandbox, harness: &str) -> PathBuf {
        match (self, harness) {
            (Self::User, "codex") => sandbox.codex_dir.clone(),
            (Self::User, _) => sandbox.claude_dir.clone(),
            (Self::Project, "codex") => sandbox.project.join(".codex"),
            (Self::Project, _) => sandbox.project.join(".claude"),
        }
    }

    pub(crate) fn hook_files(self, sandbox: &Sandbox, harness: &str) -> Vec<PathBuf> {
        let names: &[&str] = match (self, harness) {
            (_, "codex") => &["hooks.json"],
            (Self::User, _) => &["settings.json"],
            (Self::Project, _) => &["settings.json", "settings.local.json"],
        };
        let dir = self.dir(sandbox, harness);
        names.iter().map(|name| dir.join(name)).collect()
    }
}

/// Puts `style` on the `PATH` and its home in the default place.
pub(crate) fn use_plain_command(sandbox: &mut Sandbox) {
    symlink(STYLE, sandbox.bin.join("style")).unwrap();
    let default = sandbox.home.join(".style");
    fs::rename(&sandbox.style_home, &default).unwrap();
    sandbox.style_home = default;
}

pub(crate) struct Site {
    pub sandbox: Sandbox,
    pub scope: Scope,
}

impl Deref for Site {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Site {
    /// With `GUARD` as the package `demo`, not yet linked.
    pub(crate) fn new(scope: Scope) -> Self {
        let sandbox = Sandbox::new();
        sandbox.package(GUARD);
        Self { sandbox, scope }
    }

    pub(crate) fn both() -> [Self; 2] {
        Scope::BOTH.map(Self::new)
    }

    pub(crate) fn plain(mut self) -> Self {
        use_plain_command(&mut self.sandbox);
        self
    }

    #[track_caller]
    pub(crate) fn linked(self) -> Self {
        self.yes(&LINK).ok();
        self
    }

    /// Runs `style` in this scope, with `input` as the answer to any question.
    pub(crate) fn answering(&self, args: &[&str], input: &str) -> Run {
        self.style_with_input(&[self.scope.args(), args].concat(), input)
    }

    /// Runs with `--json`, and with nobody to answer a question.
    pub(crate) fn run(&self, args: &[&str]) -> Run {
        self.answering(&[args, &["--json"]].concat(), "")
    }

    pub(crate) fn yes(&self, args: &[&str]) -> Run {
        self.run(&[args, &["--yes"]].concat())
    }

    #[track_caller]
    pub(crate) fn link_source(&self, source: &str) -> Run {
        self.yes(&["link", source, "--harness", "claude,codex"]).ok()
    }

    #[track_caller]
    pub(crate) fn install_source(&self, source: &str) -> Run {
        self.yes(&["install", source, "--harness", "claude,codex"]).ok()
    }

    /// Makes `demo` a package whose script prints this word.
    pub(crate) fn scripted(&self, word: &str) {
        self.package(SCRIPTED);
        self.write("demo/check.sh", format!("echo {word}\n"));
    }

    /// Asserts that the reason for refusing a shell call holds this word.
    #[track_caller]
    pub(crate) fn assert_says(&self, word: &str) {
        assert_contains(&self.refusal_in("codex", &self.project).unwrap_or_default(), word);
    }

    /// Writes a package beside `demo`, with these keys after its header.
    pub(crate) fn other_package(&self, name: &str, rest: &str) {
        self.write(format!("{name}/STYLE.yaml"), manifest(name, rest));
    }

    #[track_caller]
    pub(crate) fn uninstall(&self) {
        self.yes(&["uninstall", "demo"]).ok();
    }

    /// The names of the installed packages.
    #[track_caller]
    pub(crate) fn installed(&self) -> Vec<String> {
        let list = self.run(&["list"]).ok().json();
        let packages = list["result"]["packages"].as_array().unwrap().iter();
        packages.map(|one| text(&one["name"])).collect()
    }

    #[track_caller]
    pub(crate) fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
        let run = Run::of(self.command("git").args(identity).args(args), "");
        run.ok().stdout
    }

    pub(crate) fn hook_file(&self, harness: &str) -> PathBuf {
        self.scope.hook_files(self, harness).remove(0)
    }

    pub(crate) fn all_hook_files(&self) -> Vec<PathBuf> {
        HARNESSES.map(|one| self.scope.hook_files(self, one)).concat()
    }

    /// Every file and folder, but for the STYLE home's caches and locks.
    pub(crate) fn everything(&self) -> Tree {
        let mut all = self.users_files();
        let scopes = tree(&self.style_home.join("scopes"), &[]).into_iter();
        all.extend(scopes.filter(|(_, content)| !matches!(content.as_deref(), None | Some(""))));
        all
    }

    /// Every file and folder outside the STYLE home.
    pub(crate) fn users_files(&self) -> Tree {
        tree(&self.root, &[&self.style_home, &self.bin])
    }

    /// Runs a wired command as a harness does: from a shell that has none of our variables.
    #[track_caller]
    pub(crate) fn fire(&self, command: &str, dir: &Path, payload: &Value) -> Run {
        let mut shell = self.command("sh");
        shell.env_remove("STYLE_HOME").current_dir(dir);
        Run::of(shell.args(["-c", command]), payload.to_string()).ok()
    }

    /// Why the wired hook refuses a shell call in `dir`, if it does.
    #[track_caller]
    pub(crate) fn refusal_in(&self, harness: &str, dir: &Path) -> Option<String> {
        let command = &commands(&self.hook_file(harness), "PreToolUse")[0];
        reason(&self.fire(command, dir, &shell_call(harness, dir)))
    }

    /// Asserts the answer that both harnesses get to a shell call in the project.
    #[track_caller]
    pub(crate) fn assert_refusal(&self, expected: Option<&str>) {
        for harness in HARNESSES {
            let refusal = self.refusal_in(harness, &self.project);
            assert_eq!(refusal.as_deref(), expected, "{harness}, {:?}", self.scope);
        }
    }
}

/// Paths with their text; a folder has none.
pub(crate) type Tree = BTreeMap<PathBuf, Option<String>>;

pub(crate) fn tree(dir: &Path, except: &[&PathBuf]) -> Tree {
    let entries = fs::read_dir(dir).into_iter().flatten();
    let paths = entries.map(|entry| entry.unwrap().path());
    let mut found = Tree::new();
    for path in paths.filter(|path| !except.contains(&path)) {
        found.extend(tree(&path, except));
        let bytes = fs::read(&path).ok();
        found.insert(path, bytes.map(|bytes| bytes.escape_ascii().to_string()));
    }
    found
}

/// Like `assert_eq!`, but shows only the paths that differ.
#[track_caller]
pub(crate) fn assert_same(actual: &Tree, expected: &Tree, case: impl std::fmt::Debug) {
    let only_in = |one: &Tree, other: &Tree| -> Tree {
        let mut rest = one.clone();
        rest.retain(|path, content| other.get(path) != Some(content));
        rest
    };
    assert_eq!(only_in(actual, expected), only_in(expected, actual), "{case:?}");
}

pub(crate) fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}

#[track_caller]
pub(crate) fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

#[track_caller]
pub(crate) fn read_json(path: &Path) -> Value {
    serde_json::from_str(read(path).trim_start_matches('\u{feff}')).unwrap()
}

/// The commands that a hook file runs on an event, in order.
#[track_caller]
pub(crate) fn commands(file: &Path, event: &str) -> Vec<String> {
    let settings = read_json(file);
    let groups = settings["hooks"][event].as_array().into_iter().flatten();
    let hooks = groups.flat_map(|group| group["hooks"].as_array().unwrap());
    hooks.map(|hook| text(&hook["command"])).collect()
}

/// A hook group that the user wrote.
pub(crate) fn own_group(command: &str) -> Value {
    json!({"hooks": [{"type": "command", "command": command}]})
}

pub(crate) fn payload_in(harness: &str, name: &str, cwd: &Path) -> Value {
    let mut payload = payload(harness, name);
    payload["cwd"] = json!(cwd);
    payload
}

pub(crate) fn shell_call(harness: &str, cwd: &Path) -> Value {
    payload_in(harness, "PreToolUse-shell", cwd)
}

fn reply_field(run: &Run, pointer: &str) -> Option<String> {
    let reply = (!run.stdout.is_empty()).then(|| run.json())?;
    reply.pointer(pointer).map(text)
}

pub(crate) fn reason(run: &Run) -> Option<String> {
    reply_field(run, "/hookSpecificOutput/permissionDecisionReason")
}

pub(crate) fn context(run: &Run) -> Option<String> {
    reply_field(run, "/hookSpecificOutput/additionalContext")
}

pub(crate) fn notice(run: &Run) -> Option<String> {
    reply_field(run, "/systemMessage")
}

pub(crate) fn asked(run: &Run) -> bool {
    run.stderr.contains("[y/N]")
}

#[track_caller]
pub(crate) fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// The codes of a `--json` run's errors.
#[track_caller]
pub(crate) fn errors(run: &Run) -> Vec<String> {
    let json = run.json();
    let diagnostics = json["diagnostics"].as_array().unwrap().iter();
    let errors = diagnostics.filter(|one| one["severity"] == "error");
    errors.map(|one| text(&one["code"])).collect()
}
