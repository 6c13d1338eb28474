//! Shows a change before it is made.

use std::collections::BTreeSet;

use anstyle::Style;
use style_install::{Change, RuleChanges, Workspace};
use style_package::Package;
use style_package::plan::Status;
use style_store::{InstalledPackage, PackageSource};
use style_text::list;

use super::list::describe_choices;
use super::transaction::Transaction;
use super::{diff, files};
use crate::cli::console::Console;
use crate::cli::table::{BOLD, CAUTION, PLAIN, paint, wrapped};

const MAX_SCRIPTS_NAMED: usize = 12;
/// Beyond so many, a new package's rules stand under its heading, without its name.
const MAX_RULES_IN_ONE_LIST: usize = 12;
const RULES_NAMED_IN_BRIEF: usize = 3;

/// What matters most comes last, next to the question. Edits that are taken unasked are not shown.
pub(super) fn show(
    change: &Change,
    rules: &RuleChanges,
    is_asked: bool,
    transaction: &Transaction,
    workspace: &Workspace,
    console: &Console,
) {
    let shows_bytes = transaction.diff;
    files::show_diffs(change.edits(), shows_bytes, console);
    if is_asked || shows_bytes {
        for (earlier, package) in change.package_pairs() {
            let Some(earlier) = earlier else { continue };
            let contents = change.contents.get(&package.name);
            diff::show_package(earlier, package, contents, &workspace.home, console);
        }
    }
    for removed in change.removed() {
        console.preview(paint(BOLD, format!("Remove {} {}", removed.name, removed.version)));
    }
    let mut added = rules.added.clone();
    for ((earlier, installed), package) in change.package_pairs().zip(&change.packages) {
        if is_new_or_changed(earlier, installed) {
            console.preview(wrapped(BOLD, "", &heading(earlier, installed)));
            if earlier.is_none() && rules.added.len() > MAX_RULES_IN_ONE_LIST {
                let is_builtin = matches!(installed.source, PackageSource::Builtin(_));
                let is_brief = is_builtin && !transaction.is_routine && !shows_bytes;
                show_rules_of(package, is_brief, &mut added, console);
            }
            show_details(earlier, installed, change, console);
            show_recommendations(installed, package, console);
        }
    }
    show_rule_changes(&added, rules, console);
    if !shows_bytes {
        files::summarise(change.edits(), workspace, console);
    }
    if !change.is_empty() {
        show_scope(change, workspace, console);
    }
    show_what_will_run(change, console);
    for question in &change.questions {
        console.preview(paint(PLAIN, question));
    }
}

fn is_new_or_changed(earlier: Option<&InstalledPackage>, package: &InstalledPackage) -> bool {
    let Some(earlier) = earlier else {
        return true;
    };
    // Agreeing to follow the source is nothing that the user would call a change.
    *package != InstalledPackage { follows_source: package.follows_source, ..earlier.clone() }
}

fn heading(earlier: Option<&InstalledPackage>, package: &InstalledPackage) -> String {
    let InstalledPackage { name, version, source, .. } = package;
    let action = match earlier {
        Some(earlier) if earlier.version != *version => {
            format!("Update {name} {} to {version}", earlier.version)
        }
        Some(earlier) if earlier.is_pinned == package.is_pinned => {
            format!("Update {name} {version}")
        }
        _ if package.is_pinned => format!("Install {name} {version}"),
        _ => format!("Link {name} {version}"),
    };
    let origin = match source {
        PackageSource::Builtin(_) => "(built in)".into(),
        _ => format!("from {}", source.pinned_name()),
    };
    format!("{action} {origin}, for {}", list(&package.harnesses))
}

/// Takes them off `added`. A built-in pack that the user has asked for by name needs only a line.
fn show_rules_of(
    package: &Package,
    is_brief: bool,
    added: &mut BTreeSet<String>,
    console: &Console,
) {
    let ids = package.rules.iter().map(|rule| &rule.id);
    let ids = ids.chain(package.native_hooks.iter().map(|hook| &hook.id));
    let ids = Vec::from_iter(ids.filter(|id| added.remove(&package.qualified(id))));
    let line = match ids.split_at_checked(RULES_NAMED_IN_BRIEF) {
        Some((first, rest)) if is_brief && !rest.is_empty() => {
            format!("{} and {} more", list(first), rest.len())
        }
        _ => list(&ids),
    };
    if !ids.is_empty() {
        console.preview(wrapped(PLAIN, "  ", &format!("Rules: {line}")));
    }
}

