//! Where a command's words go: text for people, or one JSON object for programs.

use std::fmt::Display;
use std::io::{self, BufRead, IsTerminal, Write};

use anyhow::Result;
use serde_json::{Value, json};
use style_install::Project;
use style_store::Home;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::inert_json;

use super::diagnostics;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Done,
    Failed,
    WrongUsage,
    /// By an `install-error` or a budget.
    Blocked,
}

/// A line on stderr that belongs to no command's result, and that `--json` does not hide.
pub(super) fn notice(text: &str) {
    writeln!(io::stderr(), "style: {text}").ok();
}

pub(super) struct Console {
    command: String,
    json: bool,
    scope: Value,
    diagnostics: Vec<Diagnostic>,
    pub result: Value,
}

impl Console {
    pub(super) fn new(command: &str, json: bool) -> Self {
        Self {
            command: command.into(),
            json,
            scope: Value::Null,
            diagnostics: Vec::new(),
            result: Value::Null,
        }
    }

    pub(super) fn set_scope(&mut self, home: &Home, project: Option<&Project>) {
        let home = home.root.to_string_lossy();
        self.scope = match project {
            None => json!({"kind": "user", "home": home}),
            Some(project) => json!({
                "kind": "project",
                "home": home,
                "root": project.root.to_string_lossy(),
                "id": style_store::project::path_in(&project.root).exists().then_some(&project.file.id),
            }),
        };
    }

    pub(super) fn is_json(&self) -> bool {
        self.json
    }

    pub(super) fn is_terminal(&self) -> bool {
        io::stdout().is_terminal()
    }

    /// A line of the result. The caller has made other people's text printable.
    pub(super) fn say(&self, line: impl Display) {
        if !self.json {
            // A closed pipe only means that the reader has seen enough.
            writeln!(anstream::stdout(), "{line}").ok();
        }
    }

    /// The result exactly as it is, for a pipe.
    pub(super) fn raw(&self, bytes: &[u8]) {
        if !self.json {
            io::stdout().write_all(bytes).ok();
        }
    }

    /// A line of what is about to happen, which `--json` must not hide.
    pub(super) fn preview(&self, line: impl Display) {
        if self.json {
            writeln!(anstream::stderr(), "{line}").ok();
        } else {
            self.say(line);
        }
    }

    /// A line on stderr that is no part of the result.
    pub(super) fn aside(&self, line: impl Display) {
        if !self.json {
            writeln!(anstream::stderr(), "{line}").ok();
        }
    }

    /// Returns whether any of them is an error.
    pub(super) fn report(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> bool {
        let mut has_error = false;
        for diagnostic in diagnostics.into_iter().map(diagnostics::without_secrets) {
            has_error |= diagnostic.is_error();
            if self.diagnostics.contains(&diagnostic) {
                continue;
            }
            if !self.json {
                let text = match io::stderr().is_terminal() {
                    true => diagnostics::for_terminal(&diagnostic),
                    false => diagnostics::one_line(&self.command, &diagnostic),
                };
                writeln!(anstream::stderr(), "{text}").ok();
            }
            self.diagnostics.push(diagnostic);
        }
        has_error
    }

    /// Reads one line of stdin, terminal or not. Anything but a yes is a no.
    pub(super) fn confirm(&self, question: &str) -> Result<()> {
        write!(io::stderr(), "{question} [y/N] ").ok();
        let mut answer = String::new();
        io::stdin().lock().read_line(&mut answer).ok();
        if !io::stdin().is_terminal() || answer.is_empty() {
            writeln!(io::stderr()).ok();
        }
        if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            return Ok(());
        }
        let declined = Diagnostic::error(Code::ConfirmationDeclined, "nothing was changed");
        Err(if answer.is_empty() { declined.help("a script can pass --yes") } else { declined }
            .into())
    }

    pub(super) fn finish(mut self, ending: Result<Ending>) -> u8 {
        let ending = ending.unwrap_or_else(|error| {
            let diagnostic = diagnostic_of(error);
            // Only the codecs know the harnesses, so clap cannot check that option's value.
            let is_usage = diagnostic.code == Code::UnknownHarness;
            self.report([diagnostic]);
            if is_usage { Ending::WrongUsage } else { Ending::Failed }
        });
        let (status, code) = match ending {
            Ending::Done => ("ok", 0),
            Ending::Failed => ("error", 1),
            Ending::WrongUsage => ("error", 2),
            Ending::Blocked => ("blocked", 4),
        };
        tracing::debug!(status, exit_code = code, "finished the command");
        if self.json {
            let envelope = json!({
                "format": 2,
                "command": self.command,
                "status": status,
                "scope": self.scope,
                "diagnostics": self.diagnostics.iter().map(diagnostics::to_json).collect::<Value>(),
                "result": self.result,
            });
            writeln!(io::stdout(), "{}", inert_json(&envelope, &[])).ok();
        }
        code
    }
}

/// Keeps the code of a diagnostic that a library's error holds.
fn diagnostic_of(error: anyhow::Error) -> Diagnostic {
    (error.downcast::<Diagnostic>())
        .or_else(|error| error.downcast::<style_loop::LoopError>().map(Into::into))
        .or_else(|error| error.downcast::<style_install::InstallError>().map(Into::into))
        .or_else(|error| error.downcast::<style_health::HealthError>().map(Into::into))
        .unwrap_or_else(|error| Diagnostic::error(Code::Failed, format!("{error:#}")))
}
