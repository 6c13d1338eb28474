//! The packs that ship inside the binary. They are ordinary packages.

macro_rules! pack {
    ($name:literal) => {
        ($name, include_str!(concat!("../packs/", $name, "/STYLE.yaml")))
    };
}

/// Each pack's name and `STYLE.yaml`.
pub(crate) const PACKS: [(&str, &str); 6] = [
    pack!("destructive-commands"),
    pack!("git-safety"),
    pack!("read-only"),
    pack!("secrets"),
    pack!("self-protect"),
    ("gated-loop", include_str!("gated-loop.yaml")),
];
