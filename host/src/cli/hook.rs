//! The arguments of `style hook`. They are read by hand: clap exits 2 on a mistake, which a
//! harness takes for a refusal, and building its parser is a good part of a hook's time.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use style_hook::{Output, Request};
use style_install::Project;
use style_store::{Home, HookScope, Scope};
use style_text::diagnostic::{Code, Diagnostic};

const OPTIONS: [&str; 7] =
    ["--harness", "--scope", "--event", "--native", "--style-home", "--project", "--refusal-code"];
/// A harness sends the payload at once. What has come by then is taken to be all of it.
const PAYLOAD_TIMEOUT: Duration = Duration::from_secs(10);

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
        Ok(request) => style_hook::answer(&request, StdinUntil(Instant::now() + PAYLOAD_TIMEOUT)),
        Err(error) => Output::failure(&error.to_string(), arguments.fails_closed),
    };
    io::stderr().write_all(&output.stderr).ok();
    let mut stdout = io::stdout().lock();
    stdout.write_all(&output.stdout).and_then(|()| stdout.flush()).ok();
    Some(output.exit_code)
}

/// Ends at a deadline, as if the harness had closed it.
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
    /// `None` if the words name another command, or ask for help.
    fn read(words: &'a [OsString]) -> Option<Self> {
        let mut arguments = Self::default();
        let mut is_hook = false;
        let mut words = words.iter().map(OsString::as_os_str);
        while let Some(word) = words.next() {
            let mut halves = word.as_bytes().splitn(2, |byte| *byte == b'=').map(OsStr::from_bytes);
            match halves.next().and_then(OsStr::to_str).unwrap_or_default() {
                "--help" | "-h" => return None,
                "hook" if !is_hook => is_hook = true,
                "--json" | "--yes" | "-y" | "--wrapped" => {}
                "--fail-closed" => arguments.fails_closed = true,
                "--user" => _ = arguments.options.insert("--scope", OsStr::new("user")),
                name if OPTIONS.contains(&name) => match halves.next().or_else(|| words.next()) {
                    Some(value) => _ = arguments.options.insert(name, value),
                    None => arguments.mistake = Some(format!("{name} needs a value")),
                },
                name if !is_hook && !name.starts_with('-') => return None,
                _ => arguments.mistake = Some(format!("unexpected argument {word:?}")),
            }
        }
        if is_hook { Some(arguments) } else { None }
    }

    /// Fails only when there is no harness whose reply could carry the complaint.
    fn request(&self) -> Result<Request, Diagnostic> {
        let home = Home::locate(self.path("--style-home"), crate::BUILD)?;
        let Some(harness) = self.text("--harness") else {
            return Err(Diagnostic::error(Code::Failed, "--harness is required"));
        };
        let (scope, scope_mistake) = match self.scope() {
            Ok(scope) => (scope, None),
            Err(error) => (HookScope::One(Scope::User), Some(error.to_string())),
        };
        Ok(Request {
            home,
            scope,
            harness,
            wired_harness: None,
            event: self.text("--event"),
            native_hook: self.text("--native"),
            is_fail_closed_entry: self.fails_closed,
            refusal_code: self.text("--refusal-code").and_then(|code| code.parse().ok()),
            mistake: self.mistake.clone().or(scope_mistake),
        })
    }

    fn scope(&self) -> Result<HookScope, Diagnostic> {
        if let Some(scope) = self.text("--scope") {
            let parsed = scope.parse();
            return parsed
                .map_err(|why| Diagnostic::error(Code::Failed, format!("--scope: {why}")));
        }
        Ok(HookScope::One(match Project::locate(self.path("--project"))? {
            Some(project) => Scope::Project(project.file.id),
            None => Scope::User,
        }))
    }

    fn text(&self, option: &str) -> Option<String> {
        Some(self.options.get(option)?.to_string_lossy().into_owned())
    }

    fn path(&self, option: &str) -> Option<&Path> {
        self.options.get(option).map(Path::new)
    }
}
