//! The path of a file that a script touches.

use crate::word::TOP;

/// A path as written, after any `cd` before it. `.` and `..` are not folded.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct FilePath {
    pub base: Base,
    /// To be joined to `base`. Never empty: the base itself is `.`. An expansion whose value is
    /// unknown stays as its source text.
    pub text: String,
    /// It holds an unquoted pattern.
    pub glob: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Base {
    /// The directory that the script starts in; also what `$PWD` was resolved against.
    Start,
    /// The top of the work tree that it starts in.
    Top,
    /// `~` or `$HOME`.
    Home,
    /// The text is an absolute path.
    Root,
}

impl FilePath {
    /// `absolute` starts with a root, or with `anchor`: an unresolved expansion such as `$PWD`.
    pub(super) fn new(absolute: &str, anchor: &str, glob: bool) -> Self {
        let after = &absolute[anchor.len()..];
        let ends_segment = after.is_empty() || after.starts_with('/');
        let (base, rest) = match anchor {
            "~" | "$HOME" | "${HOME}" if ends_segment => (Base::Home, after),
            _ if anchor.starts_with("${HOME:?") && ends_segment => (Base::Home, after),
            "$PWD" | "${PWD}" | "~+" if ends_segment => (Base::Start, after),
            TOP if ends_segment => (Base::Top, after),
            _ if is_rooted(absolute) => (Base::Root, absolute),
            _ => (Base::Start, absolute),
        };
        let text = match (base, rest.trim_start_matches('/')) {
            (Base::Root, _) => rest,
            (_, "") => ".",
            (_, relative) => relative,
        };
        Self { base, text: text.into(), glob }
    }

    /// Whether this names a stream, such as `/dev/null`, rather than a file.
    pub(super) fn is_stream(&self) -> bool {
        let device = self.text.strip_prefix("/dev/");
        let descriptor =
            self.text.strip_prefix("/proc/self/").filter(|rest| rest.starts_with("fd/"));
        let Some(device) = device.or(descriptor) else { return false };
        match device.split_once('/') {
            Some(("tcp" | "udp", _)) => true,
            Some(("fd", number)) => number.parse::<u32>().is_ok(),
            _ => matches!(
                device,
                "null"
                    | "zero"
                    | "full"
                    | "random"
                    | "urandom"
                    | "tty"
                    | "stdin"
                    | "stdout"
                    | "stderr"
            ),
        }
    }

    /// The same for two spellings that differ only in `./` and repeated slashes.
    pub(super) fn identity(&self) -> (Base, String) {
        let segments = self.text.split('/').filter(|segment| !matches!(*segment, "" | "."));
        // Scripts nearly always start at the top of the work tree.
        let base = if self.base == Base::Top { Base::Start } else { self.base };
        (base, Vec::from_iter(segments).join("/"))
    }
}

pub(super) fn is_rooted(path: &str) -> bool {
    matches!(
        path.as_bytes(),
        [b'/', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..]
    )
}
