//! Whether the packages that a scope asks for are approved, whole and not muted.

use style_install::{ActiveRules, WiredCommand, Workspace, wired_commands};
use style_store::mutes::Mutes;
use style_store::{HookScope, Installation, Lock, Scope};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::list;

use crate::check::Check;

pub(crate) fn check(workspace: &Workspace, active: &ActiveRules) -> Check {
    let (home, Installation { place, lock, record }) = (&workspace.home, &active.installation);
    let current = active.current();
    let mut findings = Vec::new();
    if style_install::is_interrupted(home) {
        let message = "a command was cut off, and its change could not be finished";
        let root = home.root.display();
        let fix = format!("remove the journal*.json in {root}, and run `style sync`");
        findings.push(Diagnostic::error(Code::ChangeInterrupted, message).help(fix));
    }
    let approved = if record.is_approved && !lock.packages.is_empty() { &current } else { lock };
    let mut has_unapproved = false;
    for listed in workspace.listed() {
        if approved.package(&listed.name).is_none() {
            has_unapproved = true;
            findings.push(not_approved(&listed.name, &current));
        }
    }
    for pinned in workspace.unmet_pins() {
        let message =
            format!("the project pins a `{}` codec that you have not approved", pinned.id);
        findings.push(
            Diagnostic::error(Code::NotApproved, message).help("run `style sync` to review it"),
        );
    }
    findings.extend(style_install::unapproved_overrides(workspace, lock));
    if lock.packages.is_empty() {
        if !has_unapproved {
            findings.push(nothing_installed(workspace));
        }
        return Check::new("packages", "", findings);
    }

    let mut drift = active.drift.clone();
    // The findings above already say how the project's file differs.
    drift.project_file &= !has_unapproved;
    findings.extend(drift.warnings());
    findings.extend(style_install::damaged_copies(home, lock));
    for mute in Mutes::of(home, place).list() {
        let (rule, term) = (&mute.rule, mute.extent());
        let muted = Diagnostic::warning(Code::RuleMuted, format!("`{rule}` is muted {term}"));
        findings.push(muted.help(format!("run `style unmute {rule}`")).about(rule));
    }
    let names = list(current.packages.iter().map(|package| &package.name));
    let how = if current == *lock { "approved" } else { "committed" };
    Check::new("packages", &format!("{names}, as {how}"), findings)
}

fn not_approved(name: &str, current: &Lock) -> Diagnostic {
    let message = match current.package(name) {
        Some(_) => format!(
            "you have not approved `{name}`, so only those of its rules that run nothing can hold"
        ),
        None => format!("the project lists `{name}`, which is not in force here"),
    };
    Diagnostic::error(Code::NotApproved, message).help("run `style sync` to review it")
}

/// The finding for a scope with no package, whose hooks may outlive its lock.
fn nothing_installed(workspace: &Workspace) -> Diagnostic {
    let layouts = workspace.registry.manifests().flat_map(|harness| workspace.layouts_of(harness));
    for file in layouts.flat_map(|[_, of_scope]| of_scope.hook_files) {
        let text = std::fs::read_to_string(&file.path).unwrap_or_default();
        if wired_commands(&text).iter().any(|wired| is_for_this_kind_of_scope(wired, workspace)) {
            let path = file.path.display();
            let message = format!("{path} calls style, but no rules are installed for it");
            let fix =
                "install your packages again, or take the hooks out with `style uninstall --all`";
            return Diagnostic::error(Code::WiringOrphaned, message).help(fix);
        }
    }
    Diagnostic::warning(Code::NothingInstalled, "no package is installed in this scope")
        .help("try `style install builtin:git-safety`")
}

/// A project's id is not compared: without its file, the project has been given a fresh one.
fn is_for_this_kind_of_scope(wired: &WiredCommand, workspace: &Workspace) -> bool {
    let HookScope::One(scope) = &wired.scope else { return false };
    (*scope == Scope::User) == workspace.project.is_none() && wired.is_of(&workspace.home)
}
