//! `style list`.

use anyhow::Result;
use serde_json::{Value, json};

use super::console::{Console, Ending};
use super::table::{PLAIN, Table};
use crate::diagnostic::Diagnostic;
use crate::install::Workspace;
use crate::store::{Installed, Lock, Scope};
use crate::text::list;

pub fn run(workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    let lock = workspace.lock()?;
    let mut table = Table::new(&["package", "version", "harnesses", "source"]);
    for package in &lock.packages {
        let cells = [
            package.name.clone(),
            package.version.clone(),
            list(&package.harnesses),
            package.source.to_string(),
        ];
        let settings = package.settings.iter().map(|(name, value)| format!("{name} = {value}"));
        table.row(cells.map(|cell| (PLAIN, cell)).into(), settings);
    }
    console.say(if lock.packages.is_empty() {
        "No package is installed in this scope.".into()
    } else {
        table.render()
    });
    let listed = workspace.project.iter().flat_map(|project| &project.file.packages);
    console.report(listed.filter(|listed| lock.package(&listed.name).is_none()).map(|listed| {
        let waiting = Diagnostic::warning(
            "not-approved",
            format!("the project lists `{}`, which is not in force here", listed.name),
        );
        waiting.help("run `style sync` to review it")
    }));
    if workspace.project.is_some() {
        let user = Lock::read(&workspace.home.lock_file(&Scope::User)).unwrap_or_default();
        if !user.packages.is_empty() {
            let names = list(user.packages.iter().map(|package| &package.name));
            console.say(format!("\nAlso in force here, from user scope (--user): {names}"));
        }
    }
    console.result = json!({"packages": to_json(&lock)});
    Ok(Ending::Done)
}

pub fn to_json(lock: &Lock) -> Value {
    let describe = |package: &Installed| {
        json!({
            "name": package.name,
            "version": package.version,
            "source": package.source.to_string(),
            "harnesses": package.harnesses,
            "settings": package.settings,
        })
    };
    lock.packages.iter().map(describe).collect()
}
