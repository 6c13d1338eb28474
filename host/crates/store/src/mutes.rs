//! The rules that the user has silenced in one place.
//!
//! Each mute is a file of its own. Asking about a rule is then one failed `open`, and of several
//! calls that race for a single pass, only the one that removes the file gets it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fmt, fs};

use serde::{Deserialize, Serialize};
use style_sys::disk;

use crate::format::check_format;
use crate::refusals::{Judge, PASSES_DIR};
use crate::{Home, Place, WriteError, files, timestamp};

const FORMAT: u32 = 1;
const DIR: &str = "mutes";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mute {
    /// `package/rule`, or a package.
    pub rule: String,
    #[serde(flatten)]
    pub term: MuteTerm,
    /// The one session that it is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
}

/// A mute for one time that a call has used. It comes back if the call does not go ahead.
#[derive(Debug, Serialize, Deserialize)]
pub struct SpentMute {
    path: PathBuf,
    pub mute: Mute,
    /// When the user gave it, or it last came back.
    #[serde(with = "timestamp")]
    pub since: SystemTime,
}

impl Mute {
    pub fn covers(&self, rule: &str) -> bool {
        rule == self.rule || package_of(rule) == self.rule
    }

    /// As in "for its next match, in the session abc".
    pub fn extent(&self) -> String {
        match &self.session {
            Some(session) => format!("{}, in the session {session}", self.term),
            None => self.term.to_string(),
        }
    }
}

impl SpentMute {
    pub fn give_back(&self) {
        store(&self.path, self.mute.clone()).ok();
    }

    /// For the other hook that judges this attempt, which may yet refuse it.
    pub fn publish(all: &[Self], state_dir: &Path, attempt: &str, judge: Judge) {
        if let Ok(bytes) = serde_json::to_vec(all) {
            disk::store(&spent_path(state_dir, attempt, judge), &bytes).ok();
        }
    }

    /// Gives back those that this hook has published for the attempt.
    pub fn give_back_published(state_dir: &Path, attempt: &str, judge: Judge) {
        let path = spent_path(state_dir, attempt, judge);
        if let Ok(bytes) = fs::read(&path)
            && fs::remove_file(path).is_ok()
        {
            serde_json::from_slice::<Vec<Self>>(&bytes)
                .unwrap_or_default()
                .iter()
                .for_each(Self::give_back);
        }
    }
}

fn spent_path(state_dir: &Path, attempt: &str, judge: Judge) -> PathBuf {
    state_dir.join(PASSES_DIR).join(format!("{attempt}.{judge:?}"))
}

fn package_of(rule: &str) -> &str {
    rule.split_once('/').map_or(rule, |(package, _)| package)
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "term", content = "until", rename_all = "kebab-case")]
pub enum MuteTerm {
    Once,
    Timed(#[serde(with = "timestamp")] SystemTime),
    Indefinite,
}

impl fmt::Display for MuteTerm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Once => f.write_str("for its next match"),
            Self::Timed(end) => write!(f, "until {}", humantime::format_rfc3339_seconds(*end)),
            Self::Indefinite => f.write_str("until it is unmuted"),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredMute {
    format: u32,
    #[serde(flatten)]
    mute: Mute,
}

pub struct Mutes {
    dir: PathBuf,
    /// A mute may also be for all checkouts of a project.
    project_dir: Option<PathBuf>,
}

impl Mutes {
    pub fn of(home: &Home, place: &Place) -> Self {
        let project_dir = place.root.as_ref().map(|_| home.scope_dir(&place.scope).join(DIR));
        Self { dir: place.dir(home).join(DIR), project_dir }
    }

    /// Whether a native hook must stay silent. This uses up a single pass.
    pub fn consume(&self, rule: &str) -> bool {
        self.covering(rule, None)
            .is_some_and(|mute| mute.term != MuteTerm::Once || self.spend(mute).is_some())
    }

    /// A lasting mute comes before one for a single time. One that has run out or cannot be read
    /// silences nothing.
    pub fn covering(&self, rule: &str, session: Option<&str>) -> Option<Mute> {
        let sessions = [None].into_iter().chain(session.map(Some));
        let keys = sessions.flat_map(|session| [(rule, session), (package_of(rule), session)]);
        let found = keys.filter_map(|(name, session)| {
            in_force(&self.path_of(name, session))
                .filter(|mute| mute.rule == name && mute.session.as_deref() == session)
        });
        found.min_by_key(|mute| mute.term == MuteTerm::Once)
    }

    /// `None` if another call has used it first.
    pub fn spend(&self, mute: Mute) -> Option<SpentMute> {
        let path = self.path_of(&mute.rule, mute.session.as_deref());
        let since = files::modified(&path)?;
        fs::remove_file(&path).ok()?;
        Some(SpentMute { path, mute, since })
    }

