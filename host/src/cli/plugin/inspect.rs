//! `style plugin inspect`: what a plugin is, and what it asks for.

use serde_json::{Value, json};
use style_engine::harness::DeclaredAccess;
use style_engine::plugin::Binary;
use style_install::{Workspace, component_source};
use style_text::diagnostic::Diagnostic;
use style_text::list;
use style_wasm::{ComponentFile, LoadedCodec};

use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::table::{BOLD, PLAIN, paint};

pub(super) type LabelledLine = (&'static str, String);

pub(super) fn run(source: &str, workspace: &Workspace, console: &mut Console) -> CommandResult {
    let file = ComponentFile::new(component_source::fetch(source)?)?;
    tracing::debug!(
        name = file.binary.name,
        roles = list(&file.info.roles),
        "identified a component"
    );
    let codec = if file.is_codec() { Some(file.load_codec(&workspace.registry)?) } else { None };
    for line in describe(&file, codec.as_ref())? {
        console.say(render(&line));
    }
    console.result = to_json(&file, codec.as_ref())?;
    Ok(Ending::Done)
}

fn describe(
    ComponentFile { binary, info }: &ComponentFile,
    codec: Option<&LoadedCodec>,
) -> Result<Vec<LabelledLine>, Diagnostic> {
    let mut lines = vec![("kind", list(&info.roles))];
    if let Some(LoadedCodec { manifest, .. }) = codec {
        lines.push(("harness", format!("{} ({})", manifest.id, manifest.title)));
    }
    lines.push(("interface", format!("style:plugin@{}", info.version)));
    lines.push(("size", format!("{} bytes", binary.bytes.len())));
    lines.push(("sha256", binary.digest.clone()));
    if !info.optional.is_empty() {
        lines.push(("optional", list(&info.optional)));
    }
    for import in &info.imports {
        lines.push(("imports", import_in_words(import).into()));
    }
    if !info.wasi.is_empty() {
        let text = "WASI, and gets no files, network or environment through it";
        lines.push(("imports", text.into()));
    }
    if let Some(codec) = codec {
        lines.extend(access_lines(codec)?);
    } else if info.imports.is_empty() {
        lines.push(("imports", "nothing of style's".into()));
    }
    Ok(lines)
}

pub(super) fn render((label, text): &LabelledLine) -> String {
    format!("{} {}", paint(BOLD, format!("{label:9}")), paint(PLAIN, text))
}

fn import_in_words(import: &str) -> &str {
    match import {
        "files" => "files: it reads those that a package grants with `allow.read`",
        "state" => "state: it keeps some if a package grants `allow.state`",
        other => other,
    }
}

/// All that the host would do for a codec.
pub(super) fn access_lines(loaded: &LoadedCodec) -> Result<Vec<LabelledLine>, Diagnostic> {
    let DeclaredAccess { config, reads, variables, runs } = loaded.codec.access()?;
    let mut lines = Vec::new();
    for path in config {
        lines.push(("writes", format!("{path} (hooks and settings; it also reads there)")));
    }
    for path in reads {
        lines.push(("reads", path.clone()));
    }
    lines.push(("reads", "the transcript that an event names".into()));
    for name in variables {
        lines.push(("reads", format!("the variable {name}")));
    }
    for run in runs {
        lines.push(("runs", run.to_string()));
    }
    if let Some(shim) = &loaded.manifest.shim {
        let digest = Binary::new("shim", shim.as_bytes().into()).digest;
        let text =
            format!("a program that the harness runs as you, outside any sandbox ({digest})");
        lines.push(("shim", text));
    }
    Ok(lines)
}

pub(super) fn to_json(
    ComponentFile { binary, info }: &ComponentFile,
    codec: Option<&LoadedCodec>,
) -> Result<Value, Diagnostic> {
    let mut json = json!({
        "kind": info.roles.first(),
        "kinds": info.roles,
        "interface": info.version.to_string(),
        "size": binary.bytes.len(),
        "sha256": binary.digest,
        "optional": info.optional,
        "imports": info.imports,
        "wasi": info.wasi,
    });
    if let Some(LoadedCodec { codec, manifest, .. }) = codec {
        json["id"] = json!(manifest.id);
        json["title"] = json!(manifest.title);
        json["shim"] = json!(manifest.shim);
        json["access"] = json!(codec.access()?);
    }
    Ok(json)
}
