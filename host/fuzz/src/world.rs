//! A world without I/O for the rules to run in.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use style_engine::{
    CheckResult, CheckRun, Disk, FileKind, PredicateResult, PredicateRun, Roots, Session, World,
    WorldError,
};

pub(crate) const PROJECT: &str = "/p";

/// A project in which every one-letter name is a file with the same text, and `d` is a directory.
pub(crate) struct FakeWorld {
    roots: Roots,
    pub session: RefCell<Session>,
}

impl FakeWorld {
    pub(crate) fn new() -> Self {
        let roots = Roots { project: vec![PROJECT.into()], ..Roots::default() };
        Self { roots, session: RefCell::default() }
    }
}

impl Disk for FakeWorld {
    fn find(&self, path: &Path) -> FileKind {
        let Some(name) = path.file_name() else { return FileKind::Directory };
        match name.as_encoded_bytes() {
            b"d" | b"p" => FileKind::Directory,
            [_] => FileKind::File,
            _ => FileKind::Nothing,
        }
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn read(&self, path: &Path) -> Option<String> {
        if self.find(path) == FileKind::File { Some("one\r\ntwo\ny é\n".into()) } else { None }
    }

    fn list(&self, _: &Path, most: usize) -> Vec<(String, FileKind)> {
        ["a", "b"].into_iter().take(most).map(|name| (name.into(), FileKind::File)).collect()
    }
}

impl World for FakeWorld {
    fn roots(&self) -> &Roots {
        &self.roots
    }

    fn disk(&self) -> &dyn Disk {
        self
    }

    fn variable(&self, name: &str) -> Option<String> {
        if name == "HOME" { Some("/h".into()) } else { None }
    }

    fn harness_name(&self) -> &str {
        "any"
    }

    fn model(&self) -> Result<Option<String>, WorldError> {
        Ok(Some("model".into()))
    }

    fn check(&self, _: &CheckRun) -> CheckResult {
        CheckResult::Finished { succeeded: false, output: "é\n".into() }
    }

    fn predicate(&self, _: &PredicateRun) -> Result<PredicateResult, WorldError> {
        Err(WorldError::new("there are no plugins"))
    }

    fn with_session(&self, update: &mut dyn FnMut(&mut Session)) -> Result<(), WorldError> {
        update(&mut self.session.borrow_mut());
        Ok(())
    }
}
