//! One line of the doctor's report.

use style_text::diagnostic::Diagnostic;

/// One thing that was looked at.
pub struct Check {
    pub harness: Option<String>,
    pub topic: &'static str,
    /// What was seen, for when there is no finding.
    pub detail: String,
    /// Each names its fix.
    pub findings: Vec<Diagnostic>,
    /// Whether it shows that the harness really calls the hook.
    pub is_evidence: bool,
}

impl Check {
    pub(crate) fn new(topic: &'static str, detail: &str, findings: Vec<Diagnostic>) -> Self {
        Self { harness: None, topic, detail: detail.into(), findings, is_evidence: false }
    }

    pub(crate) fn without_finding(topic: &'static str, detail: &str) -> Self {
        Self::new(topic, detail, Vec::new())
    }

    pub(crate) fn with_finding(topic: &'static str, finding: Diagnostic) -> Self {
        Self::new(topic, "", vec![finding])
    }

    /// Whether a finding is an error, and not only a warning.
    pub fn has_failed(&self) -> bool {
        self.findings.iter().any(Diagnostic::is_error)
    }
}
