//! Finds and reads the rule files that a path stands for.

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ignore::WalkBuilder;
use style_sys::disk::open_regular;
use style_text::decode_text;
use style_text::diagnostic::{Code, Diagnostic};

use super::{Format, ttsr};

pub(crate) const MAX_FILE_BYTES: usize = 256 * 1024;

/// Where a project keeps rules that oh-my-pi reads, in its order of precedence.
const TTSR_DIRS: [&str; 6] = [
    ".omp/rules",
    ".omp/agent/rules",
    ".agent/rules",
    ".agents/rules",
    ".cursor/rules",
    ".windsurf/rules",
];

#[derive(Debug)]
pub(crate) struct RuleFile {
    pub path: PathBuf,
    /// The file's name without its format's affixes.
    pub name: String,
    /// Or why it is left out.
    pub text: Result<String, String>,
}

pub(crate) fn read(format: Format, path: &Path) -> Result<Vec<RuleFile>> {
    let missing =
        |why: &str| Diagnostic::error(Code::FileNotFound, format!("{}: {why}", path.display()));
    let is_dir = fs::metadata(path).map_err(|error| missing(&error.to_string()))?.is_dir();
    let paths = match format {
        _ if !is_dir => vec![path.into()],
        Format::Hookify => hookify_files(path),
        Format::Ttsr => ttsr_files(path),
    };
    if paths.is_empty() {
        let help = match format {
            Format::Hookify => "expected files named hookify.NAME.local.md",
            Format::Ttsr => "expected .md or .mdc files, there or in .omp/rules",
        };
        return Err(missing("there are no rule files here").help(help).into());
    }
    let mut files: Vec<RuleFile> = paths.into_iter().map(|path| open(format, path)).collect();
    if format == Format::Ttsr {
        leave_out_covered(&mut files);
    }
    Ok(files)
}

/// The files in a directory or just below it, which is where a project keeps them.
fn hookify_files(dir: &Path) -> Vec<PathBuf> {
    let is_rule = |path: &PathBuf| name_of(path).starts_with("hookify.");
    let own = markdown_in(dir, false);
    if own.iter().any(is_rule) {
        return own.into_iter().filter(is_rule).collect();
    }
    let mut inner: Vec<PathBuf> =
        fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    inner.sort();
    let below: Vec<PathBuf> = inner
        .iter()
        .filter(|path| path.is_dir())
        .flat_map(|dir| markdown_in(dir, false))
        .filter(is_rule)
        .collect();
    if below.is_empty() { own } else { below }
}

fn ttsr_files(dir: &Path) -> Vec<PathBuf> {
    let known = TTSR_DIRS.iter().flat_map(|name| markdown_in(&dir.join(name), true));
    [known.collect(), markdown_in(&dir.join("rules"), true), markdown_in(dir, false)]
        .into_iter()
        .find(|paths: &Vec<PathBuf>| !paths.is_empty())
        .unwrap_or_default()
}

fn markdown_in(dir: &Path, honours_gitignore: bool) -> Vec<PathBuf> {
    let mut walk = WalkBuilder::new(dir);
    walk.standard_filters(false).max_depth(Some(1)).sort_by_file_name(Ord::cmp);
    walk.git_ignore(honours_gitignore).parents(honours_gitignore);
    let paths = walk.build().flatten().map(ignore::DirEntry::into_path);
    let is_markdown =
        |path: &PathBuf| path.extension().is_some_and(|own| own == "md" || own == "mdc");
    paths.filter(|path| is_markdown(path) && !path.is_dir()).collect()
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn open(format: Format, path: PathBuf) -> RuleFile {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = match format {
        Format::Hookify => stem.trim_start_matches("hookify.").trim_end_matches(".local").into(),
        Format::Ttsr => stem.into(),
    };
    let mut bytes = Vec::new();
    let size = open_regular(&path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    let text = match size {
        Err(error) => Err(format!("the file cannot be read: {error}")),
        Ok(size) if size > MAX_FILE_BYTES => Err("the file is larger than 256 KiB".into()),
        Ok(_) => decode_text(&bytes).map_err(|why| format!("{why}; save it as UTF-8")),
    };
    RuleFile { path, name, text }
}

/// The first enabled file of each name wins.
fn leave_out_covered(files: &mut [RuleFile]) {
    let mut winners = HashMap::new();
    for file in files.iter().filter(|file| file.text.as_deref().is_ok_and(ttsr::is_enabled)) {
        winners.entry(file.name.clone()).or_insert_with(|| file.path.clone());
    }
    for file in files {
        if let Some(winner) = winners.get(&file.name).filter(|winner| **winner != file.path) {
            file.text = Err(format!("oh-my-pi uses {}, which has the same name", winner.display()));
        }
    }
}
