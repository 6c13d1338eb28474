//! Many callers at once, while syncs change the rules and processes are killed. Fails on a lost
//! block, a repeated or lost injection, an invalid reply, or a home that keeps growing.

mod site;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;
use site::{PASSING, REFUSED, Result, Site};

const CALLERS: usize = 32;
/// A session lasts for this many events, so that all callers meet in each one.
const SESSION_EVENTS: usize = 100;
const GUIDANCE: &str = "Fix the first failure first.";
const MAX_HOME_BYTES: u64 = 48 << 20;

struct Soak {
    site: Site,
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
    let soak = Soak {
        site,
        events: events.parse()?,
        next: AtomicUsize::new(0),
        kills: AtomicUsize::new(0),
        blocks: AtomicUsize::new(0),
        sessions: Mutex::default(),
    };
    let start = Instant::now();
    let syncs = thread::scope(|scope| {
        let callers: Vec<_> =
            (0..CALLERS).map(|_| scope.spawn(|| soak.ending_all(soak.call()))).collect();
        let syncs = soak.ending_all(soak.sync());
        callers
            .into_iter()
            .try_for_each(|caller| caller.join().map_err(|_| "a caller panicked")?)?;
        syncs
    })?;
    soak.conclude(syncs, start.elapsed())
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
            let payload = self.site.payload(&session.to_string(), event, script);
            let delay = Duration::from_micros(random((n, "delay"), 20_000));
            let kill = (random((n, "kill"), 100) == 0).then_some(delay);
            let output = run(self.site.hook(harness, &payload), &payload.to_string(), kill)?;

            let reply = output.as_ref().map(reply_of).transpose()?.unwrap_or_default();
            let said = &reply["hookSpecificOutput"];
            let is_refused = said["permissionDecision"] == "deny";
            if output.is_some() && is_refused != (script == REFUSED) {
                return Err(format!("`{script}` was answered with {output:?}").into());
            }
            self.blocks.fetch_add(is_refused.into(), Relaxed);
            self.kills.fetch_add(output.is_none().into(), Relaxed);
            if event == "PostToolUse" {
                let mut sessions = self.sessions.lock().map_err(|_| "a caller panicked")?;
                let heard = sessions.entry(session.to_string()).or_default();
                heard.times += usize::from(said["additionalContext"] == GUIDANCE);
                heard.had_a_kill |= output.is_none();
            }
        }
    }

    /// Returns how many syncs finished, and how many were killed.
    fn sync(&self) -> Result<(usize, usize)> {
        let (mut finished, mut killed) = (0, 0);
        let mut usual = Duration::ZERO;
        for version in (1..).take_while(|_| self.next.load(Relaxed) < self.events) {
            self.site.write_package(&package(version))?;
            let mut sync = self.site.sealed(&self.site.style);
            sync.args(["sync", "--yes"]);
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

    fn conclude(self, (syncs, killed_syncs): (usize, usize), time: Duration) -> Result<()> {
        self.site.run(&["sync", "--yes"])?;
        let sessions = self.sessions.into_inner().map_err(|_| "a caller panicked")?;
        for (session, Heard { times, had_a_kill }) in &sessions {
            if *times > 1 || (*times == 0 && !had_a_kill) {
                return Err(format!("session {session} heard the guidance {times} times").into());
            }
        }
        let bytes = size_of(&self.site.home.join(".style"))?;
        println!(
            "{} events in {} sessions and {} s: {} blocks, {} hooks killed; {syncs} syncs, and {killed_syncs} killed; the home holds {:.1} MB",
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

/// No rule here tells the user anything, so a notice is a failure's.
fn reply_of(output: &Output) -> Result<Value> {
    let reply = match output.stdout.as_slice() {
        [] => Some(Value::Null),
        bytes => serde_json::from_slice(bytes).ok().filter(Value::is_object),
    };
    let is_clean = output.status.success() && output.stderr.is_empty();
    let valid = reply.filter(|reply| is_clean && reply["systemMessage"].is_null());
    valid.ok_or_else(|| format!("an invalid reply: {output:?}").into())
}

fn size_of(path: &Path) -> Result<u64> {
    match path.is_dir() {
        true => fs::read_dir(path)?.map(|entry| size_of(&entry?.path())).sum(),
        false => Ok(path.metadata()?.len()),
    }
}
