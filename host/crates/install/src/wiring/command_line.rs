//! The shell command that a harness runs. It is public API, and a harness may tie its trust to
//! the exact bytes, so nothing in it depends on the rules or on our version.

use std::collections::BTreeSet;
use std::path::Path;

use style_store::{HookScope, project};
use style_text::{shell_word, single_quoted};

use super::launcher::Launcher;
use crate::wired_command::{PROGRAM, WRAPPED};

/// What the hook ends with to have the line exit 2, and so on for other codes. A broken binary
/// could end with 2 by itself.
const REFUSAL_CODE: u8 = 102;

/// What a line prints if the binary is missing or dies, in the harness's reply format.
#[derive(PartialEq)]
pub(super) enum Notice {
    Never,
    Always(String),
    IfInstalled(String),
}

/// One call of the hook.
pub(super) struct HookCall<'a> {
    pub launcher: &'a Launcher,
    pub harness: &'a str,
    pub scope: &'a HookScope,
    pub event: &'a str,
    pub is_wrapped: bool,
}

impl HookCall<'_> {
    /// `exit_codes` are those by which the harness is answered.
    pub(super) fn line_for_rules(&self, notice: &Notice, exit_codes: &BTreeSet<u8>) -> String {
        let mut call = self.bare_call(None);
        let mut on_failure = Vec::new();
        if !exit_codes.is_empty() {
            call += &format!(" --refusal-code {REFUSAL_CODE}");
            on_failure.push(restoring(exit_codes));
        }
        if *notice != Notice::Never && *self.scope == HookScope::Projects {
            on_failure.push(search_upwards(&format!("test -f {}", project::FILE), 0));
        }
        on_failure.push(match notice {
            Notice::Never => "true".into(),
            Notice::Always(reply) => format!("printf %s {}", single_quoted(reply)),
            Notice::IfInstalled(reply) => {
                format!(
                    "! command -v {} >/dev/null || printf %s {}",
                    self.program(),
                    single_quoted(reply)
                )
            }
        });
        match on_failure.as_slice() {
            [step] if !step.starts_with('!') => format!("{call} || {step}"),
            steps => format!("{call} || {{ {}; }}", steps.join("; ")),
        }
    }

    /// Its exit code is the hook's answer, so only a missing binary is passed over.
    pub(super) fn line_for_native_hook(&self, name: &str) -> String {
        let (call, program) = (self.bare_call(Some(name)), self.program());
        format!("{call} || {{ code=$?; ! command -v {program} >/dev/null || exit $code; }}")
    }

    /// Refuses the tool call if the hook cannot answer. `hook_file` is where the line will be.
    pub(super) fn line_for_fail_closed(&self, hook_file: &Path) -> String {
        let advice = format!(
            "style cannot check this call, and was installed with --fail-closed. Ask the user to \
             repair it: run `style doctor` and `style sync`, reinstalling style first if it is \
             missing; or remove this hook from {}.",
            hook_file.file_name().unwrap_or_default().display()
        );
        let (call, advice) = (self.bare_call(None), single_quoted(&advice));
        format!("{call} --fail-closed || {{ echo {advice} >&2; exit 2; }}")
    }

    /// The call itself, with nothing for when it fails.
    fn bare_call(&self, native_hook: Option<&str>) -> String {
        let Self { harness, scope, .. } = self;
        let (program, event) = (self.program(), shell_word(self.event));
        let mut call =
            format!("{program} hook --harness {harness} --scope {scope} --event {event}");
        if let Some(name) = native_hook {
            call += &format!(" --native {name}");
        }
        if let Launcher::Absolute { home, .. } = self.launcher {
            call += &format!(" --style-home {}", single_quoted(home));
        }
        if self.is_wrapped {
            call += &format!(" {WRAPPED}");
        }
        call
    }

    fn program(&self) -> String {
        match self.launcher {
            Launcher::Plain => PROGRAM.into(),
            Launcher::Absolute { binary, .. } => single_quoted(binary),
        }
    }
}

