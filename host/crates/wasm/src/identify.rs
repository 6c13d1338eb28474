//! Tells what a file is from its outermost sections, which costs far less than compiling it.

use semver::Version;
use style_engine::plugin::Role;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{Vocabulary, list};
use wasmparser::{BinaryReaderError, Chunk, Parser, Payload};

const PACKAGE_PREFIX: &str = "style:plugin/";
const VERSION: Version = Version::new(1, 0, 0);
const MAGIC: &[u8] = b"\0asm";
const HEADER_BYTES: usize = 8;

#[derive(Debug)]
pub struct ComponentInfo {
    /// Never empty. One component may be both a predicate and a hook.
    pub roles: Vec<Role>,
    pub version: Version,
    /// The interfaces of ours that it exports beyond what its roles need, such as `cases`.
    pub optional: Vec<String>,
    /// Of `log`, `files` and `state`.
    pub imports: Vec<String>,
    /// The WASI interfaces that it imports, by their full names.
    pub wasi: Vec<String>,
}

impl ComponentInfo {
    pub fn require(&self, role: Role) -> Result<(), Diagnostic> {
        if self.roles.contains(&role) {
            return Ok(());
        }
        Err(wrong_world(&format!("it is a {}, not a {role}", list(&self.roles))))
    }

    fn add_import(&mut self, import: &str) -> Result<(), Diagnostic> {
        match our_interface(import) {
            Some(("types", _)) => {}
            Some((name, _)) if self.roles.iter().all(|role| role.imports().contains(&name)) => {
                self.imports.push(name.into());
            }
            None if import.starts_with("wasi:") && import.contains("@0.2.") => {
                self.wasi.push(import.into());
            }
            _ => return Err(not_offered(import, self.roles[0])),
        }
        Ok(())
    }
}

/// With the file's name in the error.
pub(crate) fn identify_file(name: &str, bytes: &[u8]) -> Result<ComponentInfo, Diagnostic> {
    identify(bytes).map_err(|why| about_file(name, why))
}

pub(crate) fn about_file(name: &str, why: Diagnostic) -> Diagnostic {
    Diagnostic { message: format!("`{name}`: {}", why.message), ..why }
}

pub fn identify(bytes: &[u8]) -> Result<ComponentInfo, Diagnostic> {
    check_header(bytes)?;
    let outline = Outline::of(bytes)?;
    for name in outline.exports.iter().chain(&outline.imports) {
        if let Some((_, version)) = our_interface(name) {
            check_version(version)?;
        }
    }

    let mut exported: Vec<&str> =
        outline.exports.iter().filter_map(|name| Some(our_interface(name)?.0)).collect();
    let mut roles = Role::ALL.to_vec();
    roles.retain(|role| role.exports().iter().all(|needed| exported.contains(needed)));
    if roles.is_empty() {
        return Err(no_role(&outline.exports));
    }
    exported.retain(|name| !roles.iter().any(|role| role.exports().contains(name)));

    let mut info = ComponentInfo {
        roles,
        version: VERSION,
        optional: exported.into_iter().map(String::from).collect(),
        imports: Vec::new(),
        wasi: Vec::new(),
    };
    for import in outline.imports {
        info.add_import(import)?;
    }
    Ok(info)
}

fn check_header(bytes: &[u8]) -> Result<(), Diagnostic> {
    if bytes.is_empty() {
        return Err(not_wasm("it is empty, and so not WebAssembly"));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(not_wasm("it is a Git LFS pointer, not WebAssembly").help("run `git lfs pull`"));
    }
    if !bytes.starts_with(MAGIC) && !MAGIC.starts_with(bytes) {
        return Err(
            not_wasm("it is not WebAssembly").help("`style plugin build` makes a component")
        );
    }
    if bytes.len() < HEADER_BYTES {
        return Err(truncated(bytes));
    }
    if Parser::is_core_wasm(bytes) {
        let message = "it is a core WebAssembly module, not a component";
        return Err(Diagnostic::error(Code::PluginCoreModule, message)
            .help("`style plugin build` or `wasm-tools component new` wraps one"));
    }
    Ok(())
}

