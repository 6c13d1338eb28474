//! What is timed. The programs are in the scratch directory, and an optional one may be absent.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::project::{self, Project};
use crate::rules;
use crate::site::{PASSING, REFUSED, Result, Site};

/// In the scratch directory.
pub const GIT_STARTED: &str = "git-started";
/// The cases whose label starts with this add up to one tool call.
pub const WIRED_LINE: &str = "100 rules, the wired line for ";
const BEFORE: &str = "PreToolUse";
const AFTER: &str = "PostToolUse";
const CLAUDE: &str = "claude-code";
const DENY: &str = r#""deny""#;
/// A slow case takes its turn only once in this many rounds.
const SELDOM: usize = 10;

pub struct Case {
    pub label: String,
    pub command: Command,
    pub payload: PathBuf,
    /// Part of the reply, or empty for no reply.
    pub expected: &'static str,
    pub every: usize,
}

struct Cases<'a> {
    scratch: &'a Path,
    all: Vec<Case>,
}

/// The empty program comes first.
pub fn all(scratch: &Path) -> Result<Vec<Case>> {
    let mut cases = Cases { scratch, all: Vec::new() };
    cases.peers()?;
    cases.rule_counts()?;
    cases.project_scope()?;
    cases.baseline_project()?;
    cases.wired_lines()?;
    cases.long_run("a run", &(rules::package(100) + rules::REMEMBERING))?;
    cases.long_run("a session with ten `earlier` rules", &rules::with_history())?;
    cases.large_repository()?;
    cases.predicates()?;
    cases.large_payloads()?;
    Ok(cases.all)
}

