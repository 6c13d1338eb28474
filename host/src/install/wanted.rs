//! The packages that a command wants in force.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::Workspace;
use crate::diagnostic::Diagnostic;
use crate::harness::Catalog;
use crate::package::{self, Files, Package, Settings};
use crate::store::project::Listed;
use crate::store::{Installed, Lock, Scope, Source};
use crate::text::suggest;

pub struct Wanted {
    pub before: Lock,
    /// In install order.
    pub packages: Vec<(Installed, Package)>,
    /// What the project's file should list.
    pub listed: Vec<Listed>,
    /// Why the user must agree, apart from what the edits themselves show.
    pub questions: Vec<String>,
    /// An error here is about a source that is left as it was.
    pub diagnostics: Vec<Diagnostic>,
    pub is_removal: bool,
}

/// What the user chooses about a package.
#[derive(Clone)]
pub struct LinkOptions {
    pub settings: Settings,
    pub harnesses: BTreeSet<String>,
    pub allow_replace: bool,
}

impl Wanted {
    /// What is installed now.
    pub fn current(workspace: &Workspace) -> Result<Self> {
        Self::without(workspace, |_| false)
    }

    /// What is left once this package is removed, or all of them.
    pub fn after_removing(workspace: &Workspace, name: Option<&str>) -> Result<Self> {
        name.iter().try_for_each(|name| Self::require_known(workspace, name))?;
        let rest = Self::without(workspace, |installed| name.is_none_or(|name| name == installed))?;
        Ok(Self { is_removal: true, ..rest })
    }

    fn without(workspace: &Workspace, leaves: impl Fn(&str) -> bool) -> Result<Self> {
        let before = workspace.lock()?;
        let staying = before.packages.iter().filter(|installed| !leaves(&installed.name));
        let packages = staying.map(|installed| {
            Ok((installed.clone(), super::compile::approved(installed, &workspace.registry)?))
        });
        let listed = workspace.project.iter().flat_map(|project| &project.file.packages);
        Ok(Self {
            packages: packages.collect::<Result<_>>()?,
            listed: listed.filter(|listed| !leaves(&listed.name)).cloned().collect(),
            before,
            questions: Vec::new(),
            diagnostics: Vec::new(),
            is_removal: false,
        })
    }

    /// Adds a package, or takes it in place of the one that has its name. Returns that name, or
    /// nothing if the package is refused.
    pub fn link(
        &mut self,
        workspace: &Workspace,
        argument: &str,
        mut options: LinkOptions,
    ) -> Result<Option<String>> {
        let files = Files::named(argument)?;
        let source = match argument.strip_prefix("builtin:") {
            Some(name) => Source::Builtin(name.into()),
            None => source_at(Path::new(argument), workspace.root())?,
        };
        // Only the package can say what it is called, and so which earlier choices still hold.
        let (Some(first_look), _) =
            package::load(Files::named(argument)?, &options.settings, &workspace.registry)
        else {
            return Ok(self.take(workspace, files, source, options));
        };
        if let Err(unknown) = first_look.header.check_setting_names(&options.settings) {
            self.diagnostics.push(unknown);
            return Ok(None);
        }
        let name = &first_look.header.name;
        if let Some(listed) = self.listed.iter().find(|listed| listed.name == *name) {
            options = options.over(&listed.settings, &listed.harnesses, false);
        }
        if let Some(earlier) = self.before.package(name) {
            options = options.over(&earlier.settings, &earlier.harnesses, earlier.allow_replace);
        }
        Ok(self.take(workspace, files, source, options))
    }

    /// Rereads the sources of the chosen packages, and follows the project's file.
    pub fn sync(
        &mut self,
        workspace: &Workspace,
        only: Option<&str>,
        options: &LinkOptions,
    ) -> Result<()> {
        let installed = self.packages.iter().map(|(installed, _)| installed.name.clone());
        let mut names: Vec<String> = installed.collect();
        let cloned: Vec<_> = self
            .listed
            .iter()
            .map(|listed| listed.name.clone())
            .filter(|name| !names.contains(name))
            .collect();
        names.extend(cloned);
        if let Some(only) = only {
            require_installed(only, &names)?;
        }
        for name in names.iter().filter(|name| only.is_none_or(|only| only == *name)) {
            let earlier = self.before.package(name).cloned();
            let may_replace = earlier.as_ref().is_some_and(|earlier| earlier.allow_replace);
            let (source, options) =
                match (self.listed.iter().find(|listed| listed.name == *name), earlier) {
                    (Some(listed), _) => (
                        listed.source(),
                        options.clone().over(&listed.settings, &listed.harnesses, may_replace),
                    ),
                    (None, Some(earlier))
                        if workspace.project.is_none() || Listed::of(&earlier).is_none() =>
                    {
                        (
                            earlier.source,
                            options.clone().over(
                                &earlier.settings,
                                &earlier.harnesses,
                                may_replace,
                            ),
                        )
                    }
                    (None, _) => {
                        self.packages.retain(|(installed, _)| installed.name != *name);
                        continue;
                    }
                };
            self.reread(workspace, name, source, options);
        }
        Ok(())
    }

