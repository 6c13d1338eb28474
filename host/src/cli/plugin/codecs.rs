//! `style plugin remove` and `list`: the codecs of a home.

use std::fs::File;

use serde_json::json;
use style_engine::harness::Catalog;
use style_install::Workspace;
use style_store::{Home, Installation};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{head, suggest};
use style_wasm::{CodecSource, Registry};

use crate::cli::args::Consent;
use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::table::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Table, paint};
use crate::errors::cannot;

pub(super) fn remove(
    name: &str,
    consent: &Consent,
    workspace: &Workspace,
    console: &mut Console,
) -> CommandResult {
    let Workspace { home, registry, .. } = workspace;
    let (id, source) = find_added(name, registry)?;
    let scopes = scopes_that_use(&id, home);
    let has_bundled = CodecSource::bundled(&id).is_some();
    tracing::debug!(codec = id, scopes = scopes.len(), has_bundled, "found the codec to remove");
    console.preview(paint(BOLD, format!("Remove the codec {id}, {}", source.sha256()?)));
    if has_bundled {
        console.preview("The bundled one takes its place.");
    } else if !scopes.is_empty() {
        let message =
            format!("without its codec, the hooks of {id} stay wired and enforce nothing");
        let help = "run `style uninstall` there first, which needs the codec";
        console.preview(paint(CAUTION, format!("It is in use in {}.", style_text::list(&scopes))));
        console.report_one(Diagnostic::warning(Code::CodecInUse, message).help(help));
    }
    if !consent.yes {
        console.confirm("Remove it?")?;
    }

    let _lock = lock(home)?;
    registry.remove(&source)?;
    console.result = json!({"id": id, "used_in": scopes});
    if has_bundled && !scopes.is_empty() {
        console.say(format!("Removed. {}", advice_to_sync(&scopes)));
    } else {
        console.say("Removed.");
    }
    Ok(Ending::Done)
}

/// The id and the bytes of a codec that the user has added.
fn find_added(name: &str, registry: &Registry) -> Result<(String, CodecSource), Diagnostic> {
    // A codec that does not load can be removed too, but only by its id.
    let id = match registry.get(name) {
        Ok(codec) => codec.manifest.id.clone(),
        Err(_) => name.to_lowercase(),
    };
    let Some(source) = registry.source(&id)? else {
        return Err(Diagnostic::error(Code::CodecNotAdded, format!("there is no codec `{name}`"))
            .help(suggest(name, &registry.ids())));
    };
    if !source.is_added() {
        let message = format!("the codec `{id}` is bundled, and cannot be removed");
        return Err(Diagnostic::error(Code::CodecNotAdded, message));
    }
    Ok((id, source))
}

/// A row of `style plugin list`, and its JSON.
#[derive(serde::Serialize)]
struct ListedCodec<'a> {
    id: &'a str,
    /// Absent if the codec does not load.
    title: Option<&'a str>,
    origin: &'static str,
    replaces_bundled: bool,
    sha256: Option<String>,
    problem: Option<String>,
}

impl<'a> ListedCodec<'a> {
    const BUNDLED: &'static str = "bundled";

    fn new(id: &'a str, registry: &'a Registry) -> Self {
        let (is_bundled, sha256) = match registry.source(id) {
            Ok(Some(source)) => (!source.is_added(), source.sha256().ok()),
            Ok(None) | Err(_) => (false, None),
        };
        let (title, problem) = match registry.manifest(id) {
            Ok(manifest) => (Some(manifest.title.as_str()), None),
            Err(error) => (None, Some(error.to_string())),
        };
        let origin = if is_bundled { Self::BUNDLED } else { "added" };
        let replaces_bundled = !is_bundled && CodecSource::bundled(id).is_some();
        Self { id, title, origin, replaces_bundled, sha256, problem }
    }

    fn add_to(&self, table: &mut Table) {
        let cells = vec![
            (PLAIN, self.id.into()),
            match self.title {
                Some(title) => (PLAIN, title.into()),
                None => (BAD, "does not load".into()),
            },
            (if self.origin == Self::BUNDLED { PLAIN } else { GOOD }, self.origin.into()),
            (DIM, head(self.sha256.as_deref().unwrap_or("-"), 16).into()),
        ];
        let mut notes = Vec::new();
        if self.replaces_bundled {
            notes.push("in place of the bundled one".into());
        }
        notes.extend(self.problem.clone());
        table.row(cells, notes);
    }
}

pub(super) fn list(workspace: &Workspace, console: &mut Console) -> CommandResult {
    let mut table = Table::new(&["codec", "harness", "origin", "sha256"]);
    let mut codecs = Vec::new();
    for id in workspace.registry.ids() {
        let codec = ListedCodec::new(id, &workspace.registry);
        tracing::debug!(codec = id, loads = codec.problem.is_none(), "examined a codec");
        codec.add_to(&mut table);
        codecs.push(codec);
    }
    console.say(table.render());
    console.result = json!({"codecs": codecs});
    Ok(Ending::Done)
}

pub(super) fn lock(home: &Home) -> Result<File, Diagnostic> {
    home.exclusive().map_err(|error| cannot("write to", &home.root, &error))
}

/// The scopes that have rules installed for the harness, in words.
pub(super) fn scopes_that_use(harness: &str, home: &Home) -> Vec<String> {
    let mut scopes = Vec::new();
    for installation in Installation::of_user(home).into_iter().chain(Installation::all(home)) {
        if installation.lock.harnesses().contains(harness) {
            scopes.push(match installation.place.root {
                Some(root) => format!("the project at {}", root.display()),
                None => "user scope".into(),
            });
        }
    }
    scopes
}

pub(super) fn advice_to_sync(scopes: &[String]) -> String {
    let scopes = style_text::list(scopes);
    paint(PLAIN, format!("Its wiring may differ, so run `style sync` in {scopes}."))
}
