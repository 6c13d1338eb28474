//! The difference between two texts, and between two versions of a package.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use style_install::WiredCommand;
use style_store::{Home, InstalledPackage, PackageContents};
use style_text::diff::{HunkLine, diff_lines, hunks, split_lines};
use style_text::secrets;

use crate::cli::console::Console;
use crate::cli::table::{BAD, BOLD, DIM, GOOD, PLAIN, paint};

/// Larger files of a package are named, but not shown.
const MAX_SHOWN_BYTES: usize = 256 << 10;
const CONTEXT_LINES: usize = 2;
const TIME_LIMIT: Duration = Duration::from_secs(1);

/// What is printed in place of two texts, line for line.
struct View {
    old: String,
    new: String,
    context: usize,
}

/// One of the user's files, without the secrets that it may hold. `None` is a file that does not
/// exist.
pub(super) fn show_users_file(
    path: &Path,
    before: Option<&str>,
    after: Option<&str>,
    console: &Console,
) {
    let view = masked_view(path, before.unwrap_or_default(), after.unwrap_or_default());
    show(path, before, after, &view, console);
}

fn masked_view(path: &Path, old: &str, new: &str) -> View {
    let extension = path.extension().and_then(OsStr::to_str);
    if matches!(extension, Some("md" | "yaml")) {
        View { old: secrets::mask_lines(old), new: new.into(), context: CONTEXT_LINES }
    } else if matches!(extension, Some("json" | "jsonc")) || secrets::is_json(old) {
        let (old, new) = secrets::mask_json(old, new, |text| WiredCommand::parse(text).is_some());
        View { old, new, context: CONTEXT_LINES }
    } else {
        // We add or remove a whole line there, so the user's need not be shown.
        View { old: secrets::mask_lines(old), new: new.into(), context: 0 }
    }
}

/// A file that is to be approved, of which nothing may be hidden.
fn show_unmasked(path: &Path, before: Option<&str>, after: Option<&str>, console: &Console) {
    let (old, new) = (before.unwrap_or_default().into(), after.unwrap_or_default().into());
    show(path, before, after, &View { old, new, context: CONTEXT_LINES }, console);
}

fn show(path: &Path, before: Option<&str>, after: Option<&str>, view: &View, console: &Console) {
    for (mark, text) in [("---", before), ("+++", after)] {
        let name = if text.is_some() { path } else { Path::new("/dev/null") };
        console.preview(paint(BOLD, format!("{mark} {}", name.display())));
    }
    let steps = diff_lines(
        &split_lines(before.unwrap_or_default()),
        &split_lines(after.unwrap_or_default()),
        Some(Instant::now() + TIME_LIMIT),
    );
    let (old, new) = (split_lines(&view.old), split_lines(&view.new));
    for hunk in hunks(steps, view.context) {
        console.preview(paint(DIM, hunk.header));
        for line in hunk.lines {
            let (style, sign, text) = match line {
                HunkLine::Unchanged(index) => (PLAIN, ' ', old.get(index)),
                HunkLine::Removed(index) => (BAD, '-', old.get(index)),
                HunkLine::Added(index) => (GOOD, '+', new.get(index)),
            };
            let text = without_line_ending(text.copied().unwrap_or_default());
            console.preview(paint(style, format!("{sign}{}", text.replace('\t', "    "))));
        }
    }
    console.preview("");
}

/// A lone carriage return ends no line for a shell, so it has to show.
fn without_line_ending(line: &str) -> &str {
    line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line)
}

/// Its rule files, its plugins, and the scripts that its commands could start.
pub(super) fn show_package(
    earlier: &InstalledPackage,
    package: &InstalledPackage,
    contents: Option<&PackageContents>,
    home: &Home,
    console: &Console,
) {
    let folder = Path::new(&package.name);
    let (old, new) = (earlier.snapshot.texts(), package.snapshot.texts());
    for path in differing_keys(old, new) {
        let (before, after) =
            (old.get(path).map(String::as_str), new.get(path).map(String::as_str));
        show_unmasked(&folder.join(path), before, after, console);
    }
    for path in differing_keys(earlier.snapshot.digests(), package.snapshot.digests()) {
        console.preview(paint(BOLD, format!("{} differs", folder.join(path).display())));
    }
    let (old, new) = (script_digests(earlier), script_digests(package));
    for path in differing_keys(&old, &new) {
        let before = old.get(path).map(|_| installed_script(earlier, path, home));
        let after = new.get(path).map(|_| new_script(contents, path));
        show_script(&folder.join(path), before, after, console);
    }
}

/// One version of a script.
#[derive(PartialEq)]
enum Script {
    Text(String),
    /// It is binary or large, or its bytes are not at hand.
    NotShown,
}

impl Script {
    fn of_bytes(bytes: &[u8]) -> Self {
        if bytes.len() > MAX_SHOWN_BYTES || bytes.contains(&0) {
            return Self::NotShown;
        }
        match str::from_utf8(bytes) {
            Ok(text) => Self::Text(text.into()),
            Err(_) => Self::NotShown,
        }
    }

    fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::NotShown => "",
        }
    }
}

fn installed_script(package: &InstalledPackage, path: &Path, home: &Home) -> Script {
    if let Some(dir) = package.copy_dir(home)
        && let Ok(bytes) = fs::read(dir.join(path))
    {
        return Script::of_bytes(&bytes);
    }
    Script::NotShown
}

fn new_script(contents: Option<&PackageContents>, path: &Path) -> Script {
    if let Some(contents) = contents
        && let Some(file) = contents.files.get(path)
    {
        return Script::of_bytes(&file.bytes);
    }
    Script::NotShown
}

/// `None` is a version that does not have the script.
fn show_script(path: &Path, before: Option<Script>, after: Option<Script>, console: &Console) {
    if before == after || before == Some(Script::NotShown) || after == Some(Script::NotShown) {
        return console.preview(paint(BOLD, format!("{} differs", path.display())));
    }
    let (before, after) = (before.as_ref().map(Script::text), after.as_ref().map(Script::text));
    show_unmasked(path, before, after, console);
}

/// By path. A package that has no command has no scripts.
pub(super) fn script_digests(package: &InstalledPackage) -> BTreeMap<PathBuf, &String> {
    if package.approved.is_empty() {
        return BTreeMap::new();
    }
    let scripts = package.inventory.iter().flat_map(|inventory| inventory.scripts());
    scripts.map(|(path, digest)| (path.clone(), digest)).collect()
}

fn differing_keys<'a, K: Ord, V: PartialEq>(
    old: &'a BTreeMap<K, V>,
    new: &'a BTreeMap<K, V>,
) -> BTreeSet<&'a K> {
    old.keys().chain(new.keys()).filter(|key| old.get(key) != new.get(key)).collect()
}
