//! `style list`.

use serde_json::{Value, json};
use style_install::Workspace;
use style_package::Override;
use style_package::yaml_writer::YamlStyle;
use style_store::mutes::Mutes;
use style_store::{InstalledPackage, Lock, Scope};
use style_text::list;

use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::table::{CAUTION, PLAIN, Table, paint};

pub(super) fn run(workspace: &Workspace, console: &mut Console) -> CommandResult {
    let active = workspace.active_rules()?;
    let (current, approved) = (active.current(), &active.installation.lock);
    let mutes = Mutes::of(&workspace.home, &workspace.place()).list();
    tracing::debug!(
        packages = current.packages.len(),
        mutes = mutes.len(),
        "read what is in force"
    );
    if current.packages.is_empty() {
        console.say("No package is installed in this scope.");
    } else {
        console.say(table(&current, approved));
    }
    for mute in &mutes {
        console.say(paint(CAUTION, format!("{} is muted {}.", mute.rule, mute.extent())));
    }
    if workspace.project.is_some() {
        mention_users_packages(workspace, console);
    }
    console.report(active.drift.warnings());
    console.report(style_install::unapproved_overrides(workspace, &current));
    let mut committed = current.clone();
    committed.packages.retain(|package| !approved.packages.contains(package));
    console.result =
        json!({"packages": to_json(approved), "committed": to_json(&committed), "mutes": mutes});
    Ok(Ending::Done)
}

fn table(current: &Lock, approved: &Lock) -> String {
    let mut table = Table::new(&["package", "version", "kind", "harnesses", "source"]);
    for package in &current.packages {
        let cells = vec![
            (PLAIN, package.name.clone()),
            (PLAIN, package.version.clone()),
            (PLAIN, if package.is_pinned { "pinned" } else { "linked" }.into()),
            (PLAIN, list(&package.harnesses)),
            (PLAIN, package.source.pinned_name()),
        ];
        let mut notes = describe_choices(package);
        if !approved.packages.contains(package) {
            let note = "as committed: only what runs nothing is in force before `style sync`";
            notes.push(note.into());
        }
        table.row(cells, notes);
    }
    table.render()
}

fn mention_users_packages(workspace: &Workspace, console: &Console) {
    let lock = Lock::read(&workspace.home.lock_file(&Scope::User)).unwrap_or_default();
    if !lock.packages.is_empty() {
        let names = list(lock.packages.iter().map(|package| &package.name));
        console.say(format!("\nAlso installed, from user scope (--user): {names}"));
    }
}

/// What the user has chosen about a package, a line for each choice.
pub(super) fn describe_choices(package: &InstalledPackage) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, value) in &package.settings {
        lines.push(format!("{name} = {value}"));
    }
    for (rule, changes) in &package.overrides {
        lines.push(format!("{rule} is overridden: {}", describe_override(changes)));
    }
    if package.fails_closed {
        lines.push("tool calls are refused while style cannot run".into());
    }
    lines
}

pub(crate) fn describe_override(Override { enabled, action, paths, except }: &Override) -> String {
    let mut changes = Vec::new();
    if let Some(enabled) = enabled {
        changes.push(if *enabled { "enabled" } else { "disabled" }.to_owned());
    }
    if let Some(action) = action {
        changes.push(format!("action {action}"));
    }
    if let Some(paths) = paths {
        changes.push(format!("paths [{}]", list(paths)));
    }
    changes
        .extend(except.iter().map(|except| format!("except {}", YamlStyle::Compact.flow(except))));
    list(changes)
}

pub(super) fn to_json(lock: &Lock) -> Value {
    lock.packages.iter().map(package_to_json).collect()
}

fn package_to_json(package: &InstalledPackage) -> Value {
    json!({
        "name": package.name,
        "version": package.version,
        "source": package.source.to_string(),
        "commit": package.source.commit(),
        "pinned": package.is_pinned,
        "fail_closed": package.fails_closed,
        "harnesses": package.harnesses,
        "settings": package.settings,
        "overrides": package.overrides,
    })
}
