//! A package's files, wherever they are kept. Nothing outside the package can be reached.

mod directory;
mod error;
mod snapshot;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use directory::Directory;
use error::{ReadError, SizeLimit};
pub use snapshot::Snapshot;
use style_engine::plugin::Binary;
use style_text::diagnostic::{Code, Diagnostic, SourceFile, Span};
use style_text::{decode_text, suggest};

use crate::Report;
use crate::builtin::PACKS;

const MANIFEST: &str = "STYLE.yaml";
const SINGLE_FILE_SUFFIX: &str = ".style.md";

/// A project's files, by their paths from its root.
pub trait Tree {
    /// At most one byte more than [`Files::MAX_BYTES`].
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The regular files below a directory, by their paths from it.
    fn list(&self, dir: &Path) -> Vec<String>;
}

pub struct Files {
    origin: FileOrigin,
    /// What messages put before a file's name.
    shown_root: PathBuf,
    /// Grows with each file that is read.
    snapshot: Snapshot,
    pub(crate) is_approved: bool,
    /// In bytes. A file counts each time that it is read.
    pub(crate) text_read: usize,
}

/// Where a file that is not in the snapshot yet comes from.
enum FileOrigin {
    Disk(Directory),
    Tree {
        tree: Rc<dyn Tree>,
        package_dir: PathBuf,
    },
    /// The snapshot is all there is.
    Nowhere,
}

pub(crate) struct PluginFile {
    pub digest: String,
    /// Absent if the snapshot is all there is.
    pub binary: Option<Binary>,
}

impl Files {
    pub const MANIFEST: &str = MANIFEST;
    /// No file of a package is larger.
    pub const MAX_BYTES: u64 = SizeLimit::PLUGIN.bytes;

