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
use crate::{Home, Place, WriteError, files, timestamp};

const FORMAT: u32 = 1;
const DIR: &str = "mutes";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mute {
    /// `package/rule`.
    pub rule: String,
    #[serde(flatten)]
    pub term: MuteTerm,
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

    /// Whether the rule, which has just matched, must stay silent. This uses up a single pass.
    pub fn consume(&self, rule: &str) -> bool {
        let Some(mute) = self.get(rule) else { return false };
        tracing::debug!(rule, term = ?mute.term, "the rule is muted");
        mute.term != MuteTerm::Once || fs::remove_file(self.path_of(rule)).is_ok()
    }

    /// A mute that has run out or cannot be read silences nothing.
    pub fn get(&self, rule: &str) -> Option<Mute> {
        in_force(&self.path_of(rule)).filter(|mute| mute.rule == rule)
    }

    /// Those in force, by rule.
    pub fn list(&self) -> Vec<Mute> {
        let mut mutes: Vec<_> = self.files().filter_map(|path| in_force(&path)).collect();
        mutes.sort_by(|a, b| a.rule.cmp(&b.rule));
        mutes
    }

    pub fn set(&self, mute: Mute) -> Result<(), WriteError> {
        let path = self.path_of(&mute.rule);
        let bytes = serde_json::to_vec(&StoredMute { format: FORMAT, mute })?;
        disk::store(&path, &bytes).map_err(|source| WriteError::Write { path, source })
    }

    pub fn remove(&self, rule: &str) -> Result<(), WriteError> {
        let path = self.path_of(rule);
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
            let is_wanted = match rule.split_once('/') {
                Some((package, _)) => {
                    is_installed(package) || (is_shared && is_installed_elsewhere(package))
                }
                None => false,
            };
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

    fn path_of(&self, rule: &str) -> PathBuf {
        let name = files::name_for(rule.as_bytes()) + ".json";
        match self.project_dir.as_ref().map(|dir| dir.join(&name)) {
            Some(shared) if in_force(&shared).is_some() => shared,
            _ => self.dir.join(name),
        }
    }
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
            let path = mutes.path_of("a/b");
            disk::store(&path, text.as_bytes()).unwrap();
            assert_eq!(mutes.consume("a/b"), silences, "{text}");
            if let Some(mute) = mutes.get("a/b") {
                mutes.remove("a/b").unwrap();
                mutes.set(mute).unwrap();
                assert_eq!(fs::read_to_string(path).unwrap(), text);
            }
        }
    }
}
