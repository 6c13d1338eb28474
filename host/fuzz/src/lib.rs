//! Fuzz targets for the parsers that we wrote.
//!
//! A check is a function over bytes that panics when an invariant is broken. A [`Target`] groups a
//! few checks. `scripts/fuzz` runs each target under libFuzzer, and `cargo test` runs each check on
//! its seeds and on a fixed series of changes to them.
//!
//! An input is only ever data: nothing here may run a command. Nor may this crate depend on
//! Wasmtime, which would then have to be built with coverage counters.

#![expect(clippy::unwrap_used, reason = "a panic is how a check reports a finding")]

mod imports;
#[cfg(feature = "examples")]
mod libfuzzer;
mod packages;
mod patches;
mod pipeline;
mod scripts;
mod stored;
#[cfg(test)]
mod tests;
mod world;

pub const TARGETS: [Target; 5] = [POSIX, POWERSHELL_AND_PATCHES, PACKAGES, IMPORTS, STORED];

pub const POSIX: Target = Target { name: "posix", checks: &[scripts::POSIX] };

pub const POWERSHELL_AND_PATCHES: Target = Target {
    name: "powershell_and_patches",
    checks: &[scripts::POWERSHELL, patches::APPLY_PATCH, patches::UNIFIED_DIFF],
};

pub const PACKAGES: Target = Target {
    name: "packages",
    checks: &[packages::MANIFEST, packages::FRONT_MATTER, packages::TEMPLATE],
};

pub const IMPORTS: Target = Target { name: "imports", checks: &[imports::TTSR, imports::HOOKIFY] };

pub const STORED: Target = Target {
    name: "stored",
    checks: &[stored::DAMAGED_INDEX, stored::RESEALED_INDEX, stored::SESSION],
};

/// One libFuzzer program.
pub struct Target {
    /// Also the name of its example.
    pub name: &'static str,
    pub checks: &'static [Check],
}

/// One parser, and what must hold of it for every input.
pub struct Check {
    /// Valid inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
    pub run: fn(&[u8]),
}

impl Target {
    /// The first byte picks the check, which gets the rest.
    pub fn run(&self, input: &[u8]) {
        if let [selector, rest @ ..] = input {
            (self.checks[usize::from(*selector) % self.checks.len()].run)(rest);
        }
    }
}

fn to_seeds(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().into()).collect()
}

/// As a file is read, but bytes that would be refused still get through.
fn file_text(input: &[u8]) -> String {
    style_text::decode_text(input).unwrap_or_else(|_| String::from_utf8_lossy(input).into())
}