/// Ends the shell with the code that the hook's own stands for, if it is one of these.
fn restoring(exit_codes: &BTreeSet<u8>) -> String {
    let pairs = exit_codes.iter().map(|code| (code.wrapping_add(REFUSAL_CODE - 2), code));
    match Vec::from_iter(pairs).as_slice() {
        [(own, code)] => format!("test $? = {own} && exit {code}"),
        pairs => {
            let arms = pairs.iter().map(|(own, code)| format!("{own}) exit {code};; "));
            format!("case $? in {}esac", String::from_iter(arms))
        }
    }
}

/// Ends the shell unless it is in a checkout of the project. It needs neither style nor `PATH`.
pub(super) fn project_test(project_id: &str) -> String {
    let test = format!("command -p grep -qs 'id.*{project_id}' {}", project::FILE);
    format!("({}) || exit 0; ", search_upwards(&test, 1))
}

/// The form of [`project_test`] that earlier versions wrote, and that a harness may have trusted.
pub(super) fn former_project_test(project_id: &str) -> String {
    format!(
        "dir=$PWD; until command -p grep -qs 'id.*{project_id}' \"$dir/{}\"; \
         do [ -n \"$dir\" ] || exit 0; dir=${{dir%/*}}; done; ",
        project::FILE
    )
}

/// Goes up until `test` holds, or else exits. It has no variable, which a harness might fill in.
fn search_upwards(test: &str, exit_code: u8) -> String {
    format!(
        "until {test}; do test . -ef .. && exit {exit_code}; cd -P .. || exit {exit_code}; done"
    )
}

#[cfg(test)]
mod tests {
    use style_store::Scope;

    use super::*;
    use crate::wired_command::WiredCommand;

    const USER: &HookScope = &HookScope::One(Scope::User);

    fn call<'a>(launcher: &'a Launcher, scope: &'a HookScope) -> HookCall<'a> {
        HookCall { launcher, harness: "toy", scope, event: "Stop", is_wrapped: false }
    }

    #[test]
    fn the_bytes_that_a_harness_has_trusted_do_not_change() {
        let call = call(&Launcher::Plain, USER);
        for (line, ending) in [
            (call.line_for_rules(&Notice::Never, &[].into()), "|| true"),
            (call.line_for_rules(&Notice::Always("{}".into()), &[].into()), "|| printf %s '{}'"),
            (
                call.line_for_rules(&Notice::Never, &[2].into()),
                "--refusal-code 102 || { test $? = 102 && exit 2; true; }",
            ),
            (
                call.line_for_native_hook("p/a"),
                "--native p/a || { code=$?; ! command -v style >/dev/null || exit $code; }",
            ),
        ] {
            assert_eq!(
                line,
                format!("style hook --harness toy --scope user --event Stop {ending}")
            );
        }
    }

    #[test]
    fn every_line_is_read_back_as_it_was_meant() {
        let (binary, home) = ("/it's a/$tyle", "/a \"home\"");
        let launcher = Launcher::Absolute { binary: binary.into(), home: home.into() };
        for scope in [USER, &HookScope::Projects] {
            let call = call(&launcher, scope);
            let fail_closed = call.line_for_fail_closed(Path::new("hooks.json"));
            for (command, native_hook, fails_closed, keeps_exit_code) in [
                (
                    call.line_for_rules(&Notice::Always("it's gone".into()), &[].into()),
                    None,
                    false,
                    false,
                ),
                (
                    call.line_for_rules(&Notice::IfInstalled("it's gone".into()), &[1, 3].into()),
                    None,
                    false,
                    true,
                ),
                (call.line_for_native_hook("p/a"), Some("p/a".into()), false, false),
                (project_test("1234") + &fail_closed, None, true, false),
                (former_project_test("1234") + &fail_closed, None, true, false),
                (fail_closed, None, true, false),
            ] {
                let parsed = WiredCommand::parse(&command);
                let expected = WiredCommand {
                    command,
                    program: binary.into(),
                    is_plain: false,
                    harness: "toy".into(),
                    scope: scope.clone(),
                    event: "Stop".into(),
                    native_hook,
                    fails_closed,
                    keeps_exit_code,
                    is_wrapped: false,
                    home: Some(home.into()),
                };
                assert_eq!(parsed, Some(expected));
            }
        }
    }
}
