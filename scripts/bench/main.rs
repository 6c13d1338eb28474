//! Times whole hook processes, from spawn to exit, interleaved with an empty program so that a
//! busy moment slows both alike. Each reply is checked, so that a broken hook cannot look fast.

mod rules;

use std::error::Error;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WARM_UP: usize = 20;

struct Case {
    label: String,
    command: Command,
    payload: PathBuf,
    /// Part of the reply, or empty for no reply.
    expected: &'static str,
    times: Vec<Duration>,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [style, empty, scratch, rounds] = arguments.as_slice() else {
        return Err("usage: bench STYLE EMPTY SCRATCH ROUNDS".into());
    };
    let mut cases = cases(Path::new(style), Path::new(empty), Path::new(scratch))?;
    for round in 0..WARM_UP + rounds.parse::<usize>()? {
        for case in &mut cases {
            case.command.stdin(File::open(&case.payload)?);
            let start = Instant::now();
            let output = case.command.output()?;
            let time = start.elapsed();
            if round < WARM_UP {
                continue;
            }
            case.times.push(time);
            let reply = String::from_utf8(output.stdout)?;
            if !reply.contains(case.expected) || reply.is_empty() != case.expected.is_empty() {
                return Err(format!("{}: unexpected reply {reply:?}", case.label).into());
            }
        }
    }
    cases.iter_mut().for_each(|case| case.times.sort());
    let median = |case: &Case| case.times[case.times.len() / 2].as_secs_f64();
    println!("{:<52} {:>9} {:>8}", "case", "median", "x empty");
    for case in &cases {
        let (millis, multiple) = (median(case) * 1e3, median(case) / median(&cases[0]));
        println!("{:<52} {millis:>6.2} ms {multiple:>8.2}", case.label);
    }
    Ok(())
}

fn cases(style: &Path, empty: &Path, scratch: &Path) -> Result<Vec<Case>> {
    const PASSING: &str = "cd api && cargo test --workspace 2>&1 | tail -n 20";
    const REFUSED: &str = "cd api && git push --force origin main";
    let mut cases = Vec::new();
    let mut add = |label: String, command, event: &str, script: &str, expected| -> Result<()> {
        let payload = scratch.join(format!("payload-{}.json", cases.len()));
        fs::write(
            &payload,
            format!(
                r#"{{"session_id":"bench","turn_id":"1","prompt_id":"1","cwd":{scratch:?},"model":"m","permission_mode":"default","hook_event_name":"{event}","tool_name":"Bash","tool_input":{{"command":"{script}"}},"tool_use_id":"call_1"}}"#
            ),
        )?;
        cases.push(Case { label, command, payload, expected, times: Vec::new() });
        Ok(())
    };
    add("empty Rust program".into(), sealed(empty, scratch), "", "", "")?;
    let packs = ["git-safety", "destructive-commands", "secrets", "self-protect"]
        .map(|name| format!("builtin:{name}"));
    for (name, count) in
        [("10 rules", 10), ("100 rules", 100), ("1,000 rules", 1000), ("all packs", 0)]
    {
        let home = scratch.join(name);
        fs::create_dir_all(&home)?;
        fs::write(home.join("STYLE.yaml"), rules::package(count))?;
        let own = [".".to_owned()];
        for source in if count == 0 { &packs[..] } else { &own } {
            let linked = sealed(style, &home)
                .args(["link", source, "--harness=claude-code,codex", "--yes"])
                .output()?;
            if !linked.status.success() {
                return Err(String::from_utf8(linked.stderr)?.into());
            }
        }
        for harness in if count == 100 { &["claude-code", "codex"][..] } else { &["claude-code"] } {
            let mut calls = vec![("passes", "PreToolUse", PASSING, "")];
            if count == 100 || count == 0 {
                calls.push(("is refused", "PreToolUse", REFUSED, r#""deny""#));
            }
            if count == 100 {
                calls.push(("guidance already given", "PostToolUse", PASSING, ""));
            }
            for (what, event, script, expected) in calls {
                let mut command = sealed(style, &home);
                command.args(["hook", "--harness", harness, "--scope", "user", "--event", event]);
                add(format!("{name}, {harness}: {what}"), command, event, script, expected)?;
            }
        }
    }
    Ok(cases)
}

/// With nothing of this machine's configuration in reach.
fn sealed(program: &Path, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("HOME", home).current_dir(home).stdout(Stdio::piped());
    command
}
