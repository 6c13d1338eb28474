//! Slips in a path pattern.

use super::Suspicion;
use super::texts::typography;

/// A project hardly has these at its top.
const SYSTEM_FOLDERS: [&str; 6] = ["etc", "home", "Users", "root", "usr", "Volumes"];
/// A project may have these, but seldom names a place deep inside.
const COMMON_FOLDERS: [&str; 10] =
    ["dev", "media", "mnt", "opt", "private", "srv", "tmp", "var", "work", "workspaces"];
const EXTENSIONS: [&str; 24] = [
    "c", "cpp", "cs", "css", "db", "go", "html", "java", "js", "json", "jsx", "key", "lock", "md",
    "pem", "php", "py", "rb", "rs", "sql", "ts", "tsx", "yaml", "yml",
];

/// Whether the path starts in a folder of the file system's root.
pub(super) fn is_outer_folder(path: &str) -> bool {
    let first = path.trim_start_matches('/').split('/').next().unwrap_or("");
    SYSTEM_FOLDERS.contains(&first) || COMMON_FOLDERS.contains(&first)
}

fn looks_absolute(glob: &str) -> bool {
    let Some((first, rest)) = glob.strip_prefix('/').and_then(|path| path.split_once('/')) else {
        return false;
    };
    let is_deep = rest
        .split_once('/')
        .is_some_and(|(second, rest)| !second.contains('*') && !rest.is_empty());
    SYSTEM_FOLDERS.contains(&first) || (COMMON_FOLDERS.contains(&first) && is_deep)
}

pub(super) fn odd_glob(source: &str) -> Option<Suspicion> {
    let glob = source.trim_start_matches('!');
    let (oddity, help) = if glob.starts_with("$HOME/") || glob.starts_with("${HOME}/") {
        ("holds a variable, which is not expanded", "start it with `~/`".into())
    } else if glob.starts_with("${")
        || glob.strip_prefix('$').is_some_and(|name| name.starts_with(char::is_uppercase))
    {
        (
            "holds a variable, which is not expanded",
            "start it with `/` for the project's root".into(),
        )
    } else if looks_absolute(glob) {
        let help = format!("write it from there, or for the file system's root, write `/{glob}`");
        ("starts at the project's root", help)
    } else if glob.starts_with('^')
        || glob.ends_with('$')
        || glob.contains(r"\.")
        || glob.contains('|')
        || glob.contains(".*/")
    {
        ("reads like a regex", "use gitignore syntax, such as `*.{ts,tsx}`".into())
    } else if has_backslash_separator(glob) {
        ("has `\\` between its folders", format!("write `{}`", glob.replace('\\', "/")))
    } else if glob.split_once('{').is_some_and(|(_, choices)| choices.contains(", ")) {
        (
            "has a space after a comma, which is part of the name",
            format!("write `{}`", glob.replace(", ", ",")),
        )
    } else if glob.split_once(".[").is_some_and(|(_, class)| class.contains(',')) {
        (
            "has brackets, which match one character",
            format!("write `{}`", glob.replace('[', "{").replace(']', "}")),
        )
    } else if let Some(patterns) = several_patterns(glob) {
        ("is one pattern, not several", format!("write a list: ['{}']", patterns.join("', '")))
    } else if glob.strip_prefix('.').is_some_and(|extension| EXTENSIONS.contains(&extension)) {
        ("is a whole name", format!("for that extension, write `*{glob}`"))
    } else {
        return typography(source);
    };
    Some(Suspicion::new(format!("the path pattern `{source}` {oddity}"), help))
}

fn has_backslash_separator(glob: &str) -> bool {
    glob.split('\\')
        .skip(1)
        .any(|rest| rest.starts_with(char::is_alphanumeric) || rest.starts_with("*."))
}

/// A name may hold a space, but hardly one before a wildcard or after a folder.
fn several_patterns(glob: &str) -> Option<Vec<&str>> {
    let is_list = (glob.contains([',', ';']) && !glob.contains('{'))
        || glob.contains("}, ")
        || glob.contains(" *")
        || glob.contains("/ ");
    let patterns = glob.split([',', ';', ' ']).filter(|pattern| !pattern.is_empty());
    is_list.then(|| patterns.collect())
}
