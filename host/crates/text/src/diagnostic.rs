//! Problems to tell the user about, with the place they come from.

use std::fmt;
use std::sync::Arc;

pub use crate::code::{AnyCode, Code};
use crate::vocabulary;

vocabulary! {
    pub enum Severity {
        Error = "error",
        Warning = "warning",
    }
}

#[derive(Debug, PartialEq)]
pub struct SourceFile {
    /// As the user would type it.
    pub path: String,
    pub text: String,
}

/// A place in a file. Lines and columns count characters from 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Span {
    pub file: Arc<SourceFile>,
    pub line: usize,
    pub column: usize,
    pub length: usize,
}

impl Span {
    pub fn start_of(file: &Arc<SourceFile>) -> Self {
        Self::at_offset(file, 0)
    }

    pub fn at_offset(file: &Arc<SourceFile>, offset: usize) -> Self {
        let before = file.text.get(..offset).unwrap_or(&file.text);
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        Self {
            file: Arc::clone(file),
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            length: 1,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Diagnostic {
    pub code: AnyCode,
    pub severity: Severity,
    pub message: String,
    pub help: Option<String>,
    pub span: Option<Box<Span>>,
    pub rule: Option<String>,
}

impl Diagnostic {
    pub fn error(code: impl Into<AnyCode>, message: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            severity: Severity::Error,
            message: message.into(),
            help: None,
            span: None,
            rule: None,
        }
    }

    pub fn warning(code: impl Into<AnyCode>, message: impl Into<String>) -> Self {
        Self::error(code, message).with_severity(Severity::Warning)
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        let help = Some(help.into());
        Self { help, ..self }
    }

    pub fn at(self, span: &Span) -> Self {
        let span = Some(Box::new(span.clone()));
        Self { span, ..self }
    }

    pub fn about(self, rule: &str) -> Self {
        let rule = Some(rule.into());
        Self { rule, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The message and the help, without the place.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.help {
            Some(help) => write!(f, "{}; {help}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

/// So that a command can fail with one, and keep its code.
impl std::error::Error for Diagnostic {}

/// Drops repeats, such as a fault in `defaults` that every rule inherits.
pub fn deduplicate(diagnostics: &mut Vec<Diagnostic>) {
    let mut seen = std::collections::HashSet::new();
    diagnostics.retain(|diagnostic| {
        let place = diagnostic.span.as_ref().map(|at| (at.file.path.clone(), at.line, at.column));
        seen.insert((diagnostic.code.clone(), diagnostic.message.clone(), place))
    });
}
