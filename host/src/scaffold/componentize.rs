//! Components of Python and JavaScript, whose toolchains are given a WIT world to implement.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use style_engine::plugin::Role;
use style_text::diagnostic::{Code, Diagnostic};
use tempfile::TempDir;

use super::project::PluginProject;
use super::sdk;
use super::toolchain::Toolchain;
use crate::errors::failed_because;

/// The bindings are for the editor, so their world has every interface.
const ALL_INTERFACES: &str = "include style:plugin/predicate@1.0.0; \
    include style:plugin/hook@1.0.0; include style:plugin/full-codec@1.0.0;";

/// What a toolchain is asked for.
#[derive(Clone, Copy)]
pub(super) enum Product {
    Bindings,
    Component,
}

/// Adds the arguments that make a product of the world in `wit`, at `out`.
type AddArguments = fn(command: &mut Command, product: Product, wit: &Path, out: &Path);

pub(super) fn python_arguments(command: &mut Command, product: Product, wit: &Path, out: &Path) {
    command.args(["--quiet", "--world", "plugin", "--wit-path"]).arg(wit);
    match product {
        Product::Bindings => command.arg("bindings"),
        Product::Component => {
            command.args(["componentize", "plugin", "-p", ".", "-p", "sdk/python", "--output"])
        }
    };
    command.arg(out);
}

pub(super) fn js_arguments(command: &mut Command, product: Product, wit: &Path, out: &Path) {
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

/// Also writes the project's bindings, if it has none.
pub(super) fn componentize(
    project: &PluginProject,
    toolchain: &Toolchain,
    add_arguments: AddArguments,
) -> Result<Vec<u8>, Diagnostic> {
    let bindings = project.dir.join("sdk/bindings");
    if !bindings.exists() {
        make(Product::Bindings, &bindings, project, toolchain, add_arguments)?;
    }
    let scratch = TempDir::new()?;
    let out = scratch.path().join("plugin.wasm");
    make(Product::Component, &out, project, toolchain, add_arguments).map_err(with_hint_on_uses)?;
    fs::read(&out).map_err(|error| failed_because("the toolchain wrote no component", &error))
}

fn make(
    product: Product,
    out: &Path,
    project: &PluginProject,
    toolchain: &Toolchain,
    add_arguments: AddArguments,
) -> Result<(), Diagnostic> {
    let wit = match product {
        Product::Bindings => wit_package(ALL_INTERFACES, &project.dir)?,
        Product::Component => wit_package(&used_interfaces(project), &project.dir)?,
    };
    let mut command = toolchain.command();
    add_arguments(&mut command, product, wit.path(), &std::path::absolute(out)?);
    toolchain.run(&mut command)?;
    Ok(())
}

/// An interface that is not in the world fails as a missing module, which says little.
fn with_hint_on_uses(error: Diagnostic) -> Diagnostic {
    if error.code != Code::BuildFailed {
        return error;
    }
    error.help("if a module of the contract was not found, add it to `uses` in plugin.toml")
}

/// These toolchains import all that a world names, so it names only what the project uses.
fn used_interfaces(project: &PluginProject) -> String {
    let (exports, direction_of_optional): (&[&str], _) = match project.kind {
        Role::Codec => (&["wire", "harness"], "export"),
        Role::Predicate => (&["condition"], "import"),
        Role::Hook => (&["handler"], "import"),
    };
    let mut items = BTreeSet::from([("import", "log")]);
    items.extend(exports.iter().map(|name| ("export", *name)));
    items.extend(project.uses.iter().map(|name| (direction_of_optional, name.as_str())));
    items
        .iter()
        .map(|(direction, name)| format!("{direction} style:plugin/{name}@1.0.0;"))
        .collect()
}

/// A WIT package with the one world `plugin`, which depends on the project's copy of the contract.
fn wit_package(world_items: &str, project: &Path) -> Result<TempDir, Diagnostic> {
    let wit = TempDir::new()?;
    let world = format!("package style:guest; world plugin {{ {world_items} }}");
    sdk::create_file(&wit.path().join("world.wit"), &world)?;
    for entry in project.join("wit").read_dir()? {
        let entry = entry?;
        if entry.path().extension() == Some(OsStr::new("wit")) {
            let copy = wit.path().join("deps/style").join(entry.file_name());
            sdk::create_file(&copy, &fs::read_to_string(entry.path())?)?;
        }
    }
    Ok(wit)
}
