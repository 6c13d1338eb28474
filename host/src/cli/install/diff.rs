//! The difference between two texts, and between two versions of a package.

use std::collections::{BTreeMap, BTreeSet};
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

/// One of the user's files, without the secrets that it may hold. `None` is a file that does not
/// exist.
pub(super) fn of_file(path: &Path, before: Option<&str>, after: Option<&str>, console: &Console) {
    let (old, new) = (before.unwrap_or_default(), after.unwrap_or_default());
    let is_named = |extensions: &[&str]| {
        path.extension().is_some_and(|own| extensions.iter().any(|it| own == *it))
    };
    let view = if is_named(&["md", "yaml"]) {
        View { old: secrets::mask_lines(old), new: new.into(), context: CONTEXT_LINES }
    } else if is_named(&["json", "jsonc"]) || secrets::is_json(old) {
        let (old, new) = secrets::mask_json(old, new, |text| WiredCommand::parse(text).is_some());
        View { old, new, context: CONTEXT_LINES }
    } else {
        // We add or remove a whole line there, so the user's need not be shown.
        View { old: secrets::mask_lines(old), new: new.into(), context: 0 }
    };
    show(path, before, after, &view, console);
}

/// A file that is to be approved, of which nothing may be hidden.
fn of_source(path: &Path, before: Option<&str>, after: Option<&str>, console: &Console) {
    let (old, new) = (before.unwrap_or_default().into(), after.unwrap_or_default().into());
    show(path, before, after, &View { old, new, context: CONTEXT_LINES }, console);
}

/// What is printed in place of two texts, line for line.
struct View {
    old: String,
    new: String,
    context: usize,
}

fn show(path: &Path, before: Option<&str>, after: Option<&str>, view: &View, console: &Console) {
    let name = |text: Option<&str>| text.map_or("/dev/null".into(), |_| path.display().to_string());
    console.preview(paint(BOLD, format!("--- {}", name(before))));
    console.preview(paint(BOLD, format!("+++ {}", name(after))));
    let steps = diff_lines(
        &split_lines(before.unwrap_or_default()),
        &split_lines(after.unwrap_or_default()),
        Some(Instant::now() + Duration::from_secs(1)),
    );
    let (old, new) = (split_lines(&view.old), split_lines(&view.new));
    for hunk in hunks(steps, view.context) {
        console.preview(paint(DIM, hunk.header));
        for line in hunk.lines {
            let (style, sign, whole) = match line {
                HunkLine::Unchanged(index) => (PLAIN, ' ', old.get(index)),
                HunkLine::Removed(index) => (BAD, '-', old.get(index)),
                HunkLine::Added(index) => (GOOD, '+', new.get(index)),
            };
            let whole = whole.copied().unwrap_or_default();
            // A lone carriage return ends no line for a shell, so it has to show.
            let text = whole.strip_suffix("\r\n").or(whole.strip_suffix('\n')).unwrap_or(whole);
            console.preview(paint(style, format!("{sign}{}", text.replace('\t', "    "))));
        }
    }
    console.preview("");
}

/// Its rule files, and the scripts that its commands could start.
pub(super) fn of_package(
    earlier: &InstalledPackage,
    package: &InstalledPackage,
    bundle: Option<&PackageContents>,
    home: &Home,
    console: &Console,
) {
    let in_package = |path: &Path| Path::new(&package.name).join(path);
    let (old, new) = (earlier.snapshot.texts(), package.snapshot.texts());
    for path in differing(old, new) {
        let (before, after) =
            (old.get(path).map(String::as_str), new.get(path).map(String::as_str));
        of_source(&in_package(Path::new(path)), before, after, console);
    }
    let (old, new) = (scripts(earlier), scripts(package));
    for path in differing(&old, &new) {
        let before = old.get(path).map(|_| fs::read(earlier.copy_dir(home)?.join(path)).ok());
        let after = new.get(path).map(|_| Some(bundle?.files.get(path)?.bytes.clone()));
        match (shown(before), shown(after)) {
            (Some(before), Some(after)) if before != after => {
                of_source(&in_package(path), before.as_deref(), after.as_deref(), console)
            }
            _ => console.preview(paint(BOLD, format!("{} differs", in_package(path).display()))),
        }
    }
}

/// None for a package that has no command.
pub(super) fn scripts(package: &InstalledPackage) -> BTreeMap<PathBuf, &String> {
    let inventory = package.inventory.iter().filter(|_| !package.approved.is_empty());
    inventory.flat_map(|one| one.scripts()).map(|(path, digest)| (path.clone(), digest)).collect()
}

/// A file that is absent, or is text of a size to show; else `None`.
fn shown(file: Option<Option<Vec<u8>>>) -> Option<Option<String>> {
    let Some(bytes) = file else {
        return Some(None);
    };
    let bytes = bytes.filter(|bytes| bytes.len() <= MAX_SHOWN_BYTES && !bytes.contains(&0))?;
    String::from_utf8(bytes).ok().map(Some)
}

fn differing<'a, K: Ord, V: PartialEq>(
    old: &'a BTreeMap<K, V>,
    new: &'a BTreeMap<K, V>,
) -> BTreeSet<&'a K> {
    old.keys().chain(new.keys()).filter(|key| old.get(key) != new.get(key)).collect()
}
