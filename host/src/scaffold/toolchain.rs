//! The user's own compilers.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use style_sys::process::find_program;
use style_text::diagnostic::{Code, Diagnostic};

use super::project::Language;
use crate::errors::cannot;

pub(super) const RUST_TARGET: &str = "wasm32-unknown-unknown";

pub(super) struct Toolchain {
    name: &'static str,
    program: PathBuf,
    project: PathBuf,
}

impl Toolchain {
    /// A toolchain that is installed in the project comes before the one on `PATH`.
    pub(super) fn find(project: &Path, language: Language) -> Result<Self, Diagnostic> {
        let (name, local_dir, how_to_get) = match language {
            Language::Rust => (
                "cargo",
                None,
                "install Rust with rustup, then run `rustup target add wasm32-unknown-unknown`",
            ),
            Language::Python => {
                ("componentize-py", Some(".venv/bin"), "run `pip install componentize-py`")
            }
            Language::Js => (
                "jco",
                Some("node_modules/.bin"),
                "with Node.js 20 or newer, run `npm install` in the project, \
                 or `npm install --global @bytecodealliance/jco`",
            ),
        };
        let project = std::path::absolute(project)?;
        let local = local_dir.map(|dir| project.join(dir).join(name)).filter(|path| path.is_file());
        let Some(program) = local.or_else(|| find_program(name)) else {
            let message = format!("`{name}` is not on PATH");
            return Err(Diagnostic::error(Code::ToolchainMissing, message).help(how_to_get));
        };
        Ok(Self { name, program, project })
    }

    /// Runs in the project. Its output goes to stderr, so that our stdout can be JSON.
    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.project).stdin(Stdio::null());
        command.stdout(io::stderr()).stderr(Stdio::inherit());
        command
    }

    /// Returns the command's stdout, if that was piped.
    pub(super) fn run(&self, command: &mut Command) -> Result<Vec<u8>, Diagnostic> {
        let output = command.output().map_err(|error| cannot("start", &self.program, &error))?;
        tracing::debug!(program = ?self.program, status = %output.status, "ran the toolchain");
        if !output.status.success() {
            let message = format!("{} failed ({})", self.name, output.status);
            return Err(Diagnostic::error(Code::BuildFailed, message));
        }
        Ok(output.stdout)
    }

    /// Only if the compiler says so: what cannot be told is left for Cargo to report.
    pub(super) fn lacks_rust_target(&self) -> bool {
        let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.args(["--print", "target-libdir", "--target", RUST_TARGET]);
        let Ok(output) = rustc.current_dir(&self.project).output() else {
            return false;
        };
        let library_dir = String::from_utf8_lossy(&output.stdout);
        output.status.success() && !Path::new(library_dir.trim_end()).exists()
    }
}
