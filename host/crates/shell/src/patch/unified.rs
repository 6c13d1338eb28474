//! Reads a unified diff, as `git apply` and `patch` take it.

use super::{Chunk, FilePatch, MAX_PARTS, Operation, Patch};

/// How a diff is applied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Unified {
    /// How many leading directories a path loses; `None` for all.
    pub strip: Option<usize>,
    pub is_reversed: bool,
}

impl Unified {
    /// Like the tools, this passes over text that is no part of a diff.
    pub fn parse(self, text: &str) -> Patch {
        let mut patch = Patch::default();
        let mut lines = text.lines().peekable();
        // What git's own header says, which is all there is for a binary, empty or renamed file.
        let mut announced: Option<(&str, &str)> = None;
        let mut parts = 0;
        while let Some(line) = lines.next() {
            if parts > MAX_PARTS {
                return Patch { unreadable: true, is_cut: true, ..patch };
            }
            if let Some(names) = line.strip_prefix("diff --git ") {
                patch.files.extend(announced.and_then(|(old, new)| self.file(old, new)));
                announced = split_names(names);
                parts += 1;
            } else if let Some(old) = line.strip_prefix("--- ")
                && let Some(new) = lines.next_if(|next| next.starts_with("+++ "))
            {
                patch.files.extend(self.file(old, &new[4..]));
                announced = None;
                parts += 1;
            } else if let Some((old, new)) = &mut announced {
                if line.starts_with("new file mode") {
                    *old = NO_FILE;
                } else if line.starts_with("deleted file mode") {
                    *new = NO_FILE;
                }
            } else if let Some(file) = patch.files.last_mut() {
                parts += usize::from(line.starts_with("@@"));
                self.read(line, file);
            }
        }
        patch.files.extend(announced.and_then(|(old, new)| self.file(old, new)));
        patch
    }

    fn file(self, old: &str, new: &str) -> Option<FilePatch> {
        let (old, new) = if self.is_reversed { (new, old) } else { (old, new) };
        let (operation, path) = match (self.path(old), self.path(new)) {
            (None, new) => (Operation::Add, new?),
            (Some(old), None) => (Operation::Delete, old),
            // As in `diff -u a.c.orig a.c`.
            (Some(old), Some(new)) if old.starts_with(&new) => (Operation::Update, new),
            (Some(old), Some(to)) => (Operation::Move { to }, old),
        };
        Some(FilePatch { operation, path, chunks: Vec::new() })
    }

    fn path(self, name: &str) -> Option<String> {
        let name = unquoted(name.split('\t').next()?);
        let stripped = match self.strip {
            _ if name == NO_FILE => return None,
            Some(count) => name.splitn(count.saturating_add(1), '/').last(),
            None => name.rsplit('/').next(),
        };
        stripped.map(String::from)
    }

    fn read(self, line: &str, file: &mut FilePatch) {
        if line.starts_with("@@") && file.operation != Operation::Delete {
            return file.chunks.push(Chunk::default());
        }
        let (mark, rest) = line.split_at_checked(1).unwrap_or((" ", ""));
        let mark = match (mark, self.is_reversed) {
            ("+", true) => "-",
            ("-", true) => "+",
            ("+" | "-" | " ", _) => mark,
            _ => return,
        };
        if let Some(chunk) = file.chunks.last_mut() {
            chunk.body.extend([mark, rest, "\n"]);
        }
    }
}

const NO_FILE: &str = "/dev/null";

/// Git quotes a name that is not plain ASCII, and writes its bytes as C does.
fn unquoted(name: &str) -> String {
    let Some(quoted) = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return name.into();
    };
    let (mut bytes, mut rest) = (Vec::new(), quoted.as_bytes());
    loop {
        let (byte, length) = match *rest {
            [] => return String::from_utf8_lossy(&bytes).into(),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | (c & 7), 4)
            }
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', escaped, ..] => (escaped, 2),
            [plain, ..] => (plain, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// `a/NAME b/NAME`, where a name may hold spaces.
fn split_names(names: &str) -> Option<(&str, &str)> {
    let at = names.rfind(" b/").or(names.rfind(" \"b/")).or(names.find(' '))?;
    Some((&names[..at], &names[at + 1..]))
}
