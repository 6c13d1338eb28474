//! Writes several files as one change.
//!
//! Every new text is first put in a draft beside its file, so a full disk or a read-only file
//! changes nothing. Then the drafts are renamed in order. The journal lists them, and its own name
//! tells which phase was reached: after a kill, the next command drops the drafts or finishes
//! renaming them. A user's file that has hard links is overwritten from its draft instead.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use style_store::Home;
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use xxhash_rust::xxh3::xxh3_128;

const FORMAT: u32 = 1;
const DRAFTING: &str = "journal.drafting.json";
const RENAMING: &str = "journal.json";

/// `None` is a file that does not exist.
#[derive(Clone)]
pub(crate) struct Write {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    pub owner: Owner,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Owner {
    User,
    /// The user, and nobody else may read it.
    UserAlone,
    /// Only a change writes it.
    Home,
    /// A hook may write it too, so whatever it holds is replaced.
    Cache,
}

#[derive(Serialize, Deserialize)]
struct Journal {
    format: u32,
    steps: Vec<Step>,
    /// Those that the drafts need.
    new_dirs: Vec<PathBuf>,
    aftermath: Aftermath,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Aftermath {
    /// Directories that go at the end, if they are empty.
    pub vacated_dirs: Vec<PathBuf>,
    pub removed_packages: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Step {
    path: PathBuf,
    /// With none, the file is removed.
    draft: Option<PathBuf>,
    /// A digest, which keeps the user's settings out of the journal.
    before: Option<String>,
    owner: Owner,
}

/// The caller holds the home's lock.
pub(crate) fn write_all(home: &Home, writes: &[Write], aftermath: Aftermath) -> Result<()> {
    if writes.is_empty() {
        return Ok(());
    }
    let journal = Journal::draft(home, writes, aftermath)?;
    for (done, step) in journal.steps.iter().enumerate() {
        if let Err(error) = step.perform() {
            journal.close(home, &[]);
            let undone = undo(home, &writes[..done], &journal.new_dirs);
            let outcome = match undone {
                Ok(()) => "nothing was changed",
                Err(_) => "the change is half made, so run the command again",
            };
            return Err(anyhow!("cannot write {}: {error}; {outcome}", step.path.display()));
        }
    }
    journal.close(home, &journal.aftermath.vacated_dirs);
    Ok(())
}

fn undo(home: &Home, done: &[Write], new_dirs: &[PathBuf]) -> Result<()> {
    let reverse = |write: &Write| Write {
        before: write.after.clone(),
        after: write.before.clone(),
        ..write.clone()
    };
    let writes: Vec<Write> = done.iter().rev().map(reverse).collect();
    let journal = Journal::draft(home, &writes, Aftermath::default())?;
    journal.steps.iter().try_for_each(Step::perform)?;
    journal.close(home, new_dirs);
    Ok(())
}

impl Journal {
    fn draft(home: &Home, writes: &[Write], aftermath: Aftermath) -> Result<Self> {
        let steps: Vec<Step> = writes.iter().enumerate().map(Step::new).collect();
        let drafts = steps.iter().filter_map(|step| step.draft.as_ref());
        let mut new_dirs: Vec<PathBuf> =
            drafts.flat_map(|draft| disk::missing_dirs(draft)).collect();
        new_dirs.sort();
        new_dirs.dedup();
        let journal = Self { format: FORMAT, steps, new_dirs, aftermath };
        let cannot_write = |path: &Path| format!("cannot write {}", path.display());
        let file = home.root.join(DRAFTING);
        let attempt = || -> Result<()> {
            let text = serde_json::to_vec(&journal)?;
            disk::create(&file, &text, &file, 0o600).with_context(|| cannot_write(&file))?;
            for (step, write) in journal.steps.iter().zip(writes) {
                step.prepare(write).with_context(|| cannot_write(&write.path))?;
            }
            disk::rename(&file, &home.root.join(RENAMING)).with_context(|| cannot_write(&file))
        };
        if let Err(error) = attempt() {
            journal.close(home, &journal.new_dirs);
            return Err(anyhow!("{error:#}; nothing was changed"));
        }
        Ok(journal)
    }

    /// Removes what is left of the drafts, those of `dirs` that are empty, and the journal.
    fn close(&self, home: &Home, dirs: &[PathBuf]) {
        for draft in self.steps.iter().filter_map(|step| step.draft.as_ref()) {
            fs::remove_file(draft).ok();
        }
        disk::fault_point().ok();
        for dir in dirs.iter().rev() {
            fs::remove_dir(dir).ok();
        }
        for name in [RENAMING, DRAFTING] {
            fs::remove_file(home.root.join(name)).ok();
        }
    }

    /// Takes the remaining steps, but none from a file on that someone has changed meanwhile.
    fn resume(&self, home: &Home) -> Result<()> {
        let is_done = |step: &Step| {
            step.draft.as_ref().is_some_and(|draft| !draft.exists()) && !step.is_untouched()
        };
        let next = self.steps.iter().rposition(is_done).map_or(0, |last| last + 1);
        let outcome = self.steps[next..].iter().try_for_each(|step| {
            let is_removed = step.draft.is_none() && !step.path.exists();
            let may_go_on = is_removed
                || step.owner == Owner::Cache
                || step.is_untouched()
                || step.is_partly_overwritten();
            anyhow::ensure!(may_go_on, "{} has been edited since", step.path.display());
            step.perform().with_context(|| format!("cannot write {}", step.path.display()))
        });
        self.close(home, &self.aftermath.vacated_dirs);
        outcome
    }
}

impl Step {
    fn new((position, write): (usize, &Write)) -> Self {
        let path = disk::real_path(&write.path);
        let draft = path.with_file_name(format!(".style-{}-{position}.draft", std::process::id()));
        Self {
            path,
            draft: write.after.is_some().then_some(draft),
            before: write.before.as_deref().map(digest),
            owner: write.owner,
        }
    }

    fn prepare(&self, write: &Write) -> io::Result<()> {
        // Renaming over a file would go around the protection that its owner gave it.
        let is_protected = fs::metadata(&self.path).is_ok_and(|file| file.permissions().readonly());
        if is_protected && self.owner != Owner::Cache {
            return Err(io::Error::other("the file is read-only"));
        }
        let (Some(draft), Some(bytes), Some(dir)) = (&self.draft, &write.after, self.path.parent())
        else {
            return Ok(());
        };
        let mode = match self.owner {
            Owner::User => fs::create_dir_all(dir).map(|()| 0o666),
            _ => disk::create_private_dir(dir).map(|()| 0o600),
        };
        disk::create(draft, bytes, &self.path, mode?)
    }

    fn perform(&self) -> io::Result<()> {
        match &self.draft {
            Some(draft) if self.is_written_in_place() => {
                disk::overwrite(&self.path, &fs::read(draft)?)?;
                fs::remove_file(draft)
            }
            Some(draft) => disk::rename(draft, &self.path),
            None => disk::remove_if_present(&self.path),
        }
    }

    fn is_written_in_place(&self) -> bool {
        matches!(self.owner, Owner::User | Owner::UserAlone) && disk::has_hard_links(&self.path)
    }

    /// Whether the file is as a kill in the middle of overwriting it leaves it.
    fn is_partly_overwritten(&self) -> bool {
        let Some(draft) = self.draft.as_ref().filter(|_| self.is_written_in_place()) else {
            return false;
        };
        let (Ok(now), Ok(wanted)) = (fs::read(&self.path), fs::read(draft)) else { return false };
        let text = now.trim_ascii_end();
        let mut sizes = text.len()..=now.len();
        text == wanted.trim_ascii_end()
            || sizes.any(|size| Some(digest(&now[..size])) == self.before)
    }

    fn is_untouched(&self) -> bool {
        disk::read_if_present(&self.path).is_ok_and(|now| now.as_deref().map(digest) == self.before)
    }
}

fn digest(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}

pub fn is_interrupted(home: &Home) -> bool {
    [DRAFTING, RENAMING].iter().any(|name| home.root.join(name).exists())
}

/// What became of a change that was cut off.
#[derive(Default)]
pub struct Recovery {
    pub diagnostics: Vec<Diagnostic>,
    /// The packages that it has removed.
    pub removed_packages: Vec<String>,
    /// Whether its journal is still there, so that no other change can be made.
    pub is_stuck: bool,
}

/// Finishes or drops the change of a command that was killed. One that is still running holds the
/// lock, and is waited for.
pub fn recover(home: &Home) -> Recovery {
    if !is_interrupted(home) {
        return Recovery::default();
    }
    let _exclusive = home.exclusive();
    let told = |outcome: String| {
        Diagnostic::warning(
            Code::ChangeInterrupted,
            format!("an earlier change was cut off, {outcome}"),
        )
    };
    let (drafting, renaming) = (home.root.join(DRAFTING), home.root.join(RENAMING));
    let mut recovery = Recovery::default();
    if drafting.exists() {
        // One that is not whole was being written, and then there is no draft yet.
        match read(&drafting) {
            Ok(journal) => journal.close(home, &journal.new_dirs),
            Err(_) => drop(fs::remove_file(drafting)),
        }
        recovery.diagnostics.push(told("and had changed nothing".into()));
    } else if renaming.exists() {
        let journal = read(&renaming);
        recovery.diagnostics.push(match journal.map(|journal| (journal.resume(home), journal)) {
            Ok((Ok(()), journal)) => {
                recovery.removed_packages = journal.aftermath.removed_packages;
                told("and has now been finished".into())
            }
            Ok((Err(error), _)) => told(format!("and cannot be finished: {error:#}"))
                .help("run that command again, or `style sync`"),
            Err(error) => told(format!("and its journal cannot be read: {error:#}"))
                .help(format!("remove {}, and run `style sync`", renaming.display())),
        });
    }
    recovery.is_stuck = is_interrupted(home);
    recovery
}

fn read(path: &Path) -> Result<Journal> {
    Ok(style_store::from_json(&fs::read(path)?, FORMAT)?)
}
