//! `style list`.

use anyhow::Result;
use serde_json::{Value, json};
use style_install::Workspace;
use style_package::Override;
use style_store::mutes::Mutes;
use style_store::{InstalledPackage, Lock, Scope};
use style_text::list;

use crate::cli::console::{Console, Ending};
use crate::cli::table::{CAUTION, PLAIN, Table, paint};

pub(super) fn run(workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    let in_force = workspace.active_rules()?;
    let lock = in_force.current();
    let mut table = Table::new(&["package", "version", "kind", "harnesses", "source"]);
    for package in &lock.packages {
        let cells = [
            package.name.clone(),
            package.version.clone(),
            if package.is_pinned { "pinned" } else { "linked" }.into(),
            list(&package.harnesses),
            package.source.pinned_name(),
        ];
        let mut terms = terms_of(package);
        if !in_force.installation.lock.packages.contains(package) {
            terms.push(
                "as committed: only what runs nothing is in force before `style sync`".into(),
            );
        }
        table.row(cells.map(|cell| (PLAIN, cell)).into(), terms);
    }
    console.say(match lock.packages.is_empty() {
        true => "No package is installed in this scope.".into(),
        false => table.render(),
    });
    let mutes = Mutes::of(&workspace.home, &workspace.place()).list();
    for mute in &mutes {
        console.say(paint(CAUTION, format!("{} is muted {}.", mute.rule, mute.term)));
    }
    if workspace.project.is_some() {
        let user = Lock::read(&workspace.home.lock_file(&Scope::User)).unwrap_or_default();
        if !user.packages.is_empty() {
            let names = list(user.packages.iter().map(|package| &package.name));
            console.say(format!("\nAlso installed, from user scope (--user): {names}"));
        }
    }
    console.report(in_force.drift.warnings());
    console.report(style_install::unapproved_overrides(workspace, &lock));
    let approved = &in_force.installation.lock;
    let mut committed = lock.clone();
    committed.packages.retain(|package| !approved.packages.contains(package));
    console.result =
        json!({"packages": to_json(approved), "committed": to_json(&committed), "mutes": mutes});
    Ok(Ending::Done)
}

/// What the user has chosen about a package, a line for each choice.
pub(super) fn terms_of(package: &InstalledPackage) -> Vec<String> {
    let settings = package.settings.iter().map(|(name, value)| format!("{name} = {value}"));
    let overrides = package.overrides.iter().map(|(rule, Override { enabled, action, paths })| {
        let changes = [
            enabled.map(|enabled| if enabled { "enabled" } else { "disabled" }.to_owned()),
            action.map(|action| format!("action {action}")),
            paths.as_ref().map(|paths| format!("paths [{}]", list(paths))),
        ];
        format!("{rule} is overridden: {}", list(changes.into_iter().flatten()))
    });
    let closed =
        package.fails_closed.then(|| "tool calls are refused while style cannot run".into());
    settings.chain(overrides).chain(closed).collect()
}

pub(super) fn to_json(lock: &Lock) -> Value {
    let describe = |package: &InstalledPackage| {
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
    };
    lock.packages.iter().map(describe).collect()
}
