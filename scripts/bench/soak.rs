//! Many callers at once, in user scope and in several checkouts, while syncs change the rules,
//! branches are switched and processes are killed. Fails on a lost block, a repeated or lost
//! injection, an invalid reply, or a home that keeps growing.

mod project;
mod site;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, thread};

use project::{Project, git};
use serde_json::Value;
use site::{PASSING, REFUSED, Result, Site};

const CALLERS: usize = 32;
/// A session lasts for this many events, so that all callers meet in each one.
const SESSION_EVENTS: usize = 100;
const GUIDANCE: &str = "Fix the first failure first.";
const BRANCHES: [&str; 3] = ["one", "two", "loose"];
const MAX_HOME_BYTES: u64 = 48 << 20;

struct Soak {
    site: Site,
    project: Project,
    /// The first is synced. The others move between branches, one of which drops the block.
    checkouts: Vec<PathBuf>,
    /// A worktree that is synced on that branch, which must not weaken the others.
    loosened: PathBuf,
    events: usize,
    next: AtomicUsize,
    kills: AtomicUsize,
    blocks: AtomicUsize,
    sessions: Mutex<HashMap<String, Heard>>,
}

#[derive(Default)]
struct Heard {
    times: usize,
    /// A killed hook may have claimed the guidance and never said it.
    had_a_kill: bool,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [style, scratch, events] = arguments.as_slice() else {
        return Err("usage: soak STYLE SCRATCH EVENTS".into());
    };
    let site = Site::new(&fs::canonicalize(style)?, fs::canonicalize(scratch)?.join("soak"))?;
    site.write_package(&package(0))?;
    site.link("rules")?;
    site.run(&["sync", "--yes"])?;
    let project = Project::new(&site, &package(0))?;
    let (checkouts, loosened) = make_checkouts(&site, &project)?;
    let soak = Soak {
        site,
        project,
        checkouts,
        loosened,
        events: events.parse()?,
        next: AtomicUsize::new(0),
        kills: AtomicUsize::new(0),
        blocks: AtomicUsize::new(0),
        sessions: Mutex::default(),
    };
    let start = Instant::now();
    let (syncs, switches) = thread::scope(|scope| -> Result<_> {
        let switcher = scope.spawn(|| soak.ending_all(soak.switch()));
        let callers: Vec<_> =
            (0..CALLERS).map(|_| scope.spawn(|| soak.ending_all(soak.call()))).collect();
        let syncs = soak.ending_all(soak.sync());
        callers
            .into_iter()
            .try_for_each(|caller| caller.join().map_err(|_| "a caller panicked")?)?;
        Ok((syncs?, switcher.join().map_err(|_| "the switcher panicked")??))
    })?;
    soak.conclude(syncs, switches, start.elapsed())
}

fn make_checkouts(site: &Site, project: &Project) -> Result<(Vec<PathBuf>, PathBuf)> {
    let root = &project.root;
    let loose = package(3).replace("flags: --force", "flags: --never");
    for (branch, package) in BRANCHES.iter().zip([package(1), package(2), loose]) {
        git(site, root, &["switch", "--create", branch, "main"])?;
        fs::write(root.join("rules/STYLE.yaml"), package)?;
        git(site, root, &["commit", "--all", "--message=Change the rules"])?;
    }
    git(site, root, &["switch", "main"])?;
    for worktree in ["../sibling", "nested", "../loosened"] {
        git(site, root, &["worktree", "add", "--detach", worktree])?;
    }
    git(site, root, &["clone", ".", "../clone"])?;
    git(
        site,
        &site.home.join("clone"),
        &["fetch", "--update-head-ok", "origin", "refs/heads/*:refs/heads/*"],
    )?;
    let checkouts = ["project", "sibling", "project/nested", "clone"];
    Ok((checkouts.map(|path| site.home.join(path)).into(), site.home.join("loosened")))
}

