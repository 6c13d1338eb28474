//! Shows a change before it is made.

use style_install::{Change, RuleChanges, Workspace};
use style_package::Package;
use style_package::plan::Status;
use style_store::{InstalledPackage, PackageSource};
use style_text::list;

use super::diff;
use super::list::terms_of;
use crate::cli::console::Console;
use crate::cli::table::{BOLD, CAUTION, PLAIN, paint};

const MAX_SCRIPTS_NAMED: usize = 12;

/// What matters most comes last, next to the question. Edits that are taken unasked are not shown.
pub(super) fn show(
    change: &Change,
    rules: &RuleChanges,
    is_asked: bool,
    workspace: &Workspace,
    console: &Console,
) {
    for edit in change.edits() {
        diff::of_file(&edit.path, edit.before.as_deref(), edit.after.as_deref(), console);
    }
    for (earlier, package) in change.package_pairs().filter(|_| is_asked) {
        let bundle = change.contents.get(&package.name);
        if let Some(earlier) = earlier {
            diff::of_package(earlier, package, bundle, &workspace.home, console);
        }
    }
    for gone in change.removed() {
        console.preview(paint(BOLD, format!("Remove {} {}", gone.name, gone.version)));
    }
    for ((earlier, installed), package) in change.package_pairs().zip(&change.packages) {
        // Agreeing to follow the source is nothing that the user would call a change.
        let follows_source = installed.follows_source;
        if earlier.is_none_or(|earlier| {
            *installed != InstalledPackage { follows_source, ..earlier.clone() }
        }) {
            describe(earlier, installed, change, console);
            recommendations(installed, package, console);
        }
    }
    let RuleChanges { added, changed, dropped } = rules;
    for (verb, style, names) in
        [("Adds", PLAIN, added), ("Changes", PLAIN, changed), ("Drops", CAUTION, dropped)]
    {
        if !names.is_empty() {
            console.preview(paint(style, format!("{verb}: {}", list(names))));
        }
    }
    scope(change, workspace, console);
    commands(change, console);
    for question in &change.questions {
        console.preview(paint(PLAIN, question));
    }
}

fn describe(
    earlier: Option<&InstalledPackage>,
    package: &InstalledPackage,
    change: &Change,
    console: &Console,
) {
    let InstalledPackage { name, version, source, .. } = package;
    let verb = if package.is_pinned { "Install" } else { "Link" };
    let what = match earlier {
        Some(earlier) if earlier.version != *version => {
            format!("Update {name} {} to {version}", earlier.version)
        }
        Some(earlier) if earlier.is_pinned == package.is_pinned => {
            format!("Update {name} {version}")
        }
        _ => format!("{verb} {name} {version}"),
    };
    let (from, harnesses) = (source.pinned_name(), list(&package.harnesses));
    console.preview(paint(BOLD, format!("{what} from {from}, for {harnesses}")));
    let detail = |style, text: String| console.preview(format!("  {}", paint(style, text)));
    if let Some(earlier) = earlier.filter(|earlier| earlier.source != *source) {
        detail(CAUTION, format!("In place of {}", earlier.source.pinned_name()));
    }
    if matches!(source, PackageSource::Path(_)) && !change.after.roots.is_empty() {
        detail(CAUTION, "It is outside the project, so your teammates will not get it.".into());
    }
    let terms = terms_of(package);
    for dropped in earlier.iter().flat_map(|one| terms_of(one)).filter(|one| !terms.contains(one)) {
        detail(CAUTION, format!("no longer: {dropped}"));
    }
    terms.into_iter().for_each(|term| detail(PLAIN, term));
    for (harness, wiring) in &change.harnesses {
        let rows = wiring.plan.rows.iter().filter(|row| row.package == *name);
        for row in rows.filter(|row| !matches!(row.status, Status::Native | Status::NativeHook)) {
            let why = row.reason.as_deref().unwrap_or_default();
            detail(CAUTION, format!("{harness}: {} is {}: {why}", row.id, row.status));
        }
    }
}

fn recommendations(installed: &InstalledPackage, package: &Package, console: &Console) {
    let advice = package.header.recommends.iter();
    for (harness, advice) in advice.filter(|(id, _)| installed.harnesses.contains(*id)) {
        let text =
            format!("For {harness} the package recommends, and style does not apply: {advice}");
        console.preview(format!("  {}", paint(PLAIN, text)));
    }
}

fn scope(change: &Change, workspace: &Workspace, console: &Console) {
    match workspace.root() {
        _ if change.is_empty() => {}
        None => console.preview("Scope: the user, so every project (--project DIR is for one)."),
        Some(root) => {
            console.preview(paint(PLAIN, format!("Scope: the project at {}.", root.display())));
            let others = change.other_checkouts();
            if !others.is_empty() {
                let others = list(others.iter().map(|dir| dir.display()));
                console.preview(paint(
                    PLAIN,
                    format!("Its other checkouts keep their own rules: {others}."),
                ));
            }
        }
    }
}

fn commands(change: &Change, console: &Console) {
    // Whole lines are compared, since a command can hold any text.
    let harnesses = change.after.harnesses().into_iter().map(String::from).collect();
    let sandboxed = change.packages.iter().flat_map(|package| package.sandboxed(&harnesses));
    let sandboxed = Vec::from_iter(sandboxed);
    let (plugins, commands): (Vec<_>, Vec<_>) =
        change.new_commands().into_iter().partition(|line| sandboxed.contains(line));
    let section = |heading: &str, lines: &[&String]| {
        if !lines.is_empty() {
            console.preview(paint(CAUTION.bold(), heading));
        }
        lines.iter().for_each(|line| console.preview(format!("  {}", paint(PLAIN, line))));
    };
    section("These plugins will run, each with only what it is granted:", &plugins);
    section(
        "These commands, and whatever they start, will run as you, outside the agent's sandbox:",
        &commands,
    );
    for package in &change.after.packages {
        let scripts = diff::scripts(package);
        if !scripts.is_empty() && commands.iter().any(|line| package.approved.contains(*line)) {
            let named = list(scripts.keys().take(MAX_SCRIPTS_NAMED).map(|path| path.display()));
            let rest = scripts.len().saturating_sub(MAX_SCRIPTS_NAMED);
            let rest = if rest == 0 { String::new() } else { format!(" and {rest} more") };
            let text =
                format!("With these files of {}, as they are now: {named}{rest}", package.name);
            console.preview(format!("  {}", paint(PLAIN, text)));
        }
    }
}
