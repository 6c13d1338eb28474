//! What a plugin is, and what it asks for.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use style_engine::harness::DeclaredAccess;
use style_install::Workspace;
use style_text::list;
use style_wasm::{ComponentFile, LoadedCodec};

use crate::cli::console::{Console, Ending};
use crate::cli::table::{BOLD, PLAIN, paint};

pub(super) type Line = (&'static str, String);

pub(super) fn run(file: &Path, workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    let candidate = ComponentFile::new(ComponentFile::read(file)?)?;
    let known =
        candidate.is_codec().then(|| candidate.load_codec(&workspace.registry)).transpose()?;
    let ComponentFile { binary, info } = &candidate;
    let mut lines = vec![
        ("kind", list(&info.roles)),
        ("interface", format!("style:plugin@{}", info.version)),
        ("size", format!("{} bytes", binary.bytes.len())),
        ("sha256", binary.digest.clone()),
    ];
    lines.extend((!info.optional.is_empty()).then(|| ("optional", list(&info.optional))));
    lines.extend(info.imports.iter().map(|import| ("imports", import_in_words(import))));
    let wasi = "WASI, and gets no files, network or environment through it";
    lines.extend((!info.wasi.is_empty()).then(|| ("imports", wasi.into())));
    match &known {
        Some(known) => {
            lines.insert(
                1,
                ("harness", format!("{} ({})", known.manifest.id, known.manifest.title)),
            );
            lines.extend(access_lines(known.codec.access()?));
        }
        None if info.imports.is_empty() => lines.push(("imports", "nothing of style's".into())),
        None => {}
    }
    lines.iter().for_each(|line| console.say(render(line)));
    console.result = to_json(&candidate, known.as_ref())?;
    Ok(Ending::Done)
}

pub(super) fn render((label, text): &Line) -> String {
    format!("{} {}", paint(BOLD, format!("{label:9}")), paint(PLAIN, text))
}

fn import_in_words(import: &str) -> String {
    match import {
        "files" => "files: it reads those that a package grants with `allow.read`".into(),
        "state" => "state: it keeps some if a package grants `allow.state`".into(),
        other => other.into(),
    }
}

/// All that the host would do for a codec.
pub(super) fn access_lines(access: &DeclaredAccess) -> Vec<Line> {
    let DeclaredAccess { config, reads, variables, runs } = access;
    let config = config
        .iter()
        .map(|path| ("writes", format!("{path} (hooks and settings; it also reads there)")));
    let reads = reads.iter().cloned().chain(["the transcript that an event names".into()]);
    let variables = variables.iter().map(|name| format!("the variable {name}"));
    let reads = reads.chain(variables).map(|what| ("reads", what));
    config.chain(reads).chain(runs.iter().map(|run| ("runs", run.to_string()))).collect()
}

pub(super) fn to_json(
    ComponentFile { binary, info }: &ComponentFile,
    codec: Option<&LoadedCodec>,
) -> Result<Value> {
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
        json["access"] = json!(codec.access()?);
    }
    Ok(json)
}
