//! Commands that reach the gate's files without naming them: by a search, or through their folder.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use style_engine::{FileKind, Pattern, normalize_path};
use style_shell::{Invocation, Word};
use style_text::excerpt;

use super::{Check, GatedCall, call_of, is_one_of, is_unknown};
use crate::OWN_FILES;

const SETS_ACCESS: &str = "chattr chgrp chmod chown setfacl";
const REMOVES: &str = "mv rm shred truncate unlink";
/// With one of these, a name says too little about which files are found.
const NARROWING: &str = "-path|-ipath|-wholename|-regex|-iregex|-prune|-not|-maxdepth|-empty";
/// The system enters no folder with a longer path.
const MAX_PATH_BYTES: usize = 4096;

impl GatedCall<'_> {
    pub(super) fn reaches_no_lever(&self) -> Check {
        let levers = LazyCell::new(|| self.lever_files());
        let mut dir = Some(self.cwd.to_owned());
        // What the latest search finds, for an `-exec` or `xargs` to act on.
        let mut found = None;
        for command in self.commands() {
            let Some(call) = call_of(command, command.program()) else { continue };
            let place = |word: &Word| self.resolve(dir.as_deref(), word);
            let is_search = is_one_of("find gfind", command);
            if command.program() == "cd" {
                let entered = call.operands().first().and_then(place);
                dir = entered.filter(|it| it.as_os_str().len() <= MAX_PATH_BYTES);
            } else if is_search {
                let given =
                    Vec::from_iter(call.operands().iter().take_while(|it| it.text() != "("));
                let here = dir.clone().filter(|_| given.is_empty());
                let starts = Vec::from_iter(given.into_iter().filter_map(place).chain(here));
                found = found_among(&levers, &starts, &call);
            } else if is_one_of(SETS_ACCESS, command) {
                let named = Vec::from_iter(call.operands().iter().filter_map(place));
                self.spares(self.held_among(&levers, &named), "name the files that it is for")?;
            }
            let is_batch = is_one_of(REMOVES, command) && call.has_hidden_operands();
            if is_batch || (is_search && call.has_flag("-delete")) {
                self.spares(found, "leave it out with `-not -path`")?;
            }
        }
        Ok(())
    }

    fn spares(&self, reached: Option<&PathBuf>, advice: &str) -> Check {
        let Some(file) = reached else { return Ok(()) };
        let name = excerpt(&self.world.roots().display(file));
        Err(format!("it would also reach {name}, which only the user may change; {advice}"))
    }

    /// Those that exist, for no other can be found or hidden.
    fn lever_files(&self) -> Vec<PathBuf> {
        let roots = self.world.roots();
        let own = roots.project.iter().flat_map(|root| OWN_FILES.map(|file| root.join(file)));
        let all = own.chain(roots.harness_config.iter().cloned());
        all.filter(|file| self.world.disk().find(file) == FileKind::File).collect()
    }

    fn held_among<'a>(&self, files: &'a [PathBuf], folders: &[PathBuf]) -> Option<&'a PathBuf> {
        let roots = self.world.roots();
        // A harness may keep a file right in one of these, where most else is the user's work.
        let is_root = |dir| roots.project.contains(dir) || roots.home.contains(dir);
        let mut folders = folders.iter().filter(|dir| !is_root(dir));
        folders.find_map(|folder| files.iter().find(|file| file.parent() == Some(folder)))
    }

    fn resolve(&self, dir: Option<&Path>, word: &Word) -> Option<PathBuf> {
        let (first, rest) = word.text().split_once('/').unwrap_or((word.text(), ""));
        match first {
            _ if is_unknown(word) => None,
            "" => Some(normalize_path(Path::new("/"), rest)),
            "~" | "$HOME" | "${HOME}" => {
                Some(normalize_path(self.world.roots().home.first()?, rest))
            }
            "$PWD" | "${PWD}" => Some(normalize_path(dir?, rest)),
            _ => Some(normalize_path(dir?, word.text())),
        }
    }
}

fn found_among<'a>(
    files: &'a [PathBuf],
    starts: &[PathBuf],
    find: &Invocation,
) -> Option<&'a PathBuf> {
    let is_narrowed = find.has_flag(NARROWING)
        || find.operands().iter().any(|it| it.text() == "!")
        || find.values("-type").any(|kind| kind.text() != "f");
    if is_narrowed {
        return None;
    }
    let globs = |flag, ignore_case| {
        find.values(flag).filter_map(move |name| Pattern::glob(name.text(), ignore_case).ok())
    };
    let names = Vec::from_iter(globs("-name", false).chain(globs("-iname", true)));
    files.iter().filter(|file| starts.iter().any(|start| file.starts_with(start))).find(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        names.iter().any(|glob| glob.is_match(&name) == Ok(true))
    })
}
