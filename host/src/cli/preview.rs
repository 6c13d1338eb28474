//! Shows a change before it is made.

use similar::{ChangeTag, TextDiff};

use super::console::Console;
use super::table::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, paint};
use crate::install::{Change, FileEdit, Workspace};
use crate::package::Package;
use crate::plan::Status;
use crate::store::{Installed, Source};
use crate::text::list;

pub fn show(change: &Change, workspace: &Workspace, console: &Console) {
    change.edits().iter().for_each(|edit| diff(edit, console));
    for gone in
        change.before.packages.iter().filter(|one| change.after.package(&one.name).is_none())
    {
        console.preview(paint(BOLD, format!("Remove {} {}", gone.name, gone.version)));
    }
    for package in
        change.after.packages.iter().filter(|one| change.before.package(&one.name) != Some(one))
    {
        describe(package, change, console);
    }
    match workspace.root() {
        _ if change.is_empty() => {}
        None => console.preview("Scope: the user, so every project (--project DIR is for one)."),
        Some(root) => {
            let others =
                change.before.roots.iter().filter(|other| *other != root && other.exists());
            let checkouts = list(
                [root]
                    .into_iter()
                    .chain(others.map(|other| other.as_path()))
                    .map(|dir| dir.display()),
            );
            console.preview(paint(PLAIN, format!("Scope: the project at {checkouts}.")));
        }
    }
    let commands = change.new_commands();
    if !commands.is_empty() {
        console.preview(paint(
            CAUTION.bold(),
            "These commands, and whatever they start, will run as you, outside the agent's sandbox:",
        ));
    }
    for command in commands {
        console.preview(format!("  {}", paint(PLAIN, command)));
    }
    for question in &change.questions {
        console.preview(paint(PLAIN, question));
    }
}

fn describe(package: &Installed, change: &Change, console: &Console) {
    let Installed { name, version, source, .. } = package;
    let verb = match change.before.package(name) {
        None => "Link".into(),
        Some(earlier) if earlier.source != *source => {
            format!("In place of {}, link", earlier.source)
        }
        // Nothing that the user would call a change.
        Some(earlier) if *package == (Installed { follows_source: true, ..earlier.clone() }) => {
            return;
        }
        Some(_) => "Update".into(),
    };
    console.preview(paint(
        BOLD,
        format!("{verb} {name} {version} from {source}, for {}", list(&package.harnesses)),
    ));
    if matches!(source, Source::Path(_)) && !change.after.roots.is_empty() {
        console.preview(paint(
            CAUTION,
            "  It is outside the project, so your teammates will not get it.",
        ));
    }
    for (setting, value) in &package.settings {
        console.preview(format!("  {}", paint(PLAIN, format!("{setting} = {value}"))));
    }
    for (harness, wiring) in &change.harnesses {
        let rows = wiring.plan.rows.iter().filter(|row| row.package == *name);
        for row in rows.filter(|row| !matches!(row.status, Status::Native | Status::NativeHook)) {
            let why = row.reason.as_deref().unwrap_or_default();
            console.preview(format!(
                "  {}",
                paint(CAUTION, format!("{harness}: {} is {}: {why}", row.id, row.status))
            ));
        }
    }
}

pub fn recommendations(installed: &Installed, package: &Package, console: &Console) {
    for (harness, advice) in
        package.header.recommends.iter().filter(|(id, _)| installed.harnesses.contains(*id))
    {
        console.preview(paint(
            PLAIN,
            format!("For {harness} the package recommends, and style does not apply: {advice}"),
        ));
    }
}

fn diff(edit: &FileEdit, console: &Console) {
    let name = |text: &Option<String>| {
        text.as_ref().map_or("/dev/null".into(), |_| edit.path.display().to_string())
    };
    console.preview(paint(BOLD, format!("--- {}", name(&edit.before))));
    console.preview(paint(BOLD, format!("+++ {}", name(&edit.after))));
    let lines = TextDiff::from_lines(
        edit.before.as_deref().unwrap_or_default(),
        edit.after.as_deref().unwrap_or_default(),
    );
    for hunk in lines.unified_diff().context_radius(2).iter_hunks() {
        console.preview(paint(DIM, hunk.header()));
        for line in hunk.iter_changes() {
            let style = match line.tag() {
                ChangeTag::Insert => GOOD,
                ChangeTag::Delete => BAD,
                ChangeTag::Equal => PLAIN,
            };
            let text = line.value().trim_end_matches(['\n', '\r']).replace('\t', "    ");
            console.preview(paint(style, format!("{}{text}", line.tag())));
        }
    }
    console.preview("");
}
