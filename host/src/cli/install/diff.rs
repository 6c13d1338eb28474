//! The difference between two texts, and between two versions of a package.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use crate::cli::console::Console;
use crate::cli::table::{BAD, BOLD, DIM, GOOD, PLAIN, paint};
use crate::store::{Bundle, Home, Installed};

/// Larger files of a package are named, but not shown.
const MAX_SHOWN_BYTES: usize = 256 << 10;

/// `None` is a file that does not exist.
pub fn of_file(path: &Path, before: Option<&str>, after: Option<&str>, console: &Console) {
    let name = |text: Option<&str>| text.map_or("/dev/null".into(), |_| path.display().to_string());
    console.preview(paint(BOLD, format!("--- {}", name(before))));
    console.preview(paint(BOLD, format!("+++ {}", name(after))));
    let lines = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_lines(before.unwrap_or_default(), after.unwrap_or_default());
    for hunk in lines.unified_diff().context_radius(2).iter_hunks() {
        console.preview(paint(DIM, hunk.header()));
        for line in hunk.iter_changes() {
            let style = match line.tag() {
                ChangeTag::Insert => GOOD,
                ChangeTag::Delete => BAD,
                ChangeTag::Equal => PLAIN,
            };
            // A lone carriage return ends no line for a shell, so it has to show.
            let text = line.value().strip_suffix('\n').unwrap_or(line.value());
            let text = text.strip_suffix('\r').filter(|_| text != line.value()).unwrap_or(text);
            console.preview(paint(style, format!("{}{}", line.tag(), text.replace('\t', "    "))));
        }
    }
    console.preview("");
}

/// Its rule files, and the scripts that its commands could start.
pub fn of_package(
    earlier: &Installed,
    package: &Installed,
    bundle: Option<&Bundle>,
    home: &Home,
    console: &Console,
) {
    let in_package = |path: &Path| Path::new(&package.name).join(path);
    let (old, new) = (earlier.snapshot.texts(), package.snapshot.texts());
    for path in differing(old, new) {
        let (before, after) =
            (old.get(path).map(String::as_str), new.get(path).map(String::as_str));
        of_file(&in_package(Path::new(path)), before, after, console);
    }
    let (old, new) = (scripts(earlier), scripts(package));
    for path in differing(&old, &new) {
        let before = old.get(path).map(|_| fs::read(home.copy_dir(earlier)?.join(path)).ok());
        let after = new.get(path).map(|_| Some(bundle?.files.get(path)?.bytes.clone()));
        match (shown(before), shown(after)) {
            (Some(before), Some(after)) if before != after => {
                of_file(&in_package(path), before.as_deref(), after.as_deref(), console)
            }
            _ => console.preview(paint(BOLD, format!("{} differs", in_package(path).display()))),
        }
    }
}

/// None for a package that has no command.
pub fn scripts(package: &Installed) -> BTreeMap<PathBuf, &String> {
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
