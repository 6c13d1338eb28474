//! Reads the `except` of an override.

use std::sync::Arc;

use style_engine::harness::NoHarnesses;
use style_engine::{CommandTest, Exception};
use style_text::diagnostic::{Code, SourceFile};

use super::conditions::with_reader_outside_packages;
use super::target;
use crate::keys::ConditionForm;
use crate::yaml::{self, Node};
use crate::{Override, Report};

const INVALID: Code = Code::OverridesInvalid;

pub fn read_exception(node: &Node, report: &mut Report) -> Option<Exception> {
    let keys = report.record(node, &[ConditionForm::Command.keys(), vec!["paths"]].concat())?;
    if keys.0.is_empty() {
        report.error(INVALID, &node.span, "an empty `except` would let everything off");
    }
    let command_keys = keys.without(&["paths"]);
    if keys.has("paths") && !command_keys.0.is_empty() {
        let help =
            "an exception is about files or about commands; `operand` tests a command's paths";
        report.error_with_help(
            INVALID,
            &node.span,
            "`except` has both `paths` and keys of a command",
            help,
        );
    }
    let exception = with_reader_outside_packages(node, &NoHarnesses, report, |reader| Exception {
        paths: keys.get("paths").map(|paths| target::paths(paths, reader.context, reader.report)),
        command: (!command_keys.0.is_empty())
            .then(|| CommandTest { is_exception: true, ..reader.command(&command_keys) }),
    });
    if exception.paths.as_ref().is_some_and(|paths| paths.has_negation()) {
        report.error(INVALID, &node.span, "a pattern under `except` cannot start with `!`");
    }
    Some(exception)
}

impl Override {
    /// `None` if it has none. One that is not valid lets nothing off.
    pub fn exception(&self) -> Option<Exception> {
        let file =
            Arc::new(SourceFile { path: "except".into(), text: self.except.as_ref()?.to_string() });
        let node = yaml::parse(&file, file.text.len()).ok()?;
        Report::first_error(|report| read_exception(&node, report)).ok()
    }
}
