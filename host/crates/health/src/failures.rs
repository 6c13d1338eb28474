//! The failures in the log that still need someone's attention.

use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, SystemTime};

use style_install::Workspace;
use style_store::log::{LogEvent, LogReader};
use style_text::counted;
use style_text::diagnostic::{Code, Diagnostic};

use crate::check::Check;
use crate::elapsed::ago;

/// How far back the doctor looks.
pub(crate) const LOOKBACK: Duration = Duration::from_secs(7 * 24 * 3600);

/// A rule's failures count as one finding; the hook's own, as one for each message.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Failed {
    Rule(String),
    Hook { message: String },
}

struct FailureGroup {
    count: usize,
    last_time: SystemTime,
    last_message: String,
}

/// When the approved rules last changed.
pub(crate) fn last_rule_change(workspace: &Workspace) -> SystemTime {
    let home = &workspace.home;
    // A checkout that has no lock of its own shares its project's.
    for lock_file in [workspace.place().lock_file(home), home.lock_file(&workspace.scope())] {
        if let Ok(metadata) = fs::metadata(lock_file) {
            return metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        }
    }
    SystemTime::UNIX_EPOCH
}

/// The failures of the last week, since the rules were last changed and the state last reset.
pub(crate) fn check(workspace: &Workspace) -> Check {
    let since = last_rule_change(workspace).max(SystemTime::now() - LOOKBACK);
    let mut log = LogReader::new(&workspace.home.state_dir(), &workspace.scope());
    let mut groups: BTreeMap<Failed, FailureGroup> = BTreeMap::new();
    for record in log.read().unwrap_or_default().into_iter().filter(|record| record.time >= since) {
        match record.event {
            LogEvent::Reset => groups.clear(),
            LogEvent::Failure { rule, message, .. } => {
                let failed = match rule {
                    Some(rule) => Failed::Rule(rule),
                    None => Failed::Hook { message: message.clone() },
                };
                let count = groups.get(&failed).map_or(0, |group| group.count) + 1;
                let group = FailureGroup { count, last_time: record.time, last_message: message };
                groups.insert(failed, group);
            }
            _ => {}
        }
    }
    let findings = groups.iter().map(|(failed, group)| finding(failed, group));
    Check::new("failures", "none lately", findings.collect())
}

fn finding(failed: &Failed, group: &FailureGroup) -> Diagnostic {
    let (times, last) = (counted(group.count, "time"), ago(group.last_time));
    let how = format!("failed {times}, last {last}: {}", group.last_message);
    let dismiss = "`style doctor --reset-state` dismisses this";
    match failed {
        Failed::Rule(rule) => {
            let fix = format!("mend the rule or what it runs, and run `style sync`; {dismiss}");
            let message = format!("the rule `{rule}` {how}");
            Diagnostic::warning(Code::RuleFailed, message).help(fix).about(rule)
        }
        Failed::Hook { .. } => {
            let fix = format!(
                "`style log` shows when, and `style record start FILE` keeps the payloads; {dismiss}"
            );
            Diagnostic::warning(Code::HookFailed, format!("the hook {how}")).help(fix)
        }
    }
}
