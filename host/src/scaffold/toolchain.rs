//! The user's own compilers.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use style_sys::process::find_program;
use style_text::diagnostic::{Code, Diagnostic};

use super::Language;

pub(super) const RUST_TARGET: &str = "wasm32-unknown-unknown";

pub(super) struct Toolchain {
    name: &'static str,
    program: PathBuf,
    project: PathBuf,
}

impl Toolchain {
    /// One that is installed in the project comes before the one on `PATH`.
    pub(super) fn find(project: &Path, language: Language) -> Result<Self> {
        let (name, local, how_to_get) = match language {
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
        let local = local.map(|dir| project.join(dir).join(name)).filter(|path| path.is_file());
        let program = local.or_else(|| find_program(name)).ok_or_else(|| {
            Diagnostic::error(Code::ToolchainMissing, format!("`{name}` is not on PATH"))
                .help(how_to_get)
        })?;
        Ok(Self { name, program, project })
    }

    /// Runs in the project. Its words go to stderr, so that our stdout can be JSON.
    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.project).stdin(Stdio::null());
        command.stdout(io::stderr()).stderr(Stdio::inherit());
        command
    }

    /// Returns the command's stdout, if that was piped.
    pub(super) fn run(&self, command: &mut Command) -> Result<Vec<u8>> {
        let output = command.output();
        let output = output.with_context(|| format!("cannot start {}", self.program.display()))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let failed = format!("{} failed ({})", self.name, output.status);
        Err(Diagnostic::error(Code::BuildFailed, failed).into())
    }

    /// Only if the compiler says so: what cannot be told is left for Cargo to report.
    pub(super) fn lacks_rust_target(&self) -> bool {
        let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.current_dir(&self.project).args([
            "--print",
            "target-libdir",
            "--target",
            RUST_TARGET,
        ]);
        rustc.output().is_ok_and(|output| {
            let dir = String::from_utf8_lossy(&output.stdout);
            output.status.success() && !Path::new(dir.trim_end()).exists()
        })
    }
}
