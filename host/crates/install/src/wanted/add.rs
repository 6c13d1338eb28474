//! What `link` and `install` want.

use anyhow::Result;
use style_package::Settings;
use style_store::PackageSource;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{list, suggest};

use super::take::Candidate;
use super::{Choices, DesiredState};
use crate::{OpenedSource, Workspace};

impl DesiredState {
    /// Adds the packages of these SOURCE arguments; false if any one is refused.
    /// A setting is for every package that has it, unless it is `PACKAGE.NAME`.
    pub fn add(
        &mut self,
        workspace: &Workspace,
        arguments: &[String],
        given: &Choices,
    ) -> Result<bool> {
        let tuning = workspace.tuning()?;
        self.is_addition = true;
        let mut candidates = Vec::new();
        let mut names = Vec::new();
        for argument in arguments {
            let (origin, mut files) = OpenedSource::named(argument, workspace.root())?;
            let name = style_package::name_of(&mut files).unwrap_or_default();
            let mut choices =
                Choices { settings: for_package(&given.settings, &name), ..given.clone() };
            choices.is_pinned |= matches!(origin.source, PackageSource::Git(_));
            if let Some(listed) = self.listing_of(&name) {
                choices = choices.over(&listed.settings, &listed.harnesses);
            }
            if let Some(earlier) = self.before.package(&name) {
                choices = choices.over(&earlier.settings, &earlier.harnesses);
            }
            let package = self.load(workspace, &name, files, &choices, &tuning);
            if package.is_some() && names.contains(&name) {
                let twice = format!("two of these sources are both called `{name}`");
                return Err(Diagnostic::error(Code::DuplicatePackage, twice).into());
            }
            names.push(name);
            candidates.push(package.map(|package| Candidate {
                package,
                choices,
                origin: Some(origin),
            }));
        }
        let Some(candidates) = candidates.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(false);
        };
        if !self.passes(unknown_settings(&given.settings, &candidates)) {
            return Ok(false);
        }
        let taken = candidates.into_iter().filter_map(|one| self.take(workspace, one, &tuning));
        let is_whole = taken.count() == names.len();
        self.diagnostics.extend(tuning.unknown_packages(&self.names()));
        Ok(is_whole)
    }
}

fn for_package(given: &Settings, package: &str) -> Settings {
    let own = given.iter().filter_map(|(key, value)| Some((own_name(key, package)?, value)));
    let all = given.iter().map(|(key, value)| (key.as_str(), value)).chain(own);
    all.map(|(name, value)| (name.into(), value.clone())).collect()
}

fn own_name<'a>(key: &'a str, package: &str) -> Option<&'a str> {
    key.strip_prefix(package)?.strip_prefix('.')
}

fn unknown_settings(given: &Settings, candidates: &[Candidate]) -> Vec<Diagnostic> {
    let headers = || candidates.iter().map(|candidate| &candidate.package.header);
    let problem_with = |key: &String| {
        let mut known = Vec::new();
        for header in headers() {
            for name in header.settings.iter().map(|setting| &setting.name) {
                if key == name || own_name(key, &header.name) == Some(name) {
                    return None;
                }
                let is_bare = name.contains('.') || !key.contains('.');
                known.push(if is_bare { name.clone() } else { format!("{}.{name}", header.name) });
            }
        }
        let packages = list(headers().map(|header| format!("`{}`", header.name)));
        let message = format!("there is no setting `{key}` in {packages}");
        let known: Vec<&str> = known.iter().map(String::as_str).collect();
        Some(Diagnostic::error(Code::UnknownSetting, message).help(suggest(key, &known)))
    };
    given.keys().filter_map(problem_with).collect()
}
