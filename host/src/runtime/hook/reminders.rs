//! What the user is told once a session: that rules are waiting for `style sync`.

use std::hash::{Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fmt, fs};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::{Call, Journal, Output, Request};
use crate::engine::{Event, Verdict};
use crate::plugin::Decoded;
use crate::runtime::{Runtime, roots};
use crate::store::marks::Mark;
use crate::store::{Home, Lock, Scope, upkeep};
use crate::text::printable;
use crate::{disk, install};

const CHANGED: &str = "style: this project's rules have changed since you approved them. The last \
                       approved rules stay in force. Run `style sync` to review the change.";
/// How many of a project's files a tool call looks at. Other events are rare, and look at all.
const GLANCE: usize = 16;
/// A file that changed this recently could change again without its times showing it.
const SETTLING: Duration = Duration::from_millis(50);

/// The harness calls us for something that this user has not approved.
#[derive(Debug)]
pub enum NotApproved {
    Project,
    Home { harness: String, home: PathBuf },
    NativeHook(String),
}

impl fmt::Display for NotApproved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Project => {
                f.write_str("this project's rules have not been approved on this machine")
            }
            Self::Home { harness, home } => {
                write!(f, "no rules are installed for {harness} in {}", home.display())
            }
            Self::NativeHook(name) => {
                write!(f, "the native hook {name} has not been approved here")
            }
        }
    }
}

/// The whole answer to such a call. `None` if the event cannot be read.
pub fn to_approve(call: &Call, unapproved: &NotApproved, journal: &mut Journal) -> Option<Output> {
    let Request { home, scope, event, .. } = call.request;
    let cause = printable(&unapproved.to_string());
    let registry = home.registry(true);
    let known = registry.get(call.parts.harness()).ok()?;
    let Decoded { event, reply_hint } =
        known.codec.decode(call.payload, event.as_deref(), None).ok()?;
    let can_tell = known.manifest.event_named(&event.native)?.capabilities.notice;
    journal.note_reminder();
    if !can_tell || !is_first(mark(home, scope, &event, &cause)) {
        return Some(Output::default());
    }
    let advice = match unapproved {
        NotApproved::Project => "so none is enforced. Run `style sync` to review them.",
        NotApproved::Home { .. } => "so none is enforced. Run `style doctor --user`.",
        NotApproved::NativeHook(_) => "so it is not run. Run `style sync` to review it.",
    };
    let verdict = Verdict::notice(&format!("style: {cause}, {advice}"));
    let (reply, _) = known.codec.encode(&event.native, &reply_hint, &verdict, None).ok()?;
    journal.note_failure(&cause);
    let mut output = Output::from(reply);
    output.complain(&cause);
    Some(output)
}

/// Adds the notices that this session has not had yet.
pub fn add_due(
    call: &Call,
    runtime: &Runtime,
    event: &Event,
    verdict: &mut Verdict,
    journal: &mut Journal,
) {
    if let Some(cause) = call.parts.shortfall()
        && is_first(mark(runtime.home, runtime.scope, event, cause))
    {
        let advice = "so its rules are not enforced. Run `style sync`.";
        verdict.add_notice(&format!("style: {cause}, {advice}"));
        journal.note_failure(cause);
    }
    if let Some(notice) = to_sync(runtime, event) {
        verdict.add_notice(notice);
        journal.note_reminder();
    }
}

/// The notice for a checkout that asks for other rules than those in force.
fn to_sync(runtime: &Runtime, event: &Event) -> Option<&'static str> {
    let Runtime { home, scope, index, .. } = *runtime;
    if *scope == Scope::User {
        return None;
    }
    let surroundings = index.surroundings().ok()?;
    let root =
        roots::project_root(scope, event.cwd.as_deref(), &index.header.traits, &surroundings);
    let depth = if event.kind.has_tool() { GLANCE } else { usize::MAX };
    let checkout = Checkout { home, scope, root: &root, depth };
    if checkout.is_as_last_seen() {
        return None;
    }
    let mark = mark(home, scope, event, "changed");
    let was_told = mark.as_ref().is_some_and(|mark| mark.time().is_some());
    (!was_told && checkout.has_drifted() && is_first(mark)).then_some(CHANGED)
}

fn mark(home: &Home, scope: &Scope, event: &Event, topic: &str) -> Option<Mark> {
    Some(Mark::told(&home.state_dir(), scope, event.session_id.as_ref()?, topic))
}

/// Better to repeat a notice than to lose it.
fn is_first(mark: Option<Mark>) -> bool {
    mark.is_none_or(|mark| mark.set().unwrap_or(true))
}

struct Checkout<'a> {
    home: &'a Home,
    scope: &'a Scope,
    root: &'a Path,
    depth: usize,
}

/// A checkout's files, as they stood when they were last found to be the approved ones.
#[derive(Serialize, Deserialize)]
struct Seen {
    /// As a cache, this is tied to one build.
    build: String,
    paths: Vec<PathBuf>,
    stamp: u64,
}

impl Checkout<'_> {
    fn is_as_last_seen(&self) -> bool {
        let seen = fs::read(self.cache()).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());
        seen.is_some_and(|seen: Seen| {
            seen.build == crate::BUILD && stamp(&seen.paths).0 == seen.stamp
        })
    }

    /// Compares the files with the approved copies, and remembers if they are the same.
    fn has_drifted(&self) -> bool {
        let started = SystemTime::now();
        let lock_file = self.home.lock_file(self.scope);
        let Ok(lock) = Lock::read(&lock_file) else {
            return false;
        };
        let mut drift = install::drift(&lock, Some(self.root));
        if drift.project_file || !drift.in_project.is_empty() {
            return true;
        }
        // A glance must take in the project's file and every manifest.
        drift.watched.sort_by_key(|path| path.extension().is_none_or(|kind| kind != "yaml"));
        let paths: Vec<_> = [lock_file].into_iter().chain(drift.watched).take(self.depth).collect();
        let (stamp, last_change) = stamp(&paths);
        if last_change + SETTLING < started
            && let Ok(bytes) =
                postcard::to_allocvec(&Seen { build: crate::BUILD.into(), paths, stamp })
        {
            // A torn file is only a miss, so this needs neither a rename nor a flush.
            let cache = self.cache();
            cache.parent().map(disk::create_private_dir);
            fs::write(cache, bytes).ok();
        }
        false
    }

    fn cache(&self) -> PathBuf {
        let key = format!("{}\0{}\0{}", self.scope, self.root.display(), self.depth);
        let dir = self.home.state_dir().join(upkeep::CHECKOUTS);
        dir.join(format!("{:032x}", xxh3_128(key.as_bytes())))
    }
}

/// A digest that changes when one of the files does, and the time of the last such change.
fn stamp(paths: &[PathBuf]) -> (u64, SystemTime) {
    let mut hasher = Xxh3Default::new();
    let mut latest = Duration::ZERO;
    for path in paths {
        let file = fs::metadata(path).ok().map(|file| {
            let changed = Duration::new(file.ctime().unsigned_abs(), file.ctime_nsec() as u32);
            latest = latest.max(changed);
            (file.ino(), file.len(), changed)
        });
        file.hash(&mut hasher);
    }
    (hasher.finish(), SystemTime::UNIX_EPOCH + latest)
}
