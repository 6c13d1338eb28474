//! A new project, from the templates.

use std::path::Path;

use style_engine::plugin::Role;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::is_package_name;

use super::project::{Language, PluginProject};
use super::sdk::EmbeddedFiles;
use super::{project, sdk};

macro_rules! template {
    ($($part:literal),+) => {
        include_str!(concat!("../../../sdk/templates/", $($part),+))
    };
}

/// The plugin is named after `dir`, which must be absent or empty.
pub(crate) fn generate(
    dir: &Path,
    kind: Role,
    language: Language,
) -> Result<PluginProject, Diagnostic> {
    let name = dir.file_name().unwrap_or(dir.as_os_str()).to_string_lossy();
    if !is_package_name(&name) {
        return Err(Diagnostic::error(Code::BadName, format!("`{name}` is not a plugin name"))
            .help("use up to 64 lower-case letters, digits and hyphens"));
    }
    if dir.symlink_metadata().is_ok() && !is_empty_dir(dir) {
        let message = format!("{} already exists", dir.display());
        return Err(Diagnostic::error(Code::AlreadyExists, message));
    }
    tracing::debug!(?dir, %kind, %language, "making a plugin project");
    let uses = if kind == Role::Codec { vec!["cases".into()] } else { Vec::new() };
    let project = PluginProject { dir: dir.into(), name: name.into(), kind, language, uses };
    sdk::create_file(&dir.join(project::FILE), &project.to_toml())?;
    let code = [(language.source(), code(kind, language))];
    for (path, template) in [&code, files_of_kind(kind), files_of_language(language)].concat() {
        let text = template.replace("PLUGIN_SOURCE", language.source());
        sdk::create_file(&dir.join(path), &text.replace("PLUGIN_NAME", &project.name))?;
    }
    sdk::write_if_absent(dir, language)?;
    Ok(project)
}

fn is_empty_dir(dir: &Path) -> bool {
    dir.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}

fn code(kind: Role, language: Language) -> &'static str {
    macro_rules! of_kind {
        ($folder:literal, $extension:literal) => {
            match kind {
                Role::Codec => template!($folder, "/codec", $extension),
                Role::Predicate => template!($folder, "/predicate", $extension),
                Role::Hook => template!($folder, "/hook", $extension),
            }
        };
    }
    match language {
        Language::Rust => of_kind!("rust", ".rs"),
        Language::Python => of_kind!("python", ".py"),
        Language::Js => of_kind!("js", ".js"),
    }
}

fn files_of_kind(kind: Role) -> EmbeddedFiles {
    match kind {
        Role::Codec => &[("README.md", template!("codec/README.md"))],
        Role::Predicate => &[
            ("README.md", template!("predicate/README.md")),
            ("STYLE.yaml", template!("predicate/STYLE.yaml")),
        ],
        Role::Hook => &[
            ("README.md", template!("hook/README.md")),
            ("STYLE.yaml", template!("hook/STYLE.yaml")),
        ],
    }
}

fn files_of_language(language: Language) -> EmbeddedFiles {
    match language {
        Language::Rust => &[
            (".gitignore", template!("rust/gitignore")),
            ("Cargo.toml", template!("rust/manifest.toml")),
        ],
        Language::Python => &[
            (".gitignore", template!("python/gitignore")),
            ("pyproject.toml", template!("python/pyproject.toml")),
        ],
        Language::Js => &[
            (".gitignore", template!("js/gitignore")),
            ("package.json", template!("js/package.json")),
            ("tsconfig.json", template!("js/tsconfig.json")),
        ],
    }
}
