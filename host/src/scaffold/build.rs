//! A project's sources to its component.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::Value;
use style_engine::plugin::{Binary, Role};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use style_wasm::identify;
use wit_component::ComponentEncoder;

use super::componentize::{componentize, js_arguments, python_arguments};
use super::project::{Language, PluginProject};
use super::sdk;
use super::toolchain::{RUST_TARGET, Toolchain};
use crate::errors::cannot;

/// An empty custom section: its id, its size, and its name's size, then the name. It ends each
/// component that we build, and we replace no other file.
const STAMP: &[u8] = b"\x00\x0f\x0ebuilt-by-style";

/// Writes the component, and returns it.
pub(crate) fn build(project: &PluginProject) -> Result<Binary, Diagnostic> {
    let path = project.component();
    let earlier = disk::read_if_present(&path).map_err(|error| cannot("read", &path, &error))?;
    if let Some(earlier) = earlier
        && !earlier.ends_with(STAMP)
    {
        let message = format!("{} exists, and this command did not build it", path.display());
        return Err(Diagnostic::error(Code::AlreadyExists, message).help("move it away"));
    }
    let toolchain = Toolchain::find(&project.dir, project.language)?;
    sdk::write_if_absent(&project.dir, project.language)?;
    let mut component = match project.language {
        Language::Rust => compile_rust(&toolchain)?,
        Language::Python => componentize(project, &toolchain, python_arguments)?,
        Language::Js => componentize(project, &toolchain, js_arguments)?,
    };
    tracing::debug!(bytes = component.len(), "built a component");
    if let Err(error) = require_role(&component, project.kind) {
        let message = format!("the build is of no use: {}", error.message);
        return Err(Diagnostic { message, ..error });
    }
    component.extend(STAMP);
    disk::replace(&path, &component, 0o644).map_err(|error| cannot("write", &path, &error))?;
    Ok(Binary::new(&project.name, component))
}

fn require_role(component: &[u8], role: Role) -> Result<(), Diagnostic> {
    identify(component)?.require(role)
}

fn compile_rust(cargo: &Toolchain) -> Result<Vec<u8>, Diagnostic> {
    if cargo.lacks_rust_target() {
        let message = format!("this Rust has no {RUST_TARGET} target");
        return Err(Diagnostic::error(Code::ToolchainMissing, message)
            .help(format!("run `rustup target add {RUST_TARGET}`")));
    }
    let mut command = cargo.command();
    command.args(["build", "--release", "--lib", "--target", RUST_TARGET]);
    command.arg("--message-format=json-render-diagnostics").stdout(Stdio::piped());
    let Some(module) = built_module(&cargo.run(&mut command)?) else {
        return Err(Diagnostic::error(Code::BuildFailed, "cargo built no WebAssembly module")
            .help("Cargo.toml needs `crate-type = [\"cdylib\"]` under `[lib]`"));
    };
    let encoder = ComponentEncoder::default().validate(true).module(&fs::read(module)?);
    encoder.and_then(|mut encoder| encoder.encode()).map_err(|error| {
        Diagnostic::error(Code::BuildFailed, format!("the module makes no component: {error:#}"))
    })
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
