//! A project's sources to its component.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::Value;
use style_engine::plugin::{Binary, Role};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use style_wasm::identify;
use tempfile::TempDir;

use super::toolchain::{RUST_TARGET, Toolchain};
use super::{Language, Project, sdk};

/// An empty custom section: its id, its size, and its name's size, then the name. It ends each
/// component that we build, and we replace no other file.
const STAMP: &[u8] = b"\x00\x0f\x0ebuilt-by-style";

/// For the editor, so it has every interface.
const EVERYTHING: &str = "include style:plugin/predicate@1.0.0; include style:plugin/hook@1.0.0; \
    include style:plugin/full-codec@1.0.0;";

/// Writes the component, and returns it.
pub(crate) fn build(project: &Project) -> Result<Binary> {
    let path = project.component();
    let earlier =
        disk::read_if_present(&path).with_context(|| format!("cannot read {}", path.display()))?;
    if earlier.is_some_and(|bytes| !bytes.ends_with(STAMP)) {
        let foreign = format!("{} exists, and this command did not build it", path.display());
        return Err(Diagnostic::error(Code::AlreadyExists, foreign).help("move it away").into());
    }
    let toolchain = Toolchain::find(&project.dir, project.language)?;
    sdk::supply(&project.dir, project.language)?;
    let mut component = match project.language {
        Language::Rust => compile_rust(&toolchain)?,
        Language::Python => componentize(project, &toolchain, python_arguments)?,
        Language::Js => componentize(project, &toolchain, js_arguments)?,
    };
    identify(&component).and_then(|found| found.require(project.kind)).map_err(|wrong| {
        Diagnostic { message: format!("the build is of no use: {}", wrong.message), ..wrong }
    })?;
    component.extend(STAMP);
    disk::replace(&path, &component, 0o644)
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Binary::new(&project.name, component))
}

fn compile_rust(cargo: &Toolchain) -> Result<Vec<u8>> {
    if cargo.lacks_rust_target() {
        let lacking = format!("this Rust has no {RUST_TARGET} target");
        let lacking = Diagnostic::error(Code::ToolchainMissing, lacking);
        return Err(lacking.help(format!("run `rustup target add {RUST_TARGET}`")).into());
    }
    let mut command = cargo.command();
    command.args(["build", "--release", "--lib", "--target", RUST_TARGET]);
    command.arg("--message-format=json-render-diagnostics").stdout(Stdio::piped());
    let module = built_module(&cargo.run(&mut command)?).ok_or_else(|| {
        Diagnostic::error(Code::BuildFailed, "cargo built no WebAssembly module")
            .help("Cargo.toml needs `crate-type = [\"cdylib\"]` under `[lib]`")
    })?;
    let encoder = wit_component::ComponentEncoder::default().validate(true);
    let component = encoder.module(&fs::read(module)?).and_then(|mut encoder| encoder.encode());
    component.map_err(|error| {
        Diagnostic::error(Code::BuildFailed, format!("the module makes no component: {error:#}"))
            .into()
    })
}

/// The last module among Cargo's messages, which is the project's own.
fn built_module(messages: &[u8]) -> Option<PathBuf> {
    let messages = messages.rsplit(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<Value>);
    let mut files = messages.flat_map(|message| {
        serde_json::from_value::<Vec<PathBuf>>(message["filenames"].clone()).unwrap_or_default()
    });
    files.find(|file| file.extension().is_some_and(|extension| extension == "wasm"))
}

/// What an interpreted language's toolchain is asked for.
#[derive(Clone, Copy)]
enum Product {
    Bindings,
    Component,
}

/// Adds the arguments that make a product of the world in `wit`, at `out`.
type Arguments = fn(command: &mut Command, product: Product, wit: &Path, out: &Path);

fn python_arguments(command: &mut Command, product: Product, wit: &Path, out: &Path) {
    command.args(["--quiet", "--world", "plugin", "--wit-path"]).arg(wit);
    match product {
        Product::Bindings => command.arg("bindings"),
        Product::Component => {
            command.args(["componentize", "plugin", "-p", ".", "-p", "sdk/python", "--output"])
        }
    };
    command.arg(out);
}

fn js_arguments(command: &mut Command, product: Product, wit: &Path, out: &Path) {
    match product {
        Product::Bindings => command.arg("guest-types").arg(wit).arg("--quiet"),
        Product::Component => command
            .args(["componentize", "plugin.js", "--backend", "qjs", "--backend-qjs-disable-async"])
            .stdout(Stdio::null())
            .arg("--wit")
            .arg(wit),
    };
    command.args(["--world-name", "plugin", "-o"]).arg(out);
}

fn componentize(project: &Project, toolchain: &Toolchain, arguments: Arguments) -> Result<Vec<u8>> {
    let make = |product, items: &str, out: &Path| {
        let wit = world_with(items, &project.dir)?;
        let mut command = toolchain.command();
        arguments(&mut command, product, wit.path(), &std::path::absolute(out)?);
        toolchain.run(&mut command)
    };
    let bindings = project.dir.join("sdk/bindings");
    if !bindings.exists() {
        make(Product::Bindings, EVERYTHING, &bindings)?;
    }
    let scratch = TempDir::new()?;
    let out = scratch.path().join("plugin.wasm");
    make(Product::Component, &world_items(project), &out).map_err(with_hint_on_uses)?;
    fs::read(&out).context("the toolchain wrote no component")
}

/// An interface that is not in the world fails as a missing module, which says little.
fn with_hint_on_uses(error: anyhow::Error) -> anyhow::Error {
    let hint = "if a module of the contract was not found, add it to `uses` in plugin.toml";
    error.downcast::<Diagnostic>().map_or_else(|other| other, |failed| failed.help(hint).into())
}

/// These toolchains import all that a world names, so it names only what the project uses.
fn world_items(project: &Project) -> String {
    let (exports, direction): (&[&str], _) = match project.kind {
        Role::Codec => (&["wire", "harness"], "export"),
        Role::Predicate => (&["condition"], "import"),
        Role::Hook => (&["handler"], "import"),
    };
    let mut items = BTreeSet::from([("import", "log")]);
    items.extend(exports.iter().map(|name| ("export", *name)));
    items.extend(project.uses.iter().map(|name| (direction, name.as_str())));
    items
        .iter()
        .map(|(direction, name)| format!("{direction} style:plugin/{name}@1.0.0;"))
        .collect()
}

/// A WIT package with the one world `plugin`, which depends on the project's copy of the contract.
fn world_with(items: &str, project: &Path) -> Result<TempDir> {
    let wit = TempDir::new()?;
    let world = format!("package style:guest; world plugin {{ {items} }}");
    sdk::create(&wit.path().join("world.wit"), &world)?;
    for entry in project.join("wit").read_dir()? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "wit") {
            let copy = wit.path().join("deps/style").join(entry.file_name());
            sdk::create(&copy, &fs::read_to_string(entry.path())?)?;
        }
    }
    Ok(wit)
}