    /// A package directory, its `STYLE.yaml`, or a single file.
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let real = path.canonicalize().map_err(|error| unresolved(path, &error))?;
        let (root, shown_root, main) = if real.is_dir() {
            (real.as_path(), path, MANIFEST.into())
        } else if let (Some(root), Some(shown_root)) = (real.parent(), path.parent())
            && (file_name(&real) == MANIFEST || file_name(path).ends_with(SINGLE_FILE_SUFFIX))
        {
            (root, shown_root, file_name(&real))
        } else {
            return Err(not_found(path, "this is neither a directory nor a `*.style.md` file"));
        };
        if root.join(&main).symlink_metadata().is_err() {
            let missing = not_found(path, format!("there is no {MANIFEST} here"));
            return Err(missing.help("`style init` makes a package"));
        }
        let directory = Directory::open(root).map_err(|error| not_found(path, error))?;
        tracing::debug!(root = %root.display(), "opened a package");
        let shown_root = shown_root.strip_prefix(".").unwrap_or(shown_root);
        let files = Self::from_snapshot(Snapshot::new(main, BTreeMap::new()), shown_root);
        Ok(Self { origin: FileOrigin::Disk(directory), ..files })
    }

    pub fn builtin(name: &str) -> Result<Self, Diagnostic> {
        let Some((_, text)) = PACKS.iter().find(|(known, _)| *known == name) else {
            let message = format!("there is no built-in pack `{name}`");
            let help = suggest(name, &PACKS.map(|(name, _)| name));
            return Err(Diagnostic::error(Code::FileNotFound, message).help(help));
        };
        let files = Self::in_memory([(MANIFEST.into(), (*text).into())].into());
        Ok(files.shown_as(format!("builtin:{name}")))
    }

    pub fn from_snapshot(snapshot: Snapshot, shown_root: impl Into<PathBuf>) -> Self {
        Self {
            origin: FileOrigin::Nowhere,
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
        let name = file_name(path);
        let (dir, main) = match path.parent() {
            Some(dir) if name.ends_with(SINGLE_FILE_SUFFIX) => (dir, name),
            _ => (path, MANIFEST.into()),
        };
        let files = Self::approved(Snapshot::new(main, BTreeMap::new()), dir);
        Self { origin: FileOrigin::Tree { tree, package_dir: dir.into() }, ..files }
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

    pub(crate) fn is_on_disk(&self) -> bool {
        matches!(self.origin, FileOrigin::Disk(_))
    }

    pub(crate) fn is_single_file(&self) -> bool {
        self.snapshot.main != MANIFEST
    }

    pub(crate) fn read_main(&mut self) -> Result<Arc<SourceFile>, Diagnostic> {
        let main = self.snapshot.main.clone();
        self.read(&main, &self.start_of(&main))
    }

    /// The start of a file that has not been read.
    pub(crate) fn start_of(&self, path: &str) -> Span {
        Span::start_of(&self.source_file(path, String::new()))
    }

    /// `path` has passed [`path_inside`]; `named_at` is where the package names it.
    pub(crate) fn read(
        &mut self,
        path: &str,
        named_at: &Span,
    ) -> Result<Arc<SourceFile>, Diagnostic> {
        if !self.snapshot.files.contains_key(path) {
            let bytes = self.read_bytes(path, SizeLimit::TEXT);
            let bytes = bytes.map_err(|error| error.about(path).at(named_at))?;
            let text = self.decode(path, &bytes)?;
            self.snapshot.files.insert(path.into(), text);
        }
        let text = self.snapshot.files[path].clone();
        self.text_read += text.len();
        Ok(self.source_file(path, text))
    }

    pub(crate) fn read_plugin(
        &mut self,
        path: &str,
        named_at: &Span,
    ) -> Result<PluginFile, Diagnostic> {
        if !self.is_on_disk()
            && let Some(digest) = self.snapshot.digests.get(path)
        {
            return Ok(PluginFile { digest: digest.clone(), binary: None });
        }
        let bytes = self.read_bytes(path, SizeLimit::PLUGIN);
        let binary = Binary::new(path, bytes.map_err(|error| error.about(path).at(named_at))?);
        self.snapshot.digests.insert(path.into(), binary.digest.clone());
        Ok(PluginFile { digest: binary.digest.clone(), binary: Some(binary) })
    }

    /// For a plugin that comes from elsewhere, and is kept with the package all the same.
    pub(crate) fn note_fetched_plugin(&mut self, digest: &str) {
        self.snapshot.digests.insert(format!("{}{digest}", snapshot::FETCHED), digest.into());
    }

    /// The `.md` files under `rules/` in path order. What is wrong there goes into the report.
    pub(crate) fn rule_files(&self, report: &mut Report) -> Vec<String> {
        let mut paths: Vec<String> = match &self.origin {
            FileOrigin::Disk(directory) => {
                let listing = directory.list("rules");
                for (path, error) in listing.errors {
                    report.add(error.about(&path).at(&self.start_of(&path)));
                }
                listing.markdown
            }
            FileOrigin::Tree { tree, package_dir } => {
                let below = tree.list(&package_dir.join("rules"));
                let paths = below.iter().map(|path| format!("rules/{path}"));
                paths.filter(|path| markdown_stem(path).is_some() && !path.contains("/.")).collect()
            }
            FileOrigin::Nowhere => {
                let stored = self.snapshot.files.keys();
                stored.filter(|path| path.starts_with("rules/")).cloned().collect()
            }
        };
        paths.sort();
        paths
    }

    fn source_file(&self, path: &str, text: String) -> Arc<SourceFile> {
        let path = self.shown_root.join(path).to_string_lossy().into();
        Arc::new(SourceFile { path, text })
    }

    fn read_bytes(&self, path: &str, limit: SizeLimit) -> Result<Vec<u8>, ReadError> {
        match &self.origin {
            FileOrigin::Disk(directory) => directory.read(path, limit),
            FileOrigin::Tree { tree, package_dir } => {
                let bytes = tree.read(&package_dir.join(path))?;
                limit.check(bytes.len() as u64)?;
                Ok(bytes)
            }
            FileOrigin::Nowhere => Err(ReadError::Missing),
        }
    }

    fn decode(&self, path: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
        decode_text(bytes).map_err(|error| {
            let valid = String::from_utf8_lossy(&bytes[..error.offset()]);
            let file = self.source_file(path, valid.into());
            Diagnostic::error(Code::BadEncoding, error.to_string())
                .help("save it as UTF-8")
                .at(&Span::at_offset(&file, error.offset()))
        })
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn not_found(path: &Path, why: impl Display) -> Diagnostic {
    Diagnostic::error(Code::FileNotFound, format!("{}: {why}", path.display()))
}

/// For a path that leads nowhere.
fn unresolved(path: &Path, error: &io::Error) -> Diagnostic {
    if let Some((name, _)) = PACKS.iter().find(|(name, _)| path == Path::new(name)) {
        not_found(path, "there is no such directory")
            .help(format!("did you mean `builtin:{name}`?"))
    } else if error.kind() == io::ErrorKind::NotFound {
        not_found(path, "there is no such file or directory")
    } else {
        not_found(path, error)
    }
}

/// A relative path without `.` or empty components. `None` if it may lead out of its root.
fn normalize(path: &str) -> Option<String> {
    let has_drive = path.as_bytes().get(1..3) == Some(b":/");
    let goes_up = path.split('/').any(|step| step == "..");
    if path.starts_with('/') || has_drive || path.contains('\\') || goes_up {
        return None;
    }
    let steps: Vec<&str> = path.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
    Some(steps.join("/"))
}

/// The normal form of a path that must stay inside its root, which messages call `root_name`.
pub(crate) fn path_inside(root_name: &str, path: &str, span: &Span) -> Result<String, Diagnostic> {
    normalize(path).ok_or_else(|| {
        Diagnostic::error(Code::PathEscape, format!("`{path}` may lead out of the {root_name}"))
            .help("use a relative path with no `..` or backslash")
            .at(span)
    })
}

/// The path without its `.md`, which may be in any case.
pub(crate) fn markdown_stem(path: &str) -> Option<&str> {
    let (stem, extension) = path.rsplit_once('.')?;
    extension.eq_ignore_ascii_case("md").then_some(stem)
}
