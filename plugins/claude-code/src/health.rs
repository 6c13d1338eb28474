//! What keeps Claude Code from running our hooks.

mod validity;

use hook_dialect::checkout::{self, Checkout, PARTIAL};
use hook_dialect::inquiry::{Inquiry, start_folders};
use style_sdk::Value;
use style_sdk::codec::{Answer, Finding, Question, Site, Step};

use crate::harness::user_dir;
use validity::Flaw;

/// Where an administrator's settings are, on Linux and on macOS.
const MANAGED_DIRS: [&str; 2] = ["/etc/claude-code", "/Library/Application Support/ClaudeCode"];
const OFF_SWITCH: &str = "disableAllHooks";
const DISABLED: &str = "hooks-disabled";
const MAX_NAMED_FLAWS: usize = 5;

pub fn reads() -> Vec<String> {
    let mut reads = Vec::new();
    for dir in MANAGED_DIRS {
        reads.push(format!("{dir}/managed-settings.json"));
        reads.push(format!("{dir}/managed-settings.d/*"));
    }
    for dir in ["~/.claude", "$CLAUDE_CONFIG_DIR", "./.claude"] {
        reads.push(format!("{dir}/settings.json"));
    }
    reads.push("./.claude/settings.local.json".into());
    reads.extend(checkout::READS.map(String::from));
    reads
}

struct SettingsFile {
    path: String,
    settings: Value,
    /// What makes Claude Code drop it.
    flaws: Vec<Flaw>,
    has_our_hooks: bool,
}

impl SettingsFile {
    fn read(path: String, inquiry: &mut Inquiry) -> Result<Self, Step> {
        let text = inquiry.read(&path)?.unwrap_or_default();
        let (settings, flaws) = match validity::parse(text) {
            Ok(settings) => {
                let flaws = validity::flaws(&settings);
                (settings, flaws)
            }
            Err(flaw) => (Value::Null, vec![flaw]),
        };
        Ok(Self { path, settings, flaws, has_our_hooks: text.contains(" --harness claude-code ") })
    }

    fn is_loaded(&self) -> bool {
        self.flaws.is_empty()
    }
}

pub fn check(question: &Question, inquiry: &mut Inquiry) -> Result<Vec<Finding>, Step> {
    let managed = managed_files(inquiry)?;
    let user = SettingsFile::read(format!("{}/settings.json", user_dir(&question.site)), inquiry)?;
    let mut folders = Vec::new();
    for folder in start_folders(question) {
        let local = SettingsFile::read(format!("{folder}/.claude/settings.local.json"), inquiry)?;
        let shared = SettingsFile::read(format!("{folder}/.claude/settings.json"), inquiry)?;
        folders.push([local, shared]);
    }

    let mut findings = Vec::from_iter(kept_out(&managed));
    let starts =
        folders.iter().map(<[_; 2]>::as_slice).chain(folders.is_empty().then_some(&[][..]));
    for own in starts {
        // A managed file is never dropped whole.
        let loaded = own.iter().chain([&user]).filter(|file| file.is_loaded());
        let strongest_first = Vec::from_iter(managed.iter().chain(loaded));
        if let Some((file, true)) = switch(&strongest_first, OFF_SWITCH) {
            findings.push(disabled(OFF_SWITCH, file));
            break;
        }
    }

    let in_project = question.site.project.is_some();
    let wired = match folders.first() {
        Some(own) if in_project => own.as_slice(),
        _ => std::slice::from_ref(&user),
    };
    let is_covered = wired.iter().any(|file| file.is_loaded() && file.has_our_hooks);
    for file in wired.iter().filter(|file| !file.is_loaded()) {
        findings.push(dropped(file, is_covered, inquiry)?);
    }
    if in_project && user.has_our_hooks && !user.is_loaded() {
        findings.push(dropped(&user, true, inquiry)?);
    }
    Ok(findings)
}

/// Strongest first.
fn managed_files(inquiry: &mut Inquiry) -> Result<Vec<SettingsFile>, Step> {
    let mut files = Vec::new();
    for dir in MANAGED_DIRS {
        let drop_ins = format!("{dir}/managed-settings.d");
        for name in inquiry.list(&drop_ins)?.rev() {
            if name.ends_with(".json") && !name.starts_with('.') {
                files.push(SettingsFile::read(format!("{drop_ins}/{name}"), inquiry)?);
            }
        }
        files.push(SettingsFile::read(format!("{dir}/managed-settings.json"), inquiry)?);
    }
    Ok(files)
}

/// The first file that sets this key, and to what.
fn switch<'a>(files: &[&'a SettingsFile], key: &str) -> Option<(&'a SettingsFile, bool)> {
    files.iter().find_map(|file| Some((*file, file.settings[key].as_bool()?)))
}

/// An administrator's ways of allowing only their own hooks.
fn kept_out(managed: &[SettingsFile]) -> Option<Finding> {
    const MANAGED_ONLY: &str = "allowManagedHooksOnly";
    const PLUGINS_ONLY: &str = "strictPluginOnlyCustomization";
    if let Some((file, true)) = switch(&Vec::from_iter(managed), MANAGED_ONLY) {
        return Some(disabled(MANAGED_ONLY, file));
    }
    for file in managed {
        match &file.settings[PLUGINS_ONLY] {
            Value::Bool(is_on) => return is_on.then(|| disabled(PLUGINS_ONLY, file)),
            // Lists add up.
            Value::Array(kinds) if kinds.contains(&"hooks".into()) => {
                return Some(disabled(PLUGINS_ONLY, file));
            }
            _ => {}
        }
    }
    None
}

fn disabled(key: &str, file: &SettingsFile) -> Finding {
    let message = "Claude Code runs no hooks of yours, so no rule is enforced".into();
    Finding::new(DISABLED, message).with_fix(format!("remove `{key}` from {}", file.path))
}

/// `is_covered` if another file, which loads, has the same hooks.
fn dropped(file: &SettingsFile, is_covered: bool, inquiry: &mut Inquiry) -> Result<Finding, Step> {
    let flaws = file.flaws.iter().take(MAX_NAMED_FLAWS).map(|flaw| flaw.text.as_str());
    let (path, why) = (&file.path, flaws.collect::<Vec<_>>().join("; "));
    let is_in_doubt = file.flaws.iter().all(|flaw| flaw.depends_on_version) && is_later(inquiry)?;
    let (code, message) = if is_in_doubt {
        ("hooks-unverified", format!("Claude Code may ignore all of {path}, hooks included: {why}"))
    } else if is_covered {
        (
            PARTIAL,
            format!("Claude Code ignores all of {path}, so some starts miss the hooks: {why}"),
        )
    } else {
        let message = format!("Claude Code ignores all of {path}, so no rule is enforced: {why}");
        ("hooks-dropped", message)
    };
    let fix = "correct that; `claude doctor` lists what is wrong with the file";
    Ok(Finding::new(code, message).with_fix(fix.into()))
}

/// Whether the installed version came after the one that was checked.
fn is_later(inquiry: &mut Inquiry) -> Result<bool, Step> {
    let printed = inquiry.ask(Step::run("--version", String::new(), None))?;
    let parts = printed.as_deref().unwrap_or_default().split(['.', ' ']);
    Ok(parts.map_while(|part| part.parse::<u32>().ok()).gt(validity::CHECKED_VERSION))
}

pub fn reach(site: &Site, answers: &[Answer]) -> Step {
    checkout::reach(site, answers, |checkout| {
        (checkout == Checkout::None).then(|| checkout::root_only("Claude Code", true))
    })
}
