//! A package's files, wherever they are kept. Nothing outside the package can be reached.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use cap_std::fs::Dir;
use serde::{Deserialize, Serialize};
use style_text::diagnostic::{Code, Diagnostic, SourceFile, Span};
use style_text::{decode_text, suggest};

use super::Binary;
use super::builtin::PACKS;

const MANIFEST: &str = "STYLE.yaml";
const SINGLE_FILE_SUFFIX: &str = ".style.md";
const MAX_TEXT: (u64, &str) = (256 << 10, "256 KiB");
const MAX_PLUGIN: (u64, &str) = (64 << 20, "64 MiB");

/// Every file that a package was made from, so that it can be made again without its source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// `STYLE.yaml`, or the name of the single file.
    main: String,
    files: BTreeMap<String, String>,
    /// The SHA-256 of each plugin, whose bytes are kept apart.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    digests: BTreeMap<String, String>,
}

impl Snapshot {
    fn new(main: String, files: BTreeMap<String, String>) -> Self {
        Self { main, files, digests: BTreeMap::new() }
    }

    /// The path of every file, plugins too.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().chain(self.digests.keys()).map(String::as_str)
    }

    /// The text of each file, by its path in the package.
    pub fn texts(&self) -> &BTreeMap<String, String> {
        &self.files
    }

    /// The digest of each plugin, by its path in the package.
    pub fn digests(&self) -> &BTreeMap<String, String> {
        &self.digests
    }
}

/// A project's files, by their paths from its root.
pub trait Tree {
    /// At most one byte more than [`Files::MAX_BYTES`].
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The regular files below a directory, by their paths from it.
    fn list(&self, dir: &Path) -> Vec<String>;
}

pub struct Files {
    /// Absent when the snapshot or a tree is all there is.
    dir: Option<Dir>,
    /// With the package's directory in it.
    tree: Option<(Rc<dyn Tree>, PathBuf)>,
    /// What messages put before a file's name.
    shown_root: PathBuf,
    snapshot: Snapshot,
    pub(super) is_approved: bool,
    /// In bytes. A file counts each time that it is read.
    pub(super) text_read: usize,
}

impl Files {
    pub const MANIFEST: &str = MANIFEST;
    /// No file of a package is larger.
    pub const MAX_BYTES: u64 = MAX_PLUGIN.0;