fn show_details(
    earlier: Option<&InstalledPackage>,
    package: &InstalledPackage,
    change: &Change,
    console: &Console,
) {
    if let Some(earlier) = earlier
        && earlier.source != package.source
    {
        indented(CAUTION, &format!("In place of {}", earlier.source.pinned_name()), console);
    }
    if matches!(package.source, PackageSource::Path(_)) && !change.after.roots.is_empty() {
        indented(CAUTION, "It is outside the project, so your teammates will not get it.", console);
    }
    let choices = describe_choices(package);
    for earlier_choice in earlier.map(describe_choices).unwrap_or_default() {
        if !choices.contains(&earlier_choice) {
            indented(CAUTION, &format!("no longer: {earlier_choice}"), console);
        }
    }
    for choice in &choices {
        indented(PLAIN, choice, console);
    }
    for (harness, wiring) in &change.harnesses {
        let rows = wiring.plan.rows.iter().filter(|row| row.package == package.name);
        let mut rows = Vec::from_iter(
            rows.filter(|row| !matches!(row.status, Status::Native | Status::NativeHook)),
        );
        rows.sort_by_key(|row| &row.reason);
        for alike in rows.chunk_by(|a, b| (a.status, &a.reason) == (b.status, &b.reason)) {
            let (ids, verb) = (
                list(alike.iter().map(|row| &row.id)),
                if alike.len() == 1 { "is" } else { "are" },
            );
            let reason = alike[0].reason.as_deref().unwrap_or_default();
            let line = format!("{harness}: {ids} {verb} {}: {reason}", alike[0].status);
            console.preview(wrapped(CAUTION, "  ", &line));
        }
    }
}

fn show_recommendations(installed: &InstalledPackage, package: &Package, console: &Console) {
    for (harness, advice) in &package.header.recommends {
        if installed.harnesses.contains(harness) {
            let line =
                format!("For {harness} the package recommends, and style does not apply: {advice}");
            indented(PLAIN, &line, console);
        }
    }
}

fn show_rule_changes(
    added: &BTreeSet<String>,
    RuleChanges { changed, dropped, .. }: &RuleChanges,
    console: &Console,
) {
    for (verb, style, names) in
        [("Adds", PLAIN, added), ("Changes", PLAIN, changed), ("Drops", CAUTION, dropped)]
    {
        if !names.is_empty() {
            console.preview(wrapped(style, "", &format!("{verb}: {}", list(names))));
        }
    }
}

fn show_scope(change: &Change, workspace: &Workspace, console: &Console) {
    let Some(root) = workspace.root() else {
        return console.preview("Scope: the user, so every project (--project DIR is for one).");
    };
    console.preview(paint(PLAIN, format!("Scope: the project at {}.", root.display())));
    let others = change.other_checkouts();
    if !others.is_empty() {
        let others = list(others.iter().map(|dir| dir.display()));
        let line = format!("Its other checkouts keep their own rules: {others}.");
        console.preview(paint(PLAIN, line));
    }
}

fn show_what_will_run(change: &Change, console: &Console) {
    // Whole lines are compared, since a command can hold any text.
    let harnesses = change.after.harnesses().into_iter().map(String::from).collect();
    let sandboxed: Vec<_> =
        change.packages.iter().flat_map(|package| package.sandboxed(&harnesses)).collect();
    let (plugins, commands): (Vec<_>, Vec<_>) =
        change.new_commands().into_iter().partition(|line| sandboxed.contains(line));
    let amending: Vec<_> = change.packages.iter().flat_map(Package::amendments).collect();
    let (amendments, commands): (Vec<_>, Vec<_>) =
        commands.into_iter().partition(|line| amending.contains(line));
    show_section(
        "These rules will approve or change the agent's calls, and you will not be asked:",
        &amendments,
        console,
    );
    show_section("These plugins will run, each with only what it is granted:", &plugins, console);
    show_section(
        "These commands, and whatever they start, will run as you, outside the agent's sandbox:",
        &commands,
        console,
    );
    for package in &change.after.packages {
        if commands.iter().any(|line| package.approved.contains(*line)) {
            show_scripts(package, console);
        }
    }
}

fn show_section(heading: &str, lines: &[&String], console: &Console) {
    if !lines.is_empty() {
        console.preview(paint(CAUTION.bold(), heading));
    }
    for line in lines {
        indented(PLAIN, line, console);
    }
}

fn show_scripts(package: &InstalledPackage, console: &Console) {
    let scripts = diff::script_digests(package);
    if scripts.is_empty() {
        return;
    }
    let mut names = list(scripts.keys().take(MAX_SCRIPTS_NAMED).map(|path| path.display()));
    if scripts.len() > MAX_SCRIPTS_NAMED {
        names += &format!(" and {} more", scripts.len() - MAX_SCRIPTS_NAMED);
    }
    let line = format!("With these files of {}, as they are now: {names}", package.name);
    indented(PLAIN, &line, console);
}

fn indented(style: Style, text: &str, console: &Console) {
    console.preview(format!("  {}", paint(style, text)));
}