fn package(version: usize) -> String {
    let rule = |id: &str, rest: &str, condition: &str| {
        format!(
            "  - {{id: {id}, target: tool, tool: shell, {rest}, when: {{conditions: [{condition}]}}}}\n"
        )
    };
    let changing = (0..version % 7).map(|n| {
        rule(
            &format!("r{n}"),
            "action: block, text: No.",
            &format!("{{command: tool{version}-{n}}}"),
        )
    });
    "spec: style/v0.3\nname: soak\nversion: 1.0.0\ndescription: Rules for the soak.\nrules:\n"
        .to_owned()
        + &changing.collect::<String>()
        + &rule("force-push", "action: block, text: No.", "{command: git push, flags: --force}")
        + &rule("tests", &format!("text: {GUIDANCE}"), "{command: cargo test}")
}

/// The same for the same arguments, in every run.
fn random(seed: impl Hash, below: u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    hasher.finish() % below
}

/// `None` if it was killed before it ended.
fn run(mut command: Command, stdin: &str, kill_after: Option<Duration>) -> Result<Option<Output>> {
    let mut child = command.stdin(Stdio::piped()).spawn()?;
    child.stdin.take().ok_or("no stdin")?.write_all(stdin.as_bytes())?;
    if let Some(delay) = kill_after {
        thread::sleep(delay);
        child.kill()?;
    }
    let output = child.wait_with_output()?;
    Ok((kill_after.is_none() || output.status.code().is_some()).then_some(output))
}

