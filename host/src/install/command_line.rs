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

    /// `notice` is what to print if the binary is missing or dies, in the harness's reply format.
    pub fn command(
        &self,
        harness: &str,
        scope: &Scope,
        event: &str,
        native_hook: Option<&str>,
        notice: Option<&str>,
    ) -> String {
        let (program, home) = match self {
            Self::Plain => (PROGRAM.into(), String::new()),
            Self::Absolute { binary, home } => {
                (single_quoted(binary), format!(" --style-home {}", single_quoted(home)))
            }
        };
        let call = format!(
            "{program} hook --harness {harness} --scope {scope} --event {}",
            shell_word(event)
        );
        match (native_hook, notice) {
            // Its exit code is the hook's answer, so only a missing binary is passed over.
            (Some(name), _) => format!(
                "{call} --native {name}{home} || {{ code=$?; ! command -v {program} >/dev/null || exit $code; }}"
            ),
            (None, Some(notice)) => format!("{call}{home} || printf %s {}", single_quoted(notice)),
            (None, None) => format!("{call}{home} || true"),
        }
    }
}

/// One of our commands, as found in a harness's file.
#[derive(Debug, Clone, PartialEq)]
pub struct Wired {
    pub is_plain: bool,
    pub harness: String,
    pub scope: Scope,
    pub native_hook: Option<String>,
    pub home: Option<PathBuf>,
}

impl Wired {
    /// A `style hook` line that someone wrote by hand, without these options, stays theirs.
    pub fn parse(text: &str) -> Option<Self> {
        if !text.contains(" hook --harness ") {
            return None;
        }
        let analysis = shell::analyze(text);
        let words: Vec<&str> =
            analysis.commands.first()?.words().iter().map(shell::Word::text).collect();
        let [program, "hook", "--harness", harness, "--scope", scope, "--event", _, rest @ ..] =
            words.as_slice()
        else {
            return None;
        };
        let option = |name| rest.chunks_exact(2).find(|pair| pair[0] == name).map(|pair| pair[1]);
        Some(Self {
            is_plain: *program == PROGRAM,
            harness: (*harness).into(),
            scope: scope.parse().ok()?,
            native_hook: option("--native").map(String::from),
            home: option("--style-home").map(PathBuf::from),
        })
    }
}
