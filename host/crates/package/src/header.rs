//! What a package says about itself.

use std::collections::BTreeMap;

use style_text::diagnostic::{Code, Diagnostic, Severity, Span};
use style_text::suggest;

/// The values that a user gives, by the setting's name.
pub type Settings = BTreeMap<String, String>;

#[derive(Debug)]
pub struct Header {
    pub name: String,
    pub version: String,
    pub description: String,
    pub priority: f64,
    /// The versions of `style` that it needs, and where it says so.
    pub runtime: Option<(semver::Comparator, Span)>,
    pub harness_versions: BTreeMap<String, semver::Comparator>,
    pub settings: Vec<Setting>,
    /// Advice for each harness, which is shown and never applied.
    pub recommends: BTreeMap<String, serde_json::Value>,
    pub budget: Budget,
    /// The first words of commands that run another.
    pub wrappers: Vec<Vec<String>>,
    /// Whether each refusal ends with its rule's name.
    pub cites: bool,
    pub span: Span,
}

#[derive(Debug)]
pub struct Setting {
    pub name: String,
    pub description: Option<String>,
    /// What the user gave, else the default.
    pub value: Option<String>,
}

/// Limits in tokens, and how grave it is to pass one.
#[derive(Debug)]
pub struct Budget {
    pub per_rule: u32,
    pub per_event: u32,
    pub always_on: u32,
    pub severity: Severity,
}

impl Header {
    pub fn check_setting_names(&self, given: &Settings) -> Result<(), Diagnostic> {
        let declared = self.setting_names();
        let Some(unknown) = given.keys().find(|name| !declared.contains(&name.as_str())) else {
            return Ok(());
        };
        let message = format!("`{}` has no setting `{unknown}`", self.name);
        Err(Diagnostic::error(Code::UnknownSetting, message).help(suggest(unknown, &declared)))
    }

    /// The settings that have neither a default nor a value.
    pub fn missing_settings(&self) -> Vec<Diagnostic> {
        let missing = self.settings.iter().filter(|setting| setting.value.is_none());
        missing.map(|setting| self.ask_for(setting)).collect()
    }

    pub(crate) fn setting_names(&self) -> Vec<&str> {
        self.settings.iter().map(|setting| setting.name.as_str()).collect()
    }

    fn ask_for(&self, Setting { name, description, .. }: &Setting) -> Diagnostic {
        let mut message = format!("`{}` needs a value for the setting `{name}`", self.name);
        if let Some(description) = description {
            message += &format!(" ({description})");
        }
        Diagnostic::error(Code::MissingSetting, message).help(format!("pass --set {name}=VALUE"))
    }
}