/// The names that a component imports and exports.
#[derive(Default)]
struct Outline<'a> {
    imports: Vec<&'a str>,
    exports: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    fn of(bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        let mut outline = Self::default();
        let mut parser = Parser::new(0);
        let mut at = 0;
        loop {
            let rest = bytes.get(at..).ok_or_else(|| truncated(bytes))?;
            let Chunk::Parsed { consumed, payload } =
                parser.parse(rest, rest.is_empty()).map_err(damaged)?
            else {
                return Err(truncated(bytes));
            };
            at += consumed;
            match payload {
                Payload::ComponentImportSection(imports) => {
                    for import in imports {
                        outline.imports.push(import.map_err(damaged)?.name.name);
                    }
                }
                Payload::ComponentExportSection(exports) => {
                    for export in exports {
                        outline.exports.push(export.map_err(damaged)?.name.name);
                    }
                }
                Payload::ModuleSection { unchecked_range, .. }
                | Payload::ComponentSection { unchecked_range, .. } => at += unchecked_range.len(),
                Payload::End(_) => return Ok(outline),
                _ => {}
            }
        }
    }
}

/// The interface and the version in `style:plugin/INTERFACE@VERSION`.
fn our_interface(name: &str) -> Option<(&str, &str)> {
    let rest = name.strip_prefix(PACKAGE_PREFIX)?;
    Some(rest.split_once('@').unwrap_or((rest, "")))
}

fn check_version(found: &str) -> Result<(), Diagnostic> {
    let (which, help) = match Version::parse(found) {
        Ok(version) if version == VERSION => return Ok(()),
        Ok(version) if version > VERSION => ("a newer", "upgrade style"),
        _ => ("an unsupported", "build it again, against the current WIT"),
    };
    let message = format!(
        "it was built for {which} interface, style:plugin@{found}, and this version of style has {VERSION}"
    );
    Err(Diagnostic::error(Code::PluginInterfaceVersion, message).help(help))
}

fn no_role(exports: &[&str]) -> Diagnostic {
    let found = match exports {
        [] => "nothing, as when a file has lost its end".into(),
        _ => list(exports.iter().take(5).map(|name| format!("`{name}`"))),
    };
    let needs =
        Role::ALL.iter().map(|role| format!("a {role} exports {}", role.exports().join(" and ")));
    wrong_world(&format!("it exports {found}"))
        .help(format!("of style:plugin@{VERSION}, {}", list(needs)))
}

fn not_wasm(message: &str) -> Diagnostic {
    Diagnostic::error(Code::PluginNotWasm, message)
}

fn wrong_world(why: &str) -> Diagnostic {
    Diagnostic::error(
        Code::PluginWrongWorld,
        format!("it is a component of the wrong world: {why}"),
    )
}

fn not_offered(import: &str, role: Role) -> Diagnostic {
    let message = format!("it imports `{import}`, which style does not offer to a {role}");
    let offered = list(role.imports().iter().chain(&["WASI 0.2"]));
    Diagnostic::error(Code::PluginImport, message).help(format!("it may import {offered}"))
}

fn truncated(bytes: &[u8]) -> Diagnostic {
    let message = format!("it is truncated: the file is cut off after {} bytes", bytes.len());
    Diagnostic::error(Code::PluginTruncated, message).help("copy or build it again")
}

fn damaged(error: BinaryReaderError) -> Diagnostic {
    let message = format!("it is damaged at byte {}: {}", error.offset(), error.message());
    Diagnostic::error(Code::PluginDamaged, message).help("copy or build it again")
}

#[cfg(test)]
mod tests {
    use super::*;

    const BRANCH: &[u8] = include_bytes!("../prebuilt/branch.wasm");

    #[test]
    fn a_component_is_known_by_its_exports_and_imports() {
        let info = identify(BRANCH).unwrap();
        assert_eq!(info.roles, [Role::Predicate]);
        assert!(info.imports.contains(&"files".into()));
        assert_eq!(info.require(Role::Codec).unwrap_err().code, Code::PluginWrongWorld);
    }

    #[test]
    fn each_kind_of_wrong_file_has_its_code() {
        for (bytes, code) in [
            (&b""[..], Code::PluginNotWasm),
            (b"version https://git-lfs.github.com/spec/v1", Code::PluginNotWasm),
            (b"#!/bin/sh", Code::PluginNotWasm),
            (b"\0as", Code::PluginTruncated),
            (b"\0asm\x01\0\0\0", Code::PluginCoreModule),
            (&BRANCH[..HEADER_BYTES], Code::PluginWrongWorld),
            (&BRANCH[..BRANCH.len() / 2], Code::PluginTruncated),
        ] {
            assert_eq!(identify(bytes).unwrap_err().code, code, "{} bytes", bytes.len());
        }
    }

    #[test]
    fn only_this_version_of_the_interface_is_taken() {
        assert!(check_version("1.0.0").is_ok());
        for (version, words) in
            [("1.1.0", "a newer"), ("0.9.0", "unsupported"), ("", "unsupported")]
        {
            assert!(check_version(version).unwrap_err().message.contains(words), "{version}");
        }
    }
}