    /// Those in force, by rule.
    pub fn list(&self) -> Vec<Mute> {
        let mut mutes: Vec<_> = self.files().filter_map(|path| in_force(&path)).collect();
        mutes.sort_by(|a, b| a.rule.cmp(&b.rule));
        mutes
    }

    pub fn set(&self, mute: Mute) -> Result<(), WriteError> {
        store(&self.path_of(&mute.rule, mute.session.as_deref()), mute)
    }

    pub fn remove(&self, mute: &Mute) -> Result<(), WriteError> {
        let path = self.path_of(&mute.rule, mute.session.as_deref());
        fs::remove_file(&path).map_err(|source| WriteError::Remove { path, source })
    }

    /// Drops the mutes that have run out, and those of packages that are not wanted any more.
    /// One that is for the whole project also stays while another checkout has the package.
    pub fn retain(
        &self,
        is_installed: impl Fn(&str) -> bool,
        is_installed_elsewhere: impl Fn(&str) -> bool,
    ) {
        for path in self.files() {
            let rule = in_force(&path).map(|mute| mute.rule).unwrap_or_default();
            let is_shared = !path.starts_with(&self.dir);
            let package = package_of(&rule);
            let is_wanted = !rule.is_empty()
                && (is_installed(package) || (is_shared && is_installed_elsewhere(package)));
            if !is_wanted {
                fs::remove_file(path).ok();
            }
        }
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let dirs = [&self.dir].into_iter().chain(&self.project_dir);
        let paths = dirs.flat_map(|dir| files::entries_in(dir)).map(|file| file.path());
        paths.filter(|path| path.extension() == Some("json".as_ref()))
    }

    fn path_of(&self, rule: &str, session: Option<&str>) -> PathBuf {
        let key = Vec::from_iter([rule].into_iter().chain(session)).join("\0");
        let name = files::name_for(key.as_bytes()) + ".json";
        match self.project_dir.as_ref().map(|dir| dir.join(&name)) {
            Some(shared) if in_force(&shared).is_some() => shared,
            _ => self.dir.join(name),
        }
    }
}

fn store(path: &Path, mute: Mute) -> Result<(), WriteError> {
    let bytes = serde_json::to_vec(&StoredMute { format: FORMAT, mute })?;
    disk::store(path, &bytes).map_err(|source| WriteError::Write { path: path.into(), source })
}

fn in_force(path: &Path) -> Option<Mute> {
    let StoredMute { format, mute } = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    check_format(format, FORMAT).ok()?;
    match mute.term {
        MuteTerm::Timed(end) if end <= SystemTime::now() => None,
        _ => Some(mute),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scope;

    fn mutes_in(dir: &Path) -> Mutes {
        let place = Place::checkout(&Scope::Project("api".into()), Path::new("/work/api"));
        Mutes::of(&Home::stand_in(dir.into(), dir.into()), &place)
    }

    #[test]
    fn a_released_mute_for_the_whole_project_gives_one_pass() {
        let dir = tempfile::tempdir().unwrap();
        let path =
            dir.path().join("scopes/project-api/mutes/39ea559fd461714b08fbdf95b8bef180.json");
        disk::store(&path, br#"{"format":1,"rule":"team/tone","term":"once"}"#).unwrap();
        let mutes = mutes_in(dir.path());
        assert_eq!([mutes.consume("team/tone"), mutes.consume("team/tone")], [true, false]);
    }

    #[test]
    fn only_a_readable_mute_that_has_not_run_out_silences() {
        let dir = tempfile::tempdir().unwrap();
        let mutes = mutes_in(dir.path());
        for (text, silences) in [
            (r#"{"format":1,"rule":"a/b","term":"indefinite"}"#, true),
            (
                r#"{"format":1,"rule":"a/b","term":"timed","until":"2999-01-01T00:00:00.000Z"}"#,
                true,
            ),
            (
                r#"{"format":1,"rule":"a/b","term":"timed","until":"2001-01-01T00:00:00.000Z"}"#,
                false,
            ),
            (r#"{"format":1,"rule":"a/c","term":"indefinite"}"#, false),
            (r#"{"format":2,"rule":"a/b","term":"indefinite"}"#, false),
            ("damaged", false),
        ] {
            let path = mutes.path_of("a/b", None);
            disk::store(&path, text.as_bytes()).unwrap();
            assert_eq!(mutes.consume("a/b"), silences, "{text}");
            if let Some(mute) = mutes.covering("a/b", None) {
                mutes.remove(&mute).unwrap();
                mutes.set(mute).unwrap();
                assert_eq!(fs::read_to_string(path).unwrap(), text);
            }
        }
    }
}
