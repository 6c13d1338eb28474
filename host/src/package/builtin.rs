//! The packs that ship inside the binary. They are ordinary packages.

macro_rules! packs {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../packs/", $name, "/STYLE.yaml")))),+]
    };
}

/// Each pack's name and `STYLE.yaml`.
pub const PACKS: [(&str, &str); 4] =
    packs!("destructive-commands", "git-safety", "secrets", "self-protect");
