//! Each session's last refused call, and the passes that `style allow-once` gives for one.
//!
//! The user's hook and a project's judge one call in two processes. They know it for the same
//! *attempt* by the digest of its payload.

use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use style_sys::disk;
use style_sys::lock::lock_within;

use crate::{Home, WriteError, files, timestamp};

const FORMAT: u32 = 1;
/// In the home, and not in `state`, which holds no text of a call and may be copied and shared.
const DIR: &str = "refusals";
pub(crate) const PASSES_DIR: &str = "passes";
/// Of a refusal's record, and of a pass that is not used.
const LIFETIME: Duration = Duration::from_secs(24 * 3600);
const MAX_LOCK_WAIT: Duration = Duration::from_secs(1);

/// The hook that is running.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Judge {
    User,
    Project,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    #[serde(with = "timestamp")]
    pub time: SystemTime,
    pub harness: String,
    pub session: String,
    pub cwd: Option<String>,
    pub tool: String,
    /// For the user to know the call by.
    pub summary: String,
    pub rules: Vec<String>,
    /// A digest of the session, the directory and the call.
    pub call: String,
    pub attempt: String,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    #[serde(flatten)]
    refusal: Refusal,
}

#[derive(Default, Serialize, Deserialize)]
struct Pass {
    attempt: Option<String>,
    taken_by: Vec<Judge>,
}

impl Judge {
    pub fn other(self) -> Self {
        match self {
            Self::User => Self::Project,
            Self::Project => Self::User,
        }
    }
}

impl Refusal {
    /// It is not worth waiting for the disk, and a reader passes over half a record.
    pub fn record(self, home: &Home, judge: Judge) -> io::Result<()> {
        let path = path_of(home, &self.harness, &self.session, judge);
        let bytes = serde_json::to_vec(&Stored { format: FORMAT, refusal: self })?;
        files::open_making_dir(&path, files::options().write(true).create(true).truncate(true))?
            .write_all(&bytes)
    }

    pub fn last_by(judge: Judge, home: &Home, harness: &str, session: &str) -> Option<Self> {
        read(&path_of(home, harness, session, judge))
    }

    /// The newest first. Where both hooks have refused one call, it has the rules of both.
    pub fn recent(home: &Home) -> Vec<Self> {
        let mut all = Vec::from_iter(
            files::entries_in(&home.root.join(DIR)).filter_map(|file| read(&file.path())),
        );
        all.sort_by_key(|refusal| std::cmp::Reverse(refusal.time));
        let mut distinct: Vec<Self> = Vec::new();
        for refusal in all {
            match distinct.iter_mut().find(|known| known.call == refusal.call) {
                Some(known) => known.rules.extend(refusal.rules),
                None => distinct.push(refusal),
            }
        }
        for refusal in &mut distinct {
            refusal.rules.sort();
            refusal.rules.dedup();
        }
        distinct
    }

    /// Lets the call through once, and forgets the session's refusals.
    pub fn give_pass(&self, home: &Home) -> Result<(), WriteError> {
        let path = home.state_dir().join(PASSES_DIR).join(&self.call);
        disk::remove_if_present(&path).ok();
        disk::store(&path, &serde_json::to_vec(&Pass::default())?)
            .map_err(|source| WriteError::Write { path, source })?;
        for judge in [Judge::User, Judge::Project] {
            fs::remove_file(path_of(home, &self.harness, &self.session, judge)).ok();
        }
        Ok(())
    }
}

/// Whether the call has a pass that this attempt may use. Each hook can take it once.
pub fn take_pass(home: &Home, call: &str, attempt: &str, judge: Judge) -> bool {
    try_take(&home.state_dir().join(PASSES_DIR).join(call), attempt, judge).unwrap_or(false)
}

fn try_take(path: &Path, attempt: &str, judge: Judge) -> io::Result<bool> {
    let mut file = files::options().read(true).write(true).open(path)?;
    lock_within(&file, MAX_LOCK_WAIT)?;
    let mut text = String::new();
    file.read_to_string(&mut text)?;
    let mut pass: Pass = serde_json::from_str(&text)?;
    if is_old(file.metadata()?.modified()?)
        || pass.taken_by.contains(&judge)
        || pass.attempt.get_or_insert_with(|| attempt.into()) != attempt
    {
        return Ok(false);
    }
    pass.taken_by.push(judge);
    file.rewind()?;
    file.write_all(&serde_json::to_vec(&pass)?)?;
    Ok(true)
}

fn path_of(home: &Home, harness: &str, session: &str, judge: Judge) -> PathBuf {
    home.root.join(DIR).join(files::name_for(format!("{harness}\0{session}\0{judge:?}").as_bytes()))
}

fn read(path: &Path) -> Option<Refusal> {
    let Stored { format, refusal } = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    (format == FORMAT && !is_old(refusal.time)).then_some(refusal)
}

/// Removes the records that are too old to be of use, or `all`.
pub fn expire(home: &Home, all: bool) {
    let dir = home.root.join(DIR);
    for path in files::entries_in(&dir).map(|file| file.path()) {
        if all || files::modified(&path).is_some_and(is_old) {
            fs::remove_file(path).ok();
        }
    }
    // It goes only if it is empty.
    fs::remove_dir(dir).ok();
}

fn is_old(time: SystemTime) -> bool {
    time.elapsed().unwrap_or_default() > LIFETIME
}
