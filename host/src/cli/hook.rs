//! The arguments of `style hook`. They are read by hand: clap exits 2 on a mistake, which a
//! harness takes for a refusal, and building its parser is a good part of a hook's time.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use style_hook::{Output, Request};
use style_install::Project;
use style_store::{Home, HookScope, Scope};

const OPTIONS: [&str; 7] =
    ["--harness", "--scope", "--event", "--native", "--style-home", "--project", "--refusal-code"];
/// A harness sends the payload at once. What has come by then is taken to be all of it.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Arguments<'a> {
    options: BTreeMap<&'a str, &'a OsStr>,
    fails_closed: bool,
    mistake: Option<String>,
}

/// The exit code, or `None` if this is not a hook call.
pub(super) fn run(arguments: &[OsString]) -> Option<u8> {
    let arguments = Arguments::read(arguments.get(1..)?)?;
    // The failure is told in the reply; a backtrace on stderr would only confuse the harness.
    std::panic::set_hook(Box::new(|_| {}));
    let output = match arguments.request() {
        Ok(request) => style_hook::answer(&request, StdinUntil(Instant::now() + PATIENCE)),
        Err(error) => Output::failure(&format!("{error:#}"), arguments.fails_closed),
    };
    io::stderr().write_all(&output.stderr).ok();
    let mut stdout = io::stdout().lock();
    stdout.write_all(&output.stdout).and_then(|()| stdout.flush()).ok();
    Some(output.exit_code)
}

struct StdinUntil(Instant);

impl Read for StdinUntil {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.0.saturating_duration_since(Instant::now());
        let left = Timespec::try_from(left).map_err(io::Error::other)?;
        let stdin = io::stdin();
        if poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&left))? == 0 {
            return Ok(0);
        }
        Ok(rustix::io::read(&stdin, buffer)?)
    }
}

impl<'a> Arguments<'a> {
    fn read(words: &'a [OsString]) -> Option<Self> {
        let mut read = Self::default();
        let mut is_hook = false;
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let mut halves = word.as_bytes().splitn(2, |byte| *byte == b'=').map(OsStr::from_bytes);
            match halves.next().and_then(OsStr::to_str).unwrap_or_default() {
                "--help" | "-h" => return None,
                "hook" if !is_hook => is_hook = true,
                "--json" | "--yes" | "-y" => {}
                "--fail-closed" => read.fails_closed = true,
                "--user" => drop(read.options.insert("--scope", OsStr::new("user"))),
                name if OPTIONS.contains(&name) => {
                    match halves.next().or_else(|| words.next().map(OsString::as_os_str)) {
                        Some(value) => drop(read.options.insert(name, value)),
                        None => read.mistake = Some(format!("{name} needs a value")),
                    }
                }
                name if !is_hook && !name.starts_with('-') => return None,
                _ => read.mistake = Some(format!("unexpected argument {word:?}")),
            }
        }
        is_hook.then_some(read)
    }

    /// Fails only when there is no harness whose reply could carry the complaint.
    fn request(&self) -> Result<Request> {
        let text = |name| self.options.get(name).map(|value| value.to_string_lossy().into_owned());
        let path = |name| self.options.get(name).map(Path::new);
        let scope = match (text("--scope"), path("--project")) {
            (Some(scope), _) => scope.parse().map_err(|why| anyhow!("--scope: {why}")),
            (None, dir) => Project::locate(dir)
                .map(|found| found.map_or(Scope::User, |project| Scope::Project(project.file.id)))
                .map(HookScope::One)
                .map_err(Into::into),
        };
        Ok(Request {
            home: Home::locate(path("--style-home"), crate::BUILD)?,
            harness: text("--harness").ok_or_else(|| anyhow!("--harness is required"))?,
            event: text("--event"),
            native_hook: text("--native"),
            fails_closed: self.fails_closed,
            refusal_code: text("--refusal-code").and_then(|code| code.parse().ok()),
            mistake: self
                .mistake
                .clone()
                .or_else(|| scope.as_ref().err().map(|error| format!("{error:#}"))),
            scope: scope.unwrap_or(HookScope::One(Scope::User)),
        })
    }
}
