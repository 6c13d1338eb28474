//! The shell command that a harness runs. It is public API, and a harness may tie its trust to
//! the exact bytes, so nothing in it depends on the rules or on our version.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::disk::real_path;
use crate::process::find_program;
use crate::shell;
use crate::store::{Home, Scope};
use crate::text::{shell_word, single_quoted};

const PROGRAM: &str = "style";

/// How a harness reaches this binary and this home.
pub enum Launcher {
    Plain,
    Absolute { binary: String, home: String },
}

impl Launcher {
    pub fn for_home(home: &Home) -> Result<Self> {
        let binary =
            real_path(&std::env::current_exe().context("cannot tell where this binary is")?);
        ensure!(
            binary.is_file(),
            "this binary was replaced or removed while it ran; run the command again"
        );
        if home.is_default()
            && find_program(PROGRAM).is_some_and(|found| real_path(&found) == binary)
        {
            return Ok(Self::Plain);
        }
        let text = |path: &PathBuf| {
            path.to_str()
                .map(String::from)
                .with_context(|| format!("{} is not UTF-8", path.display()))
        };
        Ok(Self::Absolute { binary: text(&binary)?, home: text(&home.root)? })
    }

    pub fn plain_reaches(home: &Home) -> bool {
        home.is_default() && find_program(PROGRAM).is_some()
    }

    fn program(&self) -> String {
        match self {
            Self::Plain => PROGRAM.into(),
            Self::Absolute { binary, .. } => single_quoted(binary),
        }
    }

    /// The call itself, with nothing for when it fails.
    pub fn call(
        &self,
        harness: &str,
        scope: &Scope,
        event: &str,
        native_hook: Option<&str>,
    ) -> String {
        let (program, event) = (self.program(), shell_word(event));
        let native = native_hook.map_or(String::new(), |name| format!(" --native {name}"));
        let home = match self {
            Self::Plain => String::new(),
            Self::Absolute { home, .. } => format!(" --style-home {}", single_quoted(home)),
        };
        format!("{program} hook --harness {harness} --scope {scope} --event {event}{native}{home}")
    }

    /// `notice` is what to print if the binary is missing or dies, in the harness's reply format.
    pub fn command(
        &self,
        harness: &str,
        scope: &Scope,
        event: &str,
        native_hook: Option<&str>,
        notice: Option<&str>,
    ) -> String {
        let (call, program) = (self.call(harness, scope, event, native_hook), self.program());
        match (native_hook, notice) {
            // Its exit code is the hook's answer, so only a missing binary is passed over.
            (Some(_), _) => {
                format!("{call} || {{ code=$?; ! command -v {program} >/dev/null || exit $code; }}")
            }
            (None, Some(notice)) => format!("{call} || printf %s {}", single_quoted(notice)),
            (None, None) => format!("{call} || true"),
        }
    }
}

/// One of our commands, as found in a harness's file.
#[derive(Debug, Clone, PartialEq)]
pub struct Wired {
    /// The whole shell command.
    pub command: String,
    pub program: String,
    pub is_plain: bool,
    pub harness: String,
    pub scope: Scope,
    pub event: String,
    pub native_hook: Option<String>,
    /// Whether this is the extra entry of `--fail-closed`.
    pub fails_closed: bool,
    pub home: Option<PathBuf>,
}

impl Wired {
    /// A `style hook` line that someone wrote by hand, without these options, stays theirs.
    pub fn parse(text: &str) -> Option<Self> {
        if !text.contains(" hook --harness ") {
            return None;
        }
        let analysis = shell::analyze(text);
        analysis.commands.iter().enumerate().find_map(|(position, command)| {
            let words: Vec<&str> = command.words().iter().map(shell::Word::text).collect();
            Self::of_words(text, &words).filter(|wired| position == 0 || wired.fails_closed)
        })
    }

    fn of_words(command: &str, words: &[&str]) -> Option<Self> {
        let [program, "hook", "--harness", harness, "--scope", scope, "--event", event, rest @ ..] =
            words
        else {
            return None;
        };
        let option = |name| rest.chunks_exact(2).find(|pair| pair[0] == name).map(|pair| pair[1]);
        Some(Self {
            command: command.into(),
            program: (*program).into(),
            is_plain: *program == PROGRAM,
            harness: (*harness).into(),
            scope: scope.parse().ok()?,
            event: (*event).into(),
            native_hook: option("--native").map(String::from),
            fails_closed: rest.last() == Some(&"--fail-closed"),
            home: option("--style-home").map(PathBuf::from),
        })
    }
}