impl Soak {
    fn ending_all<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.inspect_err(|_| self.next.store(self.events, Relaxed))
    }

    fn call(&self) -> Result<()> {
        loop {
            let n = self.next.fetch_add(1, Relaxed);
            if n >= self.events {
                return Ok(());
            }
            let session = n / SESSION_EVENTS;
            let harness = ["claude-code", "codex"][session % 2];
            let calls =
                [("PreToolUse", REFUSED), ("PreToolUse", PASSING), ("PostToolUse", PASSING)];
            let (event, script) = calls[random((n, "call"), 3) as usize];
            let mut payload = self.site.payload(&session.to_string(), event, script);
            payload["tool_use_id"] = n.into();
            let delay = Duration::from_micros(random((n, "delay"), 20_000));
            let kill = (random((n, "kill"), 100) == 0).then_some(delay);
            let checkout = self.checkouts.get(session / 2 % (self.checkouts.len() + 1));
            let outputs = self.send(harness, payload, checkout, kill)?;

            let replies = outputs.iter().flatten().map(reply_of).collect::<Result<Vec<_>>>()?;
            let saying = |key: &str, text: &str| {
                replies.iter().filter(|reply| reply["hookSpecificOutput"][key] == text).count()
            };
            let is_refused = saying("permissionDecision", "deny") > 0;
            if outputs.is_some() && is_refused != (script == REFUSED) {
                return Err(
                    format!("`{script}` in {checkout:?} was answered with {outputs:?}").into()
                );
            }
            self.blocks.fetch_add(is_refused.into(), Relaxed);
            self.kills.fetch_add(outputs.is_none().into(), Relaxed);
            if event == "PostToolUse" {
                let mut sessions = self.sessions.lock().map_err(|_| "a caller panicked")?;
                let heard = sessions.entry(session.to_string()).or_default();
                heard.times += saying("additionalContext", GUIDANCE);
                heard.had_a_kill |= outputs.is_none();
            }
        }
    }

    /// In a checkout both entries run at once, as in a harness. `None` if a hook was killed.
    fn send(
        &self,
        harness: &str,
        mut payload: Value,
        checkout: Option<&PathBuf>,
        kill: Option<Duration>,
    ) -> Result<Option<Vec<Output>>> {
        let Some(checkout) = checkout else {
            let output = run(self.site.hook(harness, &payload), &payload.to_string(), kill)?;
            return Ok(output.map(|output| vec![output]));
        };
        payload["cwd"] = checkout.to_str().into();
        let entry = |scope, kill| {
            run(project::hook(&self.site, scope, harness, &payload), &payload.to_string(), kill)
        };
        thread::scope(|threads| {
            let users = threads.spawn(|| entry("projects", None));
            let own = entry(&self.project.scope, kill)?;
            let users = users.join().map_err(|_| "a caller panicked")??;
            Ok(own.zip(users).map(|(own, users)| vec![own, users]))
        })
    }

    /// Returns how often a branch was switched.
    fn switch(&self) -> Result<usize> {
        let mut switches = 0;
        while self.next.load(Relaxed) < self.events {
            let branch = BRANCHES[random((switches, "branch"), BRANCHES.len() as u64) as usize];
            let checkout = self.checkouts.get(1 + switches % self.checkouts.len());
            git(&self.site, checkout.unwrap_or(&self.loosened), &["switch", "--detach", branch])?;
            if checkout.is_none() {
                self.site.run(&["sync", "--project=loosened", "--yes"])?;
            }
            switches += 1;
        }
        Ok(switches)
    }

    /// Returns how many syncs finished, and how many were killed.
    fn sync(&self) -> Result<(usize, usize)> {
        let (mut finished, mut killed) = (0, 0);
        let mut usual = Duration::ZERO;
        for version in (1..).take_while(|_| self.next.load(Relaxed) < self.events) {
            let mut sync = self.site.sealed(&self.site.style);
            sync.args(["sync", "--yes"]);
            if version % 4 < 2 {
                self.site.write_package(&package(version))?;
            } else {
                fs::write(self.project.root.join("rules/STYLE.yaml"), package(version))?;
                sync.current_dir(&self.project.root);
            }
            let share = random(version, 1000) as u32;
            let kill = (version % 2 == 0).then(|| usual * share / 1000);
            let start = Instant::now();
            match run(sync, "", kill)? {
                Some(output) if !output.status.success() => {
                    return Err(format!("{output:?}").into());
                }
                Some(_) => (finished, usual) = (finished + 1, start.elapsed()),
                None => killed += 1,
            }
        }
        Ok((finished, killed))
    }

    fn conclude(
        self,
        (syncs, killed_syncs): (usize, usize),
        switches: usize,
        time: Duration,
    ) -> Result<()> {
        self.site.run(&["sync", "--yes"])?;
        let sessions = self.sessions.into_inner().map_err(|_| "a caller panicked")?;
        for (session, Heard { times, had_a_kill }) in &sessions {
            if *times > 1 || (*times == 0 && !had_a_kill) {
                return Err(format!("session {session} heard the guidance {times} times").into());
            }
        }
        let bytes = size_of(&self.site.home.join(".style"))?;
        println!(
            "{} events in {} sessions and {} s: {} blocks, {} hooks killed; {syncs} syncs, and {killed_syncs} killed; {switches} branch switches; the home holds {:.1} MB",
            self.events,
            sessions.len(),
            time.as_secs(),
            self.blocks.into_inner(),
            self.kills.into_inner(),
            bytes as f64 / 1e6
        );
        if bytes > MAX_HOME_BYTES { Err("the home has grown too large".into()) } else { Ok(()) }
    }
}

/// No rule here tells the user anything, so a notice is a failure's, or of a change that waits.
fn reply_of(output: &Output) -> Result<Value> {
    let reply = match output.stdout.as_slice() {
        [] => Some(Value::Null),
        bytes => serde_json::from_slice(bytes).ok().filter(Value::is_object),
    };
    let is_clean = output.status.success() && output.stderr.is_empty();
    let is_expected = |notice: &str| notice.contains("have changed since you approved");
    let valid =
        reply.filter(|reply| is_clean && reply["systemMessage"].as_str().is_none_or(is_expected));
    valid.ok_or_else(|| format!("an invalid reply: {output:?}").into())
}

fn size_of(path: &Path) -> Result<u64> {
    match path.is_dir() {
        true => fs::read_dir(path)?.map(|entry| size_of(&entry?.path())).sum(),
        false => Ok(path.metadata()?.len()),
    }
}
