//! Commands that reach protected files without naming them: by a search, or through their folder.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use style_engine::{FileKind, Pattern, normalize_path};
use style_shell::{Invocation, Word};

use super::{GatedCall, PolicyResult, Refusal, call_of, is_one_of, is_unknown};
use crate::OWN_FILES;

const SETS_ACCESS: &str = "chattr chgrp chmod chown setfacl";
const REMOVES: &str = "mv rm shred truncate unlink";
/// With one of these, a name says too little about which files are found.
const NARROWING: &str = "-path|-ipath|-wholename|-regex|-iregex|-prune|-not|-maxdepth|-empty";
/// The system enters no folder with a longer path.
const MAX_PATH_BYTES: usize = 4096;

impl GatedCall<'_> {
    pub(super) fn check_indirect_reach(&self) -> PolicyResult {
        let protected = LazyCell::new(|| self.protected_files());
        let mut dir = Some(self.cwd.to_owned());
        // What the latest search finds, for an `-exec` or `xargs` to act on.
        let mut found = None;
        for command in self.commands() {
            let Some(call) = call_of(command, command.program()) else { continue };
            let is_search = is_one_of("find gfind", command);
            if command.program() == "cd" {
                let entered =
                    call.operands().first().and_then(|word| self.resolve(dir.as_deref(), word));
                dir = entered.filter(|path| path.as_os_str().len() <= MAX_PATH_BYTES);
            } else if is_search {
                found = found_among(&protected, &self.search_starts(dir.as_deref(), &call), &call);
            } else if is_one_of(SETS_ACCESS, command) {
                let named = self.resolve_all(dir.as_deref(), call.operands());
                self.check_not_reached(
                    self.held_among(&protected, &named),
                    "name the files that it is for",
                )?;
            }
            let is_batch = is_one_of(REMOVES, command) && call.has_hidden_operands();
            if is_batch || (is_search && call.has_flag("-delete")) {
                self.check_not_reached(found, "leave it out with `-not -path`")?;
            }
        }
        Ok(())
    }

    /// The folders that a `find` in `dir` searches.
    fn search_starts(&self, dir: Option<&Path>, find: &Invocation) -> Vec<PathBuf> {
        let operands = find.operands();
        match operands.iter().take_while(|operand| operand.text() != "(").count() {
            0 => Vec::from_iter(dir.map(PathBuf::from)),
            count => self.resolve_all(dir, &operands[..count]),
        }
    }

    fn check_not_reached(&self, reached: Option<&PathBuf>, advice: &'static str) -> PolicyResult {
        let Some(file) = reached else { return Ok(()) };
        Err(Refusal::ReachesProtectedFile { file: self.world.roots().display(file), advice })
    }

    /// Those that exist, for no other can be found or hidden.
    fn protected_files(&self) -> Vec<PathBuf> {
        let roots = self.world.roots();
        let own = roots.project.iter().flat_map(|root| OWN_FILES.map(|file| root.join(file)));
        let all = own.chain(roots.harness_config.iter().cloned());
        all.filter(|file| self.world.disk().find(file) == FileKind::File).collect()
    }

    fn held_among<'a>(&self, files: &'a [PathBuf], folders: &[PathBuf]) -> Option<&'a PathBuf> {
        let roots = self.world.roots();
        // A harness may keep a file right in the project's root or the home, where most else is the user's work.
        let mut folders =
            folders.iter().filter(|dir| !roots.project.contains(dir) && !roots.home.contains(dir));
        folders.find_map(|folder| files.iter().find(|file| file.parent() == Some(folder)))
    }

    fn resolve_all(&self, dir: Option<&Path>, words: &[Word]) -> Vec<PathBuf> {
        words.iter().filter_map(|word| self.resolve(dir, word)).collect()
    }

    fn resolve(&self, dir: Option<&Path>, word: &Word) -> Option<PathBuf> {
        if is_unknown(word) {
            return None;
        }
        let (first, rest) = word.text().split_once('/').unwrap_or((word.text(), ""));
        match first {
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
        || find.operands().iter().any(|operand| operand.text() == "!")
        || find.values("-type").any(|kind| kind.text() != "f");
    if is_narrowed {
        return None;
    }
    let mut names = Vec::new();
    for (flag, ignores_case) in [("-name", false), ("-iname", true)] {
        names.extend(
            find.values(flag).filter_map(|name| Pattern::glob(name.text(), ignores_case).ok()),
        );
    }
    files.iter().filter(|file| starts.iter().any(|start| file.starts_with(start))).find(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        names.iter().any(|glob| glob.is_match(&name) == Ok(true))
    })
}