    fn reread(&mut self, workspace: &Workspace, name: &str, source: Source, options: LinkOptions) {
        let opened =
            source.open(workspace.root()).map_err(|problem| self.diagnostics.push(problem));
        let Some(now_called) =
            opened.ok().and_then(|files| self.take(workspace, files, source, options))
        else {
            if self.before.package(name).is_some() {
                let kept = format!("the last good rules of `{name}` stay in force");
                self.diagnostics.push(Diagnostic::warning("last-good-kept", kept));
            }
            return;
        };
        if now_called != name {
            self.packages.retain(|(installed, _)| installed.name != name);
            self.listed.retain(|listed| listed.name != name);
        }
        for (installed, _) in
            self.packages.iter_mut().filter(|(installed, _)| installed.name == now_called)
        {
            if !installed.follows_source && !matches!(installed.source, Source::Builtin(_)) {
                self.questions.push(format!(
                    "From now on, `style sync` takes edits to the rules in {} without asking, unless they run something.",
                    installed.source
                ));
                installed.follows_source = true;
            }
        }
    }

    fn take(
        &mut self,
        workspace: &Workspace,
        files: Files,
        source: Source,
        options: LinkOptions,
    ) -> Option<String> {
        let (package, diagnostics) = package::load(files, &options.settings, &workspace.registry);
        self.diagnostics.extend(diagnostics);
        let package = package?;
        let header = &package.header;
        let missing = header.missing_settings();
        if !missing.is_empty() {
            self.diagnostics.extend(missing);
            return None;
        }
        // The project's file may spell a harness as `--harness` would.
        let id_of = |name: &String| {
            workspace.registry.find(name).map_or(name, |manifest| &manifest.id).clone()
        };
        let harnesses: BTreeSet<String> = options.harnesses.iter().map(id_of).collect();
        let mut settings = options.settings;
        settings.retain(|name, _| header.settings.iter().any(|setting| setting.name == *name));
        let earlier = self.before.package(&header.name);
        let installed = Installed {
            name: header.name.clone(),
            version: header.version.clone(),
            follows_source: earlier
                .is_some_and(|earlier| earlier.follows_source && earlier.source == source),
            source,
            settings,
            approved: package.commands(&harnesses),
            harnesses,
            allow_replace: options.allow_replace,
            snapshot: package.snapshot.clone(),
        };
        let name = installed.name.clone();
        put(&mut self.listed, Listed::of(&installed), |listed| listed.name == name);
        put(&mut self.packages, Some((installed, package)), |(installed, _)| {
            installed.name == name
        });
        Some(name)
    }

    fn require_known(workspace: &Workspace, name: &str) -> Result<()> {
        let listed = workspace
            .project
            .iter()
            .flat_map(|project| &project.file.packages)
            .map(|listed| listed.name.clone());
        let names: Vec<String> = workspace
            .lock()?
            .packages
            .into_iter()
            .map(|installed| installed.name)
            .chain(listed)
            .collect();
        let in_user_scope = || {
            Lock::read(&workspace.home.lock_file(&Scope::User))
                .is_ok_and(|lock| lock.package(name).is_some())
        };
        if !names.iter().any(|known| known == name) && in_user_scope() {
            let elsewhere = Diagnostic::error(
                "not-installed",
                format!("`{name}` is installed in user scope, not in this project"),
            );
            return Err(elsewhere.help("add --user").into());
        }
        require_installed(name, &names)
    }
}

impl LinkOptions {
    /// These choices, laid over earlier ones.
    fn over(
        mut self,
        settings: &Settings,
        harnesses: &BTreeSet<String>,
        allow_replace: bool,
    ) -> Self {
        self.settings = settings.clone().into_iter().chain(self.settings).collect();
        self.harnesses.extend(harnesses.iter().cloned());
        self.allow_replace |= allow_replace;
        self
    }
}

fn require_installed(name: &str, names: &[String]) -> Result<()> {
    let names = Vec::from_iter(names.iter().map(String::as_str).collect::<BTreeSet<_>>());
    if !names.contains(&name) {
        let unknown =
            Diagnostic::error("not-installed", format!("`{name}` is not installed in this scope"));
        return Err(unknown.help(suggest(name, &names)).into());
    }
    Ok(())
}

/// Replaces the item that `is_it` finds, in its place, or appends.
fn put<T>(items: &mut Vec<T>, item: Option<T>, is_it: impl Fn(&T) -> bool) {
    let range = items.iter().position(is_it).map_or(items.len()..items.len(), |at| at..at + 1);
    items.splice(range, item);
}

fn source_at(path: &Path, root: Option<&Path>) -> Result<Source> {
    let mut real = path.canonicalize()?;
    if real.ends_with("STYLE.yaml") {
        real.pop();
    }
    Ok(match root.and_then(|root| real.strip_prefix(root).ok()) {
        Some(inside) if inside == Path::new("") => Source::InProject(".".into()),
        Some(inside) => Source::InProject(inside.into()),
        None => Source::Path(real),
    })
}
