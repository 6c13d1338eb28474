//! Where a command's words go: text for people, or one JSON object for programs.

use std::fmt::Display;
use std::io::{self, BufRead, IsTerminal, Write};

use serde_json::{Value, json};
use style_install::Project;
use style_store::{Home, project};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::inert_json;

use super::diagnostics;

/// An error is reported like any other diagnostic, and fails the command.
pub(super) type CommandResult = Result<Ending, Diagnostic>;

/// How a command ended, which decides its exit code.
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
    /// What `--json` prints under `result`.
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
        let Some(project) = project else {
            self.scope = json!({"kind": "user", "home": home});
            return;
        };
        let has_file = project::path_in(&project.root).exists();
        self.scope = json!({
            "kind": "project",
            "home": home,
            "root": project.root.to_string_lossy(),
            "id": has_file.then_some(&project.file.id),
        });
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
            write_to_stdout(&line);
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
            write_to_stderr(&line);
        } else {
            write_to_stdout(&line);
        }
    }

    /// A line on stderr that is no part of the result.
    pub(super) fn aside(&self, line: impl Display) {
        if !self.json {
            write_to_stderr(&line);
        }
    }

    /// Returns whether any of them is an error.
    pub(super) fn report(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> bool {
        let mut has_error = false;
        for diagnostic in diagnostics {
            has_error |= diagnostic.is_error();
            self.report_one(diagnostic);
        }
        has_error
    }

    /// A diagnostic that was reported before is not repeated.
    pub(super) fn report_one(&mut self, diagnostic: Diagnostic) {
        let diagnostic = diagnostics::without_secrets(diagnostic);
        if self.diagnostics.contains(&diagnostic) {
            return;
        }
        if !self.json {
            write_to_stderr(&if io::stderr().is_terminal() {
                diagnostics::for_terminal(&diagnostic)
            } else {
                diagnostics::one_line(&self.command, &diagnostic)
            });
        }
        self.diagnostics.push(diagnostic);
    }

    /// Reads one line of stdin, terminal or not. Anything but a yes is a no.
    pub(super) fn confirm(&self, question: &str) -> Result<(), Diagnostic> {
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
        Err(if answer.is_empty() { declined.help("a script can pass --yes") } else { declined })
    }

    /// Prints the object of `--json`, and returns the exit code.
    pub(super) fn finish(mut self, result: CommandResult) -> u8 {
        let ending = match result {
            Ok(ending) => ending,
            Err(error) => {
                // Only the codecs know the harnesses, so clap cannot check that option's value.
                let is_usage = error.code == Code::UnknownHarness;
                self.report_one(error);
                if is_usage { Ending::WrongUsage } else { Ending::Failed }
            }
        };
        let (status, exit_code) = match ending {
            Ending::Done => ("ok", 0),
            Ending::Failed => ("error", 1),
            Ending::WrongUsage => ("error", 2),
            Ending::Blocked => ("blocked", 4),
        };
        tracing::debug!(status, exit_code, "finished the command");
        if self.json {
            let mut envelope = json!({
                "format": 2,
                "command": self.command,
                "status": status,
                "scope": self.scope,
            });
            envelope["diagnostics"] = self.diagnostics.iter().map(diagnostics::to_json).collect();
            envelope["result"] = self.result;
            writeln!(io::stdout(), "{}", inert_json(&envelope, &[])).ok();
        }
        exit_code
    }
}

fn write_to_stdout(line: &dyn Display) {
    // A closed pipe only means that the reader has seen enough.
    writeln!(anstream::stdout(), "{line}").ok();
}

fn write_to_stderr(line: &dyn Display) {
    writeln!(anstream::stderr(), "{line}").ok();
}