impl Cases<'_> {
    fn add(
        &mut self,
        label: &str,
        command: Command,
        payload: &Value,
        expected: &'static str,
    ) -> Result<&mut Case> {
        let path = self.scratch.join(format!("payload-{}.json", self.all.len()));
        fs::write(&path, payload.to_string())?;
        self.all.push(Case { label: label.into(), command, payload: path, expected, every: 1 });
        Ok(self.all.last_mut().ok_or("no case")?)
    }

    fn site(&self, program: &str, name: &str, package: &str) -> Result<Site> {
        let site = Site::new(&self.scratch.join(program), self.scratch.join("homes").join(name))?;
        site.write_package(package)?;
        Ok(site)
    }

    fn passes_and_refuses(&mut self, label: &str, site: &Site, harness: &str) -> Result<()> {
        for (what, script, expected) in [("passes", PASSING, ""), ("is refused", REFUSED, DENY)] {
            let payload = site.payload("bench", BEFORE, script);
            self.add(
                &format!("{label}: {what}"),
                site.hook(harness, &payload),
                &payload,
                expected,
            )?;
        }
        Ok(())
    }

    fn peers(&mut self) -> Result<()> {
        let site = self.site("style", "peers", "")?;
        let peers: [(&str, &[&str], &str, &str, usize); 4] = [
            ("empty", &[], PASSING, "", 1),
            ("cc-toolgate", &[], REFUSED, "permissionDecision", 1),
            ("bash-and-jq", &[], REFUSED, DENY, SELDOM),
            ("cc-safety-net", &["hook", "--claude-code"], REFUSED, DENY, SELDOM),
        ];
        for (name, arguments, script, expected, every) in peers {
            let mut command = site.sealed(&self.scratch.join(name));
            if every == SELDOM {
                command.env("PATH", self.scratch.join("bin"));
            }
            command.args(arguments);
            if name == "empty" || self.scratch.join(name).exists() {
                self.add(name, command, &site.payload("bench", BEFORE, script), expected)?.every =
                    every;
            }
        }
        Ok(())
    }

    fn rule_counts(&mut self) -> Result<()> {
        for count in [10, 100, 1000] {
            let label = format!("{count} rules");
            let site = self.site("style", &label, &rules::package(count))?;
            site.link("rules")?;
            self.passes_and_refuses(&label, &site, CLAUDE)?;
            if count == 100 {
                self.passes_and_refuses("100 rules, Codex", &site, "codex")?;
            }
        }
        for build in ["static", "baseline"] {
            let program = format!("style-{build}");
            if self.scratch.join(&program).exists() {
                let site = self.site(&program, build, &rules::package(100))?;
                site.link("rules")?;
                self.passes_and_refuses(&format!("100 rules, {build} build"), &site, CLAUDE)?;
            }
        }
        let site = self.site("style", "packs", "")?;
        for pack in ["git-safety", "destructive-commands", "secrets", "self-protect"] {
            site.link(&format!("builtin:{pack}"))?;
        }
        self.passes_and_refuses("all packs", &site, CLAUDE)?;
        self.longer_scripts(&site)
    }

    /// Each step has an unknown wrapper, a secret to follow, a query and a folder to delete.
    fn longer_scripts(&mut self, site: &Site) -> Result<()> {
        for size in [100, 1000] {
            let steps = (0..size / 5).map(|n| {
                format!("with-env git log -{n}; grep PORT .env | wc -l; psql app -c 'select {n}'; rm -rf out/{n}\n")
            });
            let payload = site.payload("bench", BEFORE, &String::from_iter(steps));
            let label = format!("all packs, a script of {size} commands");
            self.add(&label, site.hook(CLAUDE, &payload), &payload, "")?.every = SELDOM;

            let folder = site.home.join(format!("logs-{size}"));
            fs::create_dir(&folder)?;
            for n in 0..size * 10 {
                File::create(folder.join(format!("{n}.log")))?;
            }
            let script = format!("cat logs-{size}/* && rm logs-{size}/*.log");
            let payload = site.payload("bench", BEFORE, &script);
            let label = format!("all packs, a glob of {} files", size * 10);
            self.add(&label, site.hook(CLAUDE, &payload), &payload, "")?.every = SELDOM;
        }
        Ok(())
    }

    /// Here the hook also looks for a change that awaits `sync`, and for a task.
    fn project_scope(&mut self) -> Result<()> {
        let site = self.site("style", "project", "")?;
        let project = Project::new(&site, &rules::package(100))?;
        let worktree = site.home.join("worktree");
        project::git(&site, &project.root, &["worktree", "add", "--detach", "../worktree"])?;
        let rows = [
            ("100 rules, in a project: passes", project.scope.as_str(), &project.root),
            ("100 rules, in a worktree: passes", project.scope.as_str(), &worktree),
            ("the entry for all projects, in one: passes", "projects", &project.root),
            ("the entry for all projects, outside them", "projects", &site.home),
        ];
        for (session, (label, scope, dir)) in rows.into_iter().enumerate() {
            let mut payload = site.payload(&session.to_string(), BEFORE, PASSING);
            payload["cwd"] = json!(dir);
            let case =
                self.add(label, project::hook(&site, scope, CLAUDE, &payload), &payload, "")?;
            // The first call in a checkout reads its commit.
            case.command.stdin(File::open(&case.payload)?).output()?;
        }
        let git = site.home.join("bin/git");
        fs::remove_file(&git)?;
        fs::write(
            &git,
            format!("#!/bin/sh\n: > '{}'\n", self.scratch.join(GIT_STARTED).display()),
        )?;
        Ok(fs::set_permissions(git, fs::Permissions::from_mode(0o755))?)
    }

    fn baseline_project(&mut self) -> Result<()> {
        if !self.scratch.join("style-baseline").exists() {
            return Ok(());
        }
        let site = self.site("style-baseline", "baseline project", "")?;
        let project = Project::new(&site, &rules::package(100))?;
        let mut payload = site.payload("bench", BEFORE, PASSING);
        payload["cwd"] = json!(project.root);
        let command = project::hook(&site, &project.scope, CLAUDE, &payload);
        self.add("100 rules, baseline build, in a project: passes", command, &payload, "")?;
        Ok(())
    }

    /// What a harness runs for one tool call: a shell for each line that is wired to its events.
    fn wired_lines(&mut self) -> Result<()> {
        let site = self.site("style", "wired", &rules::package(100))?;
        site.link("rules")?;
        let settings: Value =
            serde_json::from_slice(&fs::read(site.home.join(".claude/settings.json"))?)?;
        for event in [BEFORE, AFTER] {
            let line = settings["hooks"][event][0]["hooks"][0]["command"].as_str();
            let mut command = site.sealed(Path::new("/bin/sh"));
            command.args(["-c", line.ok_or("the event is not wired")?]);
            let payload = site.payload("bench", event, PASSING);
            self.add(&format!("{WIRED_LINE}{event}"), command, &payload, "")?;
        }
        Ok(())
    }

    /// Every earlier event leaves something behind: a log line, a command, a text that was said.
    fn long_run(&mut self, name: &str, package: &str) -> Result<()> {
        for (which, earlier) in [("first", 0), ("10,000th", 9_999)] {
            let label = &format!("{which} event of {name}");
            let site = self.site("style", label, package)?;
            site.link("rules")?;
            let path = site.home.join("payload.json");
            for n in 0..earlier {
                let (event, call) = ([BEFORE, AFTER][n % 2], n / 2);
                let script = format!("make target-{call} > build/output-{call}.log");
                let payload = site.payload("bench", event, &script);
                fs::write(&path, payload.to_string())?;
                site.hook(CLAUDE, &payload).stdin(File::open(&path)?).output()?;
            }
            let payload = site.payload("bench", AFTER, PASSING);
            self.add(label, site.hook(CLAUDE, &payload), &payload, "")?;
        }
        Ok(())
    }

    /// A hook that asks what differs on a branch, against the `git status` that it has to run.
    fn large_repository(&mut self) -> Result<()> {
        let site = self.site("style", "large repository", rules::CHANGED)?;
        site.link("rules")?;
        let root = site.home.join("repository");
        for folder in 0..1000 {
            let folder = root.join(format!("src/{folder}"));
            fs::create_dir_all(&folder)?;
            (0..100).try_for_each(|n| fs::write(folder.join(format!("{n}.rs")), "first"))?;
        }
        for line in [
            "init -b main",
            "add .",
            "commit -qm first",
            "switch -c topic",
            "rm -q src/0/0.rs",
            "commit -qm second",
        ] {
            project::git(
                &site,
                &root,
                &[&["-c", "gc.auto=0"], &*Vec::from_iter(line.split(' '))].concat(),
            )?;
        }
        fs::write(root.join("src/1/1.rs"), "second")?;
        let mut status = site.sealed(Path::new("git"));
        status.args(["status", "--short"]).current_dir(&root);
        self.add("git status, in 100,000 files", status, &Value::Null, "1.rs")?.every = SELDOM;
        for (period, script) in
            [("branch", "git push"), ("commit", "git commit -am x"), ("session", "make")]
        {
            let mut payload = site.payload("bench", BEFORE, script);
            payload["cwd"] = json!(root);
            let label = format!("`changed` in {period}, in 100,000 files");
            let expected = if period == "session" { "" } else { DENY };
            self.add(&label, site.hook(CLAUDE, &payload), &payload, expected)?.every = SELDOM;
        }
        Ok(())
    }

    /// Each is asked about a shell call and says no. The last is there, but no call reaches it.
    fn predicates(&mut self) -> Result<()> {
        let kinds = [("rust", "cargo"), ("js", "cargo"), ("python", "cargo"), ("python", "make")];
        for (language, program) in kinds {
            let built = self.scratch.join(format!("{language}.wasm"));
            if !built.exists() {
                continue;
            }
            let how = if program == "cargo" { "asked" } else { "not reached" };
            let label = format!("100 rules and a {language} predicate, {how}");
            let site = self.site("style", &label, &rules::with_predicate(program))?;
            fs::copy(built, site.home.join("rules/plugin.wasm"))?;
            site.link("rules")?;
            let payload = site.payload("bench", BEFORE, PASSING);
            let every = if (language, program) == ("python", "cargo") { SELDOM } else { 1 };
            self.add(&label, site.hook(CLAUDE, &payload), &payload, "")?.every = every;
        }
        Ok(())
    }

    fn large_payloads(&mut self) -> Result<()> {
        const LINE: &str = "let total = items.iter().map(|item| item.price).sum(); // \"net\"\n";
        let site = self.site("style", "large", &rules::package(100))?;
        site.link("rules")?;
        site.link("builtin:secrets")?;
        for megabytes in [1, 10] {
            let text = LINE.repeat(megabytes * 1_000_000 / LINE.len());
            let heredoc = format!("cat > big.rs <<'END'\n{text}END\n{REFUSED}");
            let payload = site.payload("bench", BEFORE, &heredoc);
            let label = format!("{megabytes} MB heredoc, then a refused command");
            self.add(&label, site.hook(CLAUDE, &payload), &payload, DENY)?.every = SELDOM * 2;

            let mut payload = site.payload("bench", BEFORE, "");
            payload["tool_name"] = "Write".into();
            payload["tool_input"] = json!({"file_path": site.home.join("big.rs"), "content": text});
            let label = format!("{megabytes} MB write");
            self.add(&label, site.hook(CLAUDE, &payload), &payload, "")?.every = SELDOM * 2;

            let mut payload = site.payload("bench", AFTER, "cat log");
            let token = concat!("gh", "p_r8Kq2LmZx7Vb4NcT9wYe1HsJ6dPa3UfG5oXi");
            let lines = format!("{}{token}\n", LINE.repeat(100));
            payload["tool_response"]["stdout"] = lines.repeat(text.len() / lines.len()).into();
            let label = format!("{megabytes} MB of output, redacted");
            self.add(&label, site.hook(CLAUDE, &payload), &payload, "[redacted]")?.every =
                SELDOM * 2;
        }
        Ok(())
    }
}
