//! What `link` and `install` want.

use style_package::Settings;
use style_store::PackageSource;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{list, suggest};

use super::candidate::Candidate;
use super::{Choices, DesiredState};
use crate::opened_source::OpenedSource;
use crate::workspace::Workspace;

impl DesiredState {
    /// Adds the packages of these SOURCE arguments; false if any one is refused.
    /// A setting is for every package that has it, unless it is `PACKAGE.NAME`.
    pub fn add(
        &mut self,
        workspace: &Workspace,
        arguments: &[String],
        given: &Choices,
    ) -> Result<bool, Diagnostic> {
        let overrides = workspace.overrides()?;
        self.is_addition = true;
        let mut candidates = Vec::new();
        let mut names = Vec::new();
        for argument in arguments {
            let (opened, mut files) = OpenedSource::named(argument, workspace.root())?;
            let name = style_package::name_of(&mut files).unwrap_or_default();
            let choices = self.choices_for(&name, &opened.source, given);
            if let Some(package) = self.load(workspace, &name, files, &choices, &overrides) {
                if names.contains(&name) {
                    let message = format!("two of these sources are both called `{name}`");
                    return Err(Diagnostic::error(Code::DuplicatePackage, message));
                }
                candidates.push(Candidate { package, choices, opened: Some(opened) });
            }
            names.push(name);
        }
        if candidates.len() < arguments.len() {
            return Ok(false);
        }
        let unknown = given.settings.keys().filter_map(|key| unknown_setting(key, &candidates));
        if self.report(unknown.collect()) {
            return Ok(false);
        }
        let mut are_all_accepted = true;
        for candidate in candidates {
            are_all_accepted &= self.accept(workspace, candidate, &overrides);
        }
        self.diagnostics.extend(overrides.unknown_packages(&self.names()));
        Ok(are_all_accepted)
    }

    /// What is given now, laid over what the project's file has, laid over what the lock has.
    fn choices_for(&self, name: &str, source: &PackageSource, given: &Choices) -> Choices {
        let mut choices =
            Choices { settings: settings_for(name, &given.settings), ..given.clone() };
        choices.is_pinned |= matches!(source, PackageSource::Git(_));
        if let Some(listed) = self.listing_of(name) {
            choices = choices.laid_over(&listed.settings, &listed.harnesses);
        }
        if let Some(earlier) = self.before.package(name) {
            choices = choices.laid_over(&earlier.settings, &earlier.harnesses);
        }
        choices
    }
}

/// `PACKAGE.NAME` wins over `NAME`.
fn settings_for(package: &str, given: &Settings) -> Settings {
    let mut settings = given.clone();
    for (key, value) in given {
        if let Some(name) = without_package(key, package) {
            settings.insert(name.into(), value.clone());
        }
    }
    settings
}

fn without_package<'a>(key: &'a str, package: &str) -> Option<&'a str> {
    key.strip_prefix(package)?.strip_prefix('.')
}

/// An error if none of the packages has this setting.
fn unknown_setting(key: &str, candidates: &[Candidate]) -> Option<Diagnostic> {
    let (mut packages, mut known_keys) = (Vec::new(), Vec::new());
    for header in candidates.iter().map(|candidate| &candidate.package.header) {
        packages.push(format!("`{}`", header.name));
        for name in header.settings.iter().map(|setting| &setting.name) {
            if key == name || without_package(key, &header.name) == Some(name) {
                return None;
            }
            // Suggest the form that the user has tried.
            let is_bare = name.contains('.') || !key.contains('.');
            known_keys.push(if is_bare { name.clone() } else { format!("{}.{name}", header.name) });
        }
    }
    let message = format!("there is no setting `{key}` in {}", list(packages));
    let known_keys: Vec<&str> = known_keys.iter().map(String::as_str).collect();
    Some(Diagnostic::error(Code::UnknownSetting, message).help(suggest(key, &known_keys)))
}
