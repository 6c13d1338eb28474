//! The shell command that a harness runs. It is public API, and a harness may tie its trust to
//! the exact bytes, so nothing in it depends on the rules or on our version.

use std::path::PathBuf;

use style_store::{Home, HookScope, project};
use style_sys::disk::real_path;
use style_text::{shell_word, single_quoted};

use super::launcher::{Launcher, PROGRAM};

/// What the hook ends with to have the line exit 2. A broken binary could end with 2 by itself.
const REFUSAL_CODE: u8 = 102;

/// One call of the hook.
pub(crate) struct Call<'a> {
    pub launcher: &'a Launcher,
    pub harness: &'a str,
    pub scope: &'a HookScope,
    pub event: &'a str,
}

impl Call<'_> {
    fn program(&self) -> String {
        match self.launcher {
            Launcher::Plain => PROGRAM.into(),
            Launcher::Absolute { binary, .. } => single_quoted(binary),
        }
    }

    /// The call itself, with nothing for when it fails.
    pub(crate) fn words(&self, native_hook: Option<&str>) -> String {
        let Self { harness, scope, .. } = self;
        let (program, event) = (self.program(), shell_word(self.event));
        let native = native_hook.map_or(String::new(), |name| format!(" --native {name}"));
        let home = match self.launcher {
            Launcher::Plain => String::new(),
            Launcher::Absolute { home, .. } => format!(" --style-home {}", single_quoted(home)),
        };
        format!("{program} hook --harness {harness} --scope {scope} --event {event}{native}{home}")
    }

    /// Its exit code is the hook's answer, so only a missing binary is passed over.
    pub(crate) fn for_native_hook(&self, name: &str) -> String {
        let (call, program) = (self.words(Some(name)), self.program());
        format!("{call} || {{ code=$?; ! command -v {program} >/dev/null || exit $code; }}")
    }

    /// `notice` is what to print if the binary is missing or dies, in the harness's reply format.
    pub(crate) fn for_rules(&self, notice: Option<&str>, may_exit_2: bool) -> String {
        let mut call = self.words(None);
        let mut steps = Vec::new();
        if may_exit_2 {
            call += &format!(" --refusal-code {REFUSAL_CODE}");
            steps.push(format!("test $? = {REFUSAL_CODE} && exit 2"));
        }
        if notice.is_some() && *self.scope == HookScope::Projects {
            steps.push(search_upwards(&format!("test -f {}", project::FILE), 0));
        }
        steps.push(
            notice.map_or("true".into(), |text| format!("printf %s {}", single_quoted(text))),
        );
        match steps.as_slice() {
            [step] => format!("{call} || {step}"),
            _ => format!("{call} || {{ {}; }}", steps.join("; ")),
        }
    }
}

/// Goes up until `test` holds, or else exits. It has no variable, which a harness might fill in.
pub(crate) fn search_upwards(test: &str, exit_code: u8) -> String {
    format!(
        "until {test}; do test . -ef .. && exit {exit_code}; cd -P .. || exit {exit_code}; done"
    )
}

/// One of our commands, as found in a harness's file.
#[derive(Debug, Clone, PartialEq)]
pub struct WiredCommand {
    /// The whole shell command.
    pub command: String,
    pub program: String,
    pub is_plain: bool,
    pub harness: String,
    pub scope: HookScope,
    pub event: String,
    pub native_hook: Option<String>,
    /// Whether this is the extra entry of `--fail-closed`.
    pub fails_closed: bool,
    /// Whether the line lets a refusal by exit code through.
    pub may_exit_2: bool,
    pub home: Option<PathBuf>,
}

impl WiredCommand {
    /// A `style hook` line that someone wrote by hand, without these options, stays theirs.
    pub fn parse(text: &str) -> Option<Self> {
        if !text.contains(" hook --harness ") {
            return None;
        }
        let analysis = style_shell::analyze(text);
        analysis.commands.iter().enumerate().find_map(|(position, command)| {
            let words: Vec<&str> = command.words().iter().map(style_shell::Word::text).collect();
            Self::of_words(text, &words).filter(|wired| position == 0 || wired.fails_closed)
        })
    }

    pub fn runs_rules(&self) -> bool {
        self.native_hook.is_none() && !self.fails_closed
    }

    /// Whether this is the entry through which `home` answers for all of its projects.
    pub fn is_for_projects_of(&self, home: &Home) -> bool {
        self.scope == HookScope::Projects && self.is_of(home)
    }

    pub fn is_of(&self, home: &Home) -> bool {
        let own = self.home.clone().unwrap_or_else(|| Home::default_root(&home.user_home));
        real_path(&own) == real_path(&home.root)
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
            may_exit_2: option("--refusal-code").is_some(),
            home: option("--style-home").map(PathBuf::from),
        })
    }
}
