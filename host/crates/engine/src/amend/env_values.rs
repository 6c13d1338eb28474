//! The secret values in a project's env files.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;

use style_text::without_bom;

use crate::file_search::required_by_paths;
use crate::randomness::looks_random;
use crate::{Disk, EventContext, FileKind, PathSet, normalize_path};

/// Deep enough for `apps/api/.env`.
const MAX_DEPTH: usize = 2;
const MAX_FOLDERS: usize = 200;
const MAX_ENTRIES: usize = 2000;
const OF_OTHERS: [&str; 6] = ["build", "dist", "node_modules", "target", "vendor", "venv"];
const SECRET_NAMES: [&str; 13] = [
    "auth",
    "cert",
    "cookie",
    "credential",
    "dsn",
    "key",
    "pass",
    "private",
    "pwd",
    "salt",
    "secret",
    "token",
    "webhook",
];
const PUBLIC_NAMES: [&str; 3] = ["public", "publishable", "vite_"];
const PLACEHOLDERS: [&str; 5] = ["changeme", "change-me", "placeholder", "your-", "your_"];
/// Anything shorter turns up in ordinary text, and so does a word or a number below `LONG`.
const SHORTEST: usize = 8;
const LONG: usize = 16;

pub(super) fn secret_values(paths: &PathSet, cx: &EventContext) -> BTreeSet<String> {
    let (disk, literals) = (cx.world.unrecorded_disk(), required_by_paths(paths));
    let mut values = BTreeSet::new();
    for path in nearby_files(disk, cx) {
        let text = path.to_string_lossy();
        if literals
            .as_ref()
            .is_none_or(|literals| literals.iter().any(|literal| text.contains(literal)))
            && paths.contains(&path, false, cx.world.roots())
            && let Some(content) = disk.read(&path)
        {
            values.extend(secrets_in(without_bom(&content)));
        }
    }
    values
}

/// Those near the project's top, those around the call's directory, and those that it names.
fn nearby_files(disk: &dyn Disk, cx: &EventContext) -> BTreeSet<PathBuf> {
    let roots = cx.world.roots();
    let cwd = normalize_path("/".as_ref(), cx.cwd_or_root());
    let mut folders = VecDeque::from_iter(roots.project.first().map(|root| (root.clone(), 0)));
    let around = cwd
        .ancestors()
        .take_while(|folder| roots.in_project(folder).is_some_and(|rest| rest != ""));
    folders.extend(around.map(|folder| (folder.to_owned(), MAX_DEPTH)));
    let mut files =
        BTreeSet::from_iter(cx.touched_files().files.iter().map(|file| file.path.clone()));
    for _ in 0..MAX_FOLDERS {
        let Some((folder, depth)) = folders.pop_front() else { break };
        for (name, kind) in disk.list(&folder, MAX_ENTRIES) {
            if kind != FileKind::Directory {
                files.insert(folder.join(name));
            } else if depth < MAX_DEPTH
                && !name.starts_with('.')
                && !OF_OTHERS.contains(&name.as_str())
            {
                folders.push_back((folder.join(name), depth + 1));
            }
        }
    }
    files
}

fn secrets_in(content: &str) -> Vec<String> {
    let mut secrets = Vec::new();
    for line in
        content.split(['\n', '\r']).map(|line| line.trim_start_matches(['#', ' ', '\t']).trim_end())
    {
        match line.split_once('=').filter(|(_, value)| !value.trim_matches('=').is_empty()) {
            Some((name, value)) => {
                secrets.extend(secrets_of(&name.to_lowercase(), unquoted(value.trim_start())))
            }
            // A line of a key that takes several.
            None if line.len() >= 2 * LONG && !line.contains(' ') && looks_random(line) => {
                secrets.push(line.trim_matches(['"', '\'']).into())
            }
            None => {}
        }
    }
    secrets
}

fn unquoted(value: &str) -> &str {
    match value.chars().next() {
        Some(quote @ ('"' | '\'' | '`')) => value[1..]
            .rsplit_once(quote)
            .filter(|(_, after)| !after.contains(quote))
            .map_or(&value[1..], |(inside, _)| inside),
        _ => value.split(" #").next().unwrap_or(value).trim_end(),
    }
}

fn secrets_of(name: &str, value: &str) -> Vec<String> {
    let lower = value.to_lowercase();
    if PUBLIC_NAMES.iter().any(|part| name.contains(part))
        || PLACEHOLDERS.iter().any(|part| lower.contains(part))
        || value.starts_with("${")
    {
        return Vec::new();
    }
    if let Some((_, rest)) = value.split_once("://") {
        let password = rest
            .rsplit_once('@')
            .and_then(|(user, _)| user.split_once(':'))
            .map(|(_, password)| password);
        let is_secret_address = name.contains("webhook") || name.contains("dsn");
        return Vec::from_iter(
            password
                .or(is_secret_address.then_some(rest))
                .filter(|text| is_distinctive(text))
                .map(String::from),
        );
    }
    let is_path = value.starts_with("./")
        || value.starts_with("~/")
        || (value.starts_with('/') && !looks_random(value));
    let is_secret = SECRET_NAMES.iter().any(|part| name.contains(part))
        || (value.len() >= LONG && !value.contains([' ', '.']) && looks_random(value));
    let lines = value
        .split("\\n")
        .filter(|line| is_secret && !is_path && is_distinctive(line) && !line.starts_with("-----"));
    lines.map(String::from).collect()
}

fn is_distinctive(value: &str) -> bool {
    let is_one_kind = value.bytes().all(|byte| byte.is_ascii_alphabetic())
        || value.bytes().all(|byte| byte.is_ascii_digit());
    value.len() >= LONG || (value.len() >= SHORTEST && (!is_one_kind || looks_random(value)))
}

#[cfg(test)]
mod tests {
    use super::secrets_in;

    #[test]
    fn only_what_could_be_a_secret_is_taken() {
        for (line, secret) in [
            ("API_KEY=hunter2hunter2", "hunter2hunter2"),
            ("export DB_PASSWORD='a b#c=d 12' # ours", "a b#c=d 12"),
            ("token = \"abc-1234\"\r", "abc-1234"),
            ("# OLD_SECRET=zzz-1234 # rotated", "zzz-1234"),
            ("DATABASE_URL=postgres://app:s3cr@t-pw@db/app", "s3cr@t-pw"),
            ("VENDOR=Zr7XbN1cVe8KmY3d", "Zr7XbN1cVe8KmY3d"),
        ] {
            assert_eq!(secrets_in(line), [secret]);
        }
        let harmless = "PORT=3000\nDB_PASSWORD=postgres\nAUTH_PROVIDER=credentials\nTOKEN_TTL=86400000\nKEY_FILE=./certs/dev.pem\n\
            AUTH_URL=http://localhost:3000\nAPI_KEY=your-key-here\nNEXT_PUBLIC_KEY=Zr7XbN1cVe8KmY3d\nMODEL=large-2026-01-01\nEMPTY_KEY=";
        assert_eq!(secrets_in(harmless), [""; 0]);
    }
}
