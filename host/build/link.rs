//! Linker flags that make the binary cheaper to start, where this machine supports them.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// Patterns for mangled names, written by `scripts/profile-hook`.
const HOT_FUNCTIONS: &str = include_str!("hot-functions.txt");

pub(crate) fn flags(out_dir: &Path) -> io::Result<Vec<String>> {
    let mut flags = Vec::new();
    if env::var("HOST") != env::var("TARGET") {
        return Ok(flags);
    }
    if loader_reads_packed_relocations() {
        flags.push("-Wl,-z,pack-relative-relocs".into());
    }
    if env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        let script = out_dir.join("hot-functions.ld");
        fs::write(&script, hot_functions_first())?;
        let flag = format!("-T{}", script.display());
        if links_a_working_program(&flag, out_dir) {
            flags.push(flag);
        }
    }
    Ok(flags)
}

/// Relocating the binary is the largest part of a hook call, and packing makes it cheaper.
fn loader_reads_packed_relocations() -> bool {
    let answer = Command::new("getconf").arg("GNU_LIBC_VERSION").output();
    let version = answer
        .map(|answer| String::from_utf8_lossy(&answer.stdout).into_owned())
        .unwrap_or_default();
    let minor = version
        .trim()
        .strip_prefix("glibc 2.")
        .and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
    minor.is_some_and(|minor| minor >= 36)
}

/// A hook call runs a small part of the code. Scattered, that part costs many more page faults.
fn hot_functions_first() -> String {
    let names = HOT_FUNCTIONS.lines();
    let sections: String =
        names.map(|name| format!(".text.{name} .text.unlikely.{name}\n")).collect();
    format!("SECTIONS {{ .text.hook : {{ *(\n{sections}) }} }} INSERT BEFORE .text;\n")
}

/// Not every linker reads such a script, and the user may have chosen any.
fn links_a_working_program(flag: &str, out_dir: &Path) -> bool {
    let (source, program) = (out_dir.join("probe.rs"), out_dir.join("probe"));
    let users_flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(users_flags.split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg(format!("-Clink-arg={flag}")).arg(&source).arg("-o").arg(&program);
    fs::write(&source, "fn main() {}").is_ok()
        && succeeds(&mut rustc)
        && succeeds(&mut Command::new(&program))
}

fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|end| end.status.success())
}
