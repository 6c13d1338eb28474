//! `style plugin new` and `style plugin build`.

use std::path::Path;

use serde_json::{Value, json};
use style_engine::plugin::{Binary, Role};
use style_text::{printable, shell_word};

use crate::cli::console::{CommandResult, Console, Ending};
use crate::scaffold;
use crate::scaffold::{Language, PluginProject};

pub(super) fn create(
    dir: &Path,
    kind: Role,
    language: Language,
    console: &mut Console,
) -> CommandResult {
    let project = scaffold::generate(dir, kind, language)?;
    console.say(format!("Created the {kind} {}\n", project.name));
    console.say(format!("Edit it:   {}", printable_path(&project.source())));
    console.say(format!("Build it:  style plugin build {}", shell_word(&printable_path(dir))));
    console.result = to_json(&project);
    Ok(Ending::Done)
}

pub(super) fn build(dir: &Path, console: &mut Console) -> CommandResult {
    let project = PluginProject::read(dir)?;
    console.aside(format!("Building the {} {}", project.kind, project.name));
    let Binary { digest, bytes, .. } = scaffold::build(&project)?;
    let path = project.component();
    let shown_path = printable_path(path.strip_prefix(".").unwrap_or(&path));
    console.say(format!("Built {shown_path} ({} KiB)", bytes.len().div_ceil(1024)));
    console.say(format!("sha256 {digest}"));
    if let Some(command) = command_to_try(&project, &shown_path) {
        console.say(format!("\nTry it:  style {command}"));
    }
    console.result = to_json(&project);
    console.result["path"] = json!(path.to_string_lossy());
    console.result["sha256"] = json!(digest);
    Ok(Ending::Done)
}

fn command_to_try(project: &PluginProject, component: &str) -> Option<String> {
    let dir = printable_path(&project.dir);
    match project.kind {
        Role::Codec => Some(format!("plugin test {}", shell_word(component))),
        _ if !project.dir.join("STYLE.yaml").exists() => None,
        Role::Predicate => Some(format!("test {}", shell_word(&dir))),
        Role::Hook => Some(format!("link {}", shell_word(&dir))),
    }
}

fn printable_path(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

fn to_json(project: &PluginProject) -> Value {
    let PluginProject { name, kind, language, dir, .. } = project;
    json!({"name": name, "kind": kind, "language": language, "dir": dir.to_string_lossy()})
}
