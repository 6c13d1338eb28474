//! Finds and reads the rule files that a path stands for.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use style_sys::disk::open_regular;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{DecodeError, decode_text};

use crate::{Format, MAX_FILE_BYTES, ttsr};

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
    pub text: Result<String, FileError>,
}

/// Why a file's text is not converted.
#[derive(Debug, thiserror::Error)]
pub(crate) enum FileError {
    #[error("the file cannot be read")]
    Unreadable(#[from] io::Error),
    #[error("the file is larger than 256 KiB")]
    TooLarge,
    #[error("{0}; save it as UTF-8")]
    NotText(DecodeError),
    #[error("oh-my-pi uses {}, which has the same name", .0.display())]
    Shadowed(PathBuf),
}

pub(crate) fn read(format: Format, path: &Path) -> Result<Vec<RuleFile>, Diagnostic> {
    let is_dir = fs::metadata(path).map_err(|error| not_found(path, &error.to_string()))?.is_dir();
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
        return Err(not_found(path, "there are no rule files here").help(help));
    }
    tracing::debug!(%format, files = paths.len(), "found rule files");
    let mut files: Vec<RuleFile> = paths.into_iter().map(|path| open(format, path)).collect();
    if format == Format::Ttsr {
        leave_out_shadowed(&mut files);
    }
    Ok(files)
}

fn not_found(path: &Path, why: &str) -> Diagnostic {
    Diagnostic::error(Code::FileNotFound, format!("{}: {why}", path.display()))
}

/// The files in a directory or just below it, which is where a project keeps them.
fn hookify_files(dir: &Path) -> Vec<PathBuf> {
    let mut here = markdown_in(dir, false);
    if here.iter().any(|path| has_hookify_name(path)) {
        here.retain(|path| has_hookify_name(path));
        return here;
    }
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut subdirs: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    subdirs.sort();
    let mut below: Vec<PathBuf> =
        subdirs.iter().flat_map(|subdir| markdown_in(subdir, false)).collect();
    below.retain(|path| has_hookify_name(path));
    if below.is_empty() { here } else { below }
}

fn has_hookify_name(path: &Path) -> bool {
    path.file_name().unwrap_or_default().to_string_lossy().starts_with("hookify.")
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
    paths.filter(|path| is_markdown(path) && !path.is_dir()).collect()
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md" || extension == "mdc")
}

fn open(format: Format, path: PathBuf) -> RuleFile {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = match format {
        Format::Hookify => stem.trim_start_matches("hookify.").trim_end_matches(".local").into(),
        Format::Ttsr => stem.into(),
    };
    RuleFile { text: read_text(&path), path, name }
}

fn read_text(path: &Path) -> Result<String, FileError> {
    let mut bytes = Vec::new();
    open_regular(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(FileError::TooLarge);
    }
    decode_text(&bytes).map_err(FileError::NotText)
}

/// The first enabled file of each name wins.
fn leave_out_shadowed(files: &mut [RuleFile]) {
    let mut winners = HashMap::new();
    for file in files.iter().filter(|file| file.text.as_deref().is_ok_and(ttsr::is_enabled)) {
        winners.entry(file.name.clone()).or_insert_with(|| file.path.clone());
    }
    for file in files {
        if let Some(winner) = winners.get(&file.name).filter(|winner| **winner != file.path) {
            file.text = Err(FileError::Shadowed(winner.clone()));
        }
    }
}