    /// A package directory, its `STYLE.yaml`, or a single file.
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let not_found = |why: String| {
            Diagnostic::error(Code::FileNotFound, format!("{}: {why}", path.display()))
        };
        let real = path.canonicalize().map_err(|error| {
            match PACKS.iter().find(|(name, _)| path == Path::new(name)) {
                Some((name, _)) => not_found("there is no such directory".into())
                    .help(format!("did you mean `builtin:{name}`?")),
                None if error.kind() == io::ErrorKind::NotFound => {
                    not_found("there is no such file or directory".into())
                }
                None => not_found(error.to_string()),
            }
        })?;
        let name_of =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (root, shown_root, main) = match (real.parent(), path.parent()) {
            _ if real.is_dir() => (real.as_path(), path, MANIFEST.into()),
            (Some(root), Some(shown))
                if name_of(&real) == MANIFEST || name_of(path).ends_with(SINGLE_FILE_SUFFIX) =>
            {
                (root, shown, name_of(&real))
            }
            _ => {
                return Err(not_found(
                    "this is neither a directory nor a `*.style.md` file".into(),
                ));
            }
        };
        if root.join(&main).symlink_metadata().is_err() {
            return Err(not_found(format!("there is no {MANIFEST} here"))
                .help("`style init` makes a package"));
        }
        let dir = Dir::open_ambient_dir(root, cap_std::ambient_authority());
        Ok(Self {
            dir: Some(dir.map_err(|error| not_found(error.to_string()))?),
            tree: None,
            shown_root: shown_root.strip_prefix(".").unwrap_or(shown_root).into(),
            snapshot: Snapshot::new(main, BTreeMap::new()),
            text_read: 0,
            is_approved: false,
        })
    }

    pub fn builtin(name: &str) -> Result<Self, Diagnostic> {
        let Some((_, text)) = PACKS.iter().find(|(known, _)| *known == name) else {
            let missing = Diagnostic::error(
                Code::FileNotFound,
                format!("there is no built-in pack `{name}`"),
            );
            return Err(missing.help(suggest(name, &PACKS.map(|(name, _)| name))));
        };
        let snapshot = Snapshot::new(MANIFEST.into(), [(MANIFEST.into(), (*text).into())].into());
        Ok(Self::from_snapshot(snapshot, format!("builtin:{name}")))
    }

    pub fn from_snapshot(snapshot: Snapshot, shown_root: impl Into<PathBuf>) -> Self {
        Self {
            dir: None,
            tree: None,
            shown_root: shown_root.into(),
            snapshot,
            is_approved: false,
            text_read: 0,
        }
    }

    /// A snapshot that was valid when the user approved it.
    pub fn approved(snapshot: Snapshot, shown_root: impl Into<PathBuf>) -> Self {
        Self { is_approved: true, ..Self::from_snapshot(snapshot, shown_root) }
    }

    /// A package that nobody has approved. Like a snapshot, it has none of its plugins examined.
    pub fn in_tree(tree: Rc<dyn Tree>, path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (dir, main) = match path.parent() {
            Some(dir) if name.ends_with(SINGLE_FILE_SUFFIX) => (dir, &*name),
            _ => (path, MANIFEST),
        };
        let files = Self::approved(Snapshot::new(main.into(), BTreeMap::new()), dir);
        Self { tree: Some((tree, dir.into())), ..files }
    }

    /// A package that is not on any disk: texts by their paths.
    pub fn in_memory(files: BTreeMap<String, String>) -> Self {
        Self::from_snapshot(Snapshot::new(MANIFEST.into(), files), "")
    }

    /// With another name for its directory in messages.
    pub fn shown_as(self, root: impl Into<PathBuf>) -> Self {
        Self { shown_root: root.into(), ..self }
    }

    pub fn into_snapshot(self) -> Snapshot {
        self.snapshot
    }

    pub(super) fn is_snapshot(&self) -> bool {
        self.dir.is_none()
    }

    pub(super) fn is_single_file(&self) -> bool {
        self.snapshot.main != MANIFEST
    }

    pub(super) fn read_main(&mut self) -> Result<Arc<SourceFile>, Diagnostic> {
        let main = self.snapshot.main.clone();
        self.read(&main, &self.start_of(&main))
    }

    /// The start of a file that has not been read.
    pub(super) fn start_of(&self, path: &str) -> Span {
        Span::start_of(&self.source_file(path, String::new()))
    }

    fn source_file(&self, path: &str, text: String) -> Arc<SourceFile> {
        let path = self.shown_root.join(path).to_string_lossy().into();
        Arc::new(SourceFile { path, text })
    }

    /// `path` has passed [`normalize`]; `named_at` is where the package names it.
    pub(super) fn read(
        &mut self,
        path: &str,
        named_at: &Span,
    ) -> Result<Arc<SourceFile>, Diagnostic> {
        if !self.snapshot.files.contains_key(path) {
            let bytes = self.read_bytes(path, MAX_TEXT).map_err(|problem| problem.at(named_at))?;
            let text = decode_text(&bytes).map_err(|why| {
                let valid = why.offset();
                let file = self.source_file(path, String::from_utf8_lossy(&bytes[..valid]).into());
                Diagnostic::error(Code::BadEncoding, why.to_string())
                    .help("save it as UTF-8")
                    .at(&Span::at_offset(&file, valid))
            })?;
            self.snapshot.files.insert(path.into(), text);
        }
        let text = self.snapshot.files[path].clone();
        self.text_read += text.len();
        Ok(self.source_file(path, text))
    }

    /// A plugin's digest, and its bytes unless the snapshot is all there is.
    pub(super) fn read_plugin(
        &mut self,
        path: &str,
    ) -> Result<(String, Option<Binary>), Diagnostic> {
        if let (None, Some(digest)) = (&self.dir, self.snapshot.digests.get(path)) {
            return Ok((digest.clone(), None));
        }
        let binary = Binary::new(path, self.read_bytes(path, MAX_PLUGIN)?);
        self.snapshot.digests.insert(path.into(), binary.digest.clone());
        Ok((binary.digest.clone(), Some(binary)))
    }

    fn read_bytes(&self, path: &str, (most, limit): (u64, &str)) -> Result<Vec<u8>, Diagnostic> {
        let unreadable = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => {
                Diagnostic::error(Code::FileNotFound, format!("`{path}` does not exist"))
            }
            _ => Diagnostic::error(Code::FileNotFound, format!("cannot read `{path}`: {error}")),
        };
        let too_large =
            || Diagnostic::error(Code::FileTooLarge, format!("`{path}` is larger than {limit}"));
        if let Some((tree, dir)) = &self.tree {
            let bytes = tree.read(&dir.join(path)).map_err(unreadable)?;
            return if bytes.len() as u64 > most { Err(too_large()) } else { Ok(bytes) };
        }
        let dir = self.dir.as_ref().ok_or_else(|| unreadable(io::ErrorKind::NotFound.into()))?;
        let steps = Path::new(path).ancestors().filter(|step| *step != Path::new(""));
        for step in steps.collect::<Vec<_>>().into_iter().rev() {
            if dir.symlink_metadata(step).map_err(unreadable)?.is_symlink() {
                return Err(symlink(step));
            }
        }
        let metadata = dir.metadata(path).map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(unreadable(io::Error::other("it is not a regular file")));
        }
        if metadata.len() > most {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        let file = dir.open(path).map_err(unreadable)?;
        file.take(most).read_to_end(&mut bytes).map_err(unreadable)?;
        Ok(bytes)
    }

    /// The `.md` files under `rules/` in path order, and what is wrong there.
    pub(super) fn rule_files(&self) -> (Vec<String>, Vec<Diagnostic>) {
        if let Some((tree, dir)) = &self.tree {
            let paths =
                tree.list(&dir.join("rules")).into_iter().map(|path| format!("rules/{path}"));
            let mut found: Vec<_> =
                paths.filter(|path| path.ends_with(".md") && !path.contains("/.")).collect();
            found.sort();
            return (found, Vec::new());
        }
        let Some(dir) = &self.dir else {
            let stored = self.snapshot.files.keys().filter(|path| path.starts_with("rules/"));
            return (stored.cloned().collect(), Vec::new());
        };
        let (mut found, mut problems) = (Vec::new(), Vec::new());
        let mut pending = vec![String::from("rules")];
        while let Some(path) = pending.pop() {
            match dir.symlink_metadata(&path) {
                Ok(metadata) if metadata.is_symlink() => {
                    problems.push(symlink(Path::new(&path)).at(&self.start_of(&path)))
                }
                Ok(metadata) if metadata.is_dir() => match dir.read_dir(&path) {
                    Ok(entries) => {
                        let names = entries
                            .flatten()
                            .map(|entry| entry.file_name().to_string_lossy().into_owned());
                        // Editors leave dot files, some of them symlinks, beside what they edit.
                        pending.extend(
                            names
                                .filter(|name| !name.starts_with('.'))
                                .map(|name| format!("{path}/{name}")),
                        );
                    }
                    Err(error) => problems.push(
                        Diagnostic::error(
                            Code::FileNotFound,
                            format!("cannot read `{path}`: {error}"),
                        )
                        .at(&self.start_of(&path)),
                    ),
                },
                Ok(_) if path.ends_with(".md") => found.push(path),
                _ => {}
            }
        }
        found.sort();
        (found, problems)
    }
}

fn symlink(path: &Path) -> Diagnostic {
    Diagnostic::error(Code::Symlink, format!("`{}` is a symbolic link", path.display()))
        .help("a package holds real files only")
}

/// A path inside the package, without `.` or empty components.
pub(super) fn normalize(path: &str, span: &Span) -> Result<String, Diagnostic> {
    let has_drive = path.as_bytes().get(1..3) == Some(b":/");
    if path.starts_with('/')
        || has_drive
        || path.contains('\\')
        || path.split('/').any(|step| step == "..")
    {
        let escape =
            Diagnostic::error(Code::PathEscape, format!("`{path}` may lead out of the package"));
        return Err(escape.help("use a relative path with no `..` or backslash").at(span));
    }
    let steps: Vec<&str> = path.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
    Ok(steps.join("/"))
}
