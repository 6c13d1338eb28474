//! The failures in the log that still need someone's attention.

use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, SystemTime};

use style_install::Workspace;
use style_store::log::{LogEvent, LogReader};
use style_text::counted;
use style_text::diagnostic::{Code, Diagnostic};

use super::{Check, ago};

pub(crate) const WINDOW: Duration = Duration::from_secs(7 * 24 * 3600);

/// When the approved rules last changed.
pub(crate) fn last_change(workspace: &Workspace) -> SystemTime {
    let home = &workspace.home;
    let lock = fs::metadata(workspace.place().lock_file(home));
    let lock = lock.or_else(|_| fs::metadata(home.lock_file(&workspace.scope())));
    lock.and_then(|lock| lock.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
}

/// Those of the last week, since the rules were last changed and the state last reset.
pub(crate) fn recent_failures(workspace: &Workspace) -> Check {
    let (home, scope) = (&workspace.home, workspace.scope());
    let since = last_change(workspace).max(SystemTime::now() - WINDOW);
    // A rule's failures count as one finding; the runtime's, one for each cause.
    let mut groups: BTreeMap<_, (usize, SystemTime, String)> = BTreeMap::new();
    let records = LogReader::new(&home.state_dir(), &scope).read().unwrap_or_default();
    for record in records.into_iter().filter(|record| record.time >= since) {
        match record.event {
            LogEvent::Reset => groups.clear(),
            LogEvent::Failure { rule, message, .. } => {
                let key = rule.ok_or_else(|| message.clone());
                let count = groups.get(&key).map_or(0, |(count, ..)| *count);
                groups.insert(key, (count + 1, record.time, message));
            }
            _ => {}
        }
    }
    let findings = groups.into_iter().map(|(rule, (count, last, message))| {
        let how = format!("failed {}, last {}: {message}", counted(count, "time"), ago(last));
        let dismiss = "`style doctor --reset-state` dismisses this";
        match rule {
            Ok(rule) => Diagnostic::warning(Code::RuleFailed, format!("the rule `{rule}` {how}"))
                .help(format!("mend the rule or what it runs, and run `style sync`; {dismiss}"))
                .about(&rule),
            Err(_) => Diagnostic::warning(Code::HookFailed, format!("the hook {how}"))
                .help(format!("`style log` shows when, and `style record start FILE` keeps the payloads; {dismiss}")),
        }
    });
    Check::new("failures", "none lately", findings)
}
