//! A project's sources to its component.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use style_engine::plugin::{Binary, Role};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use style_wasm::identify;
use wit_component::ComponentEncoder;

use super::componentize::{componentize, js_arguments, python_arguments};
use super::project::{Language, PluginProject};
use super::toolchain::{RUST_TARGET, Toolchain};
use super::{sdk, stamp};
use crate::errors::cannot;

/// Writes the component, and returns it.
pub(crate) fn build(project: &PluginProject) -> Result<Binary, Diagnostic> {
    let path = project.component();
    let earlier = disk::read_if_present(&path).map_err(|error| cannot("read", &path, &error))?;
    if let Some(earlier) = earlier
        && !stamp::is_on(&earlier)
    {
        let message = format!("{} exists, and this command did not build it", path.display());
        return Err(Diagnostic::error(Code::AlreadyExists, message).help("move it away"));
    }
    let toolchain = Toolchain::find(&project.dir, project.language)?;
    sdk::write_if_absent(&project.dir, project.language)?;
    let stamp = stamp::of(project);
    let mut component = match project.language {
        Language::Rust => compile_rust(&toolchain, &project.dir)?,
        Language::Python => componentize(project, &toolchain, python_arguments)?,
        Language::Js => componentize(project, &toolchain, js_arguments)?,
    };
    tracing::debug!(bytes = component.len(), "built a component");
    if let Err(error) = require_role(&component, project.kind) {
        let message = format!("the build is of no use: {}", error.message);
        return Err(Diagnostic { message, ..error });
    }
    component.extend(stamp);
    disk::replace(&path, &component, 0o644).map_err(|error| cannot("write", &path, &error))?;
    Ok(Binary::new(&project.name, component))
}

fn require_role(component: &[u8], role: Role) -> Result<(), Diagnostic> {
    identify(component)?.require(role)
}

fn compile_rust(cargo: &Toolchain, dir: &Path) -> Result<Vec<u8>, Diagnostic> {
    if cargo.lacks_rust_target() {
        let message = format!("this Rust has no {RUST_TARGET} target");
        return Err(Diagnostic::error(Code::ToolchainMissing, message)
            .help(format!("run `rustup target add {RUST_TARGET}`")));
    }
    let mut command = cargo.command();
    command.args(["build", "--release", "--lib", "--target", RUST_TARGET]);
    command.arg("--message-format=json-render-diagnostics").stdout(Stdio::piped());
    hide_paths(&mut command, dir);
    let Some(module) = built_module(&cargo.run(&mut command)?) else {
        return Err(Diagnostic::error(Code::BuildFailed, "cargo built no WebAssembly module")
            .help("Cargo.toml needs `crate-type = [\"cdylib\"]` under `[lib]`"));
    };
    let encoder = ComponentEncoder::default().validate(true).module(&fs::read(module)?);
    encoder.and_then(|mut encoder| encoder.encode()).map_err(|error| {
        Diagnostic::error(Code::BuildFailed, format!("the module makes no component: {error:#}"))
    })
}

/// Panic messages hold source paths, and with them the author's name.
fn hide_paths(cargo: &mut Command, project: &Path) {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    // The last that fits is taken.
    let prefixes = [
        (env::home_dir(), "home"),
        (variable("RUSTUP_HOME"), "rustup"),
        (variable("CARGO_HOME"), "cargo"),
        (Some(disk::real_path(project)), "."),
    ];
    let flags = prefixes.into_iter().filter_map(|(dir, shown)| {
        Some(format!("--remap-path-prefix={}={shown}", dir?.to_str().filter(|dir| dir.len() > 1)?))
    });
    // Flags in the environment would silently take the place of those in Cargo's settings.
    let given = match (env::var("CARGO_ENCODED_RUSTFLAGS"), env::var("RUSTFLAGS")) {
        (Ok(encoded), _) => encoded.split_terminator('\x1f').map(String::from).collect(),
        (_, Ok(plain)) => plain.split_whitespace().map(String::from).collect(),
        _ => {
            let flags = toml_edit::Array::from_iter(flags);
            cargo.arg("--config").arg(format!("target.{RUST_TARGET}.rustflags={flags}"));
            return;
        }
    };
    cargo.env("CARGO_ENCODED_RUSTFLAGS", [given, Vec::from_iter(flags)].concat().join("\x1f"));
}

/// The last module among Cargo's messages, which is the project's own.
fn built_module(messages: &[u8]) -> Option<PathBuf> {
    for line in messages.rsplit(|&byte| byte == b'\n') {
        let Ok(message) = serde_json::from_slice::<Value>(line) else { continue };
        let Some(names) = message["filenames"].as_array() else { continue };
        for file in names.iter().filter_map(Value::as_str).map(PathBuf::from) {
            if file.extension() == Some(OsStr::new("wasm")) {
                return Some(file);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_module_that_cargo_names_is_the_projects() {
        let messages = br#"{"filenames": ["dependency.wasm"]}
not JSON
{"filenames": ["plugin.rlib", "plugin.wasm"]}
{"reason": "build-finished"}
"#;
        assert_eq!(built_module(messages), Some("plugin.wasm".into()));
        assert_eq!(built_module(br#"{"filenames": ["plugin.rlib"]}"#), None);
    }
}
