//! The codecs of a home.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use style_engine::harness::Catalog;
use style_engine::plugin::Binary;
use style_install::Workspace;
use style_store::{Home, Installation};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{head, suggest};
use style_wasm::{CodecSource, ComponentFile, LoadedCodec};

use super::inspect;
use super::inspect::Line;
use crate::cli::args::Consent;
use crate::cli::console::{Console, Ending};
use crate::cli::table::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Table, paint};

pub(super) fn add(
    file: &Path,
    consent: &Consent,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Ending> {
    let Workspace { home, registry, .. } = workspace;
    let candidate = ComponentFile::new(ComponentFile::read(file)?)?;
    let known = candidate.load_codec(registry)?;
    if let Some(clash) = registry.name_conflict(&known) {
        return Err(Diagnostic::error(Code::CodecNameTaken, clash).into());
    }
    let id = &known.manifest.id;
    let earlier = registry.source(id)?;
    let earlier_digest = earlier.as_ref().map(digest).transpose()?;
    let is_added = earlier.as_ref().is_some_and(CodecSource::is_added);
    let mut result = inspect::to_json(&candidate, Some(&known))?;
    let is_there = is_added && earlier_digest.as_ref() == Some(&candidate.binary.digest);
    result["changed"] = (!is_there).into();
    if is_there {
        console.result = result;
        console.say(format!("The codec {id} is already added."));
        return Ok(Ending::Done);
    }

    console.preview(paint(BOLD, format!("Add the codec {id} ({})", known.manifest.title)));
    let mut lines = vec![("sha256", candidate.binary.digest.clone())];
    let whose = if is_added { "the one added before" } else { "the bundled one" };
    lines.extend(earlier_digest.map(|digest| ("replaces", format!("{whose}, {digest}"))));
    lines.iter().for_each(|line| console.preview(format!("  {}", inspect::render(line))));
    preview_access(&known, registry.get(id).ok().filter(|_| earlier.is_some()), console)?;
    console.preview("It sees every event of its harness and words every reply, so the rules hold only if it is honest.");
    if !consent.yes {
        console.confirm("Add it?")?;
    }
    let _exclusive =
        home.exclusive().with_context(|| format!("cannot write to {}", home.root.display()))?;
    registry.add(&known)?;
    console.result = result;
    console.say(match places_that_use(id, home).as_slice() {
        [] => format!("Added. `style link DIR --harness {id}` puts a package in force there."),
        places => format!("Added. {}", advice_to_sync(places)),
    });
    Ok(Ending::Done)
}

/// Marks what the codec that is replaced did not ask for.
fn preview_access(
    known: &LoadedCodec,
    replaced: Option<&LoadedCodec>,
    console: &Console,
) -> Result<()> {
    let lines_of = |known: &LoadedCodec| known.codec.access().map(inspect::access_lines);
    let before: Option<Vec<Line>> = replaced.map(lines_of).transpose()?;
    for line in lines_of(known)? {
        let is_new = before.as_ref().is_some_and(|before| !before.contains(&line));
        let mark = if is_new { paint(CAUTION.bold(), " (new)") } else { String::new() };
        console.preview(format!("  {}{mark}", inspect::render(&line)));
    }
    Ok(())
}

pub(super) fn remove(
    name: &str,
    consent: &Consent,
    workspace: &Workspace,
    console: &mut Console,
) -> Result<Ending> {
    let Workspace { home, registry, .. } = workspace;
    // One that does not load can be removed too, but only by its id.
    let id = registry.get(name).map_or(name.to_lowercase(), |known| known.manifest.id.clone());
    let source = match registry.source(&id)? {
        Some(source) if source.is_added() => source,
        Some(_) => {
            let message = format!("the codec `{id}` is bundled, and cannot be removed");
            return Err(Diagnostic::error(Code::CodecNotAdded, message).into());
        }
        None => {
            let missing =
                Diagnostic::error(Code::CodecNotAdded, format!("there is no codec `{name}`"));
            return Err(missing.help(suggest(name, &registry.ids())).into());
        }
    };
    let (places, has_successor) = (places_that_use(&id, home), CodecSource::bundled(&id).is_some());
    console.preview(paint(BOLD, format!("Remove the codec {id}, {}", digest(&source)?)));
    if has_successor {
        console.preview("The bundled one takes its place.");
    } else if !places.is_empty() {
        let message =
            format!("without its codec, the hooks of {id} stay wired and enforce nothing");
        let help = "run `style uninstall` there first, which needs the codec";
        console.preview(paint(CAUTION, format!("It is in use in {}.", style_text::list(&places))));
        console.report([Diagnostic::warning(Code::CodecInUse, message).help(help)]);
    }
    if !consent.yes {
        console.confirm("Remove it?")?;
    }
    let _exclusive =
        home.exclusive().with_context(|| format!("cannot write to {}", home.root.display()))?;
    registry.remove(&source)?;
    console.result = json!({"id": id, "used_in": places});
    console.say(match has_successor && !places.is_empty() {
        true => format!("Removed. {}", advice_to_sync(&places)),
        false => "Removed.".into(),
    });
    Ok(Ending::Done)
}

pub(super) fn list(workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    let registry = &workspace.registry;
    let mut table = Table::new(&["codec", "harness", "origin", "sha256"]);
    let mut codecs = Vec::new();
    for id in registry.ids() {
        let (source, known) = (registry.source(id).ok().flatten(), registry.get(id));
        let is_bundled = source.as_ref().is_some_and(|source| !source.is_added());
        let origin = if is_bundled { "bundled" } else { "added" };
        let replaces_bundled = !is_bundled && CodecSource::bundled(id).is_some();
        let sha256 = source.and_then(|source| digest(&source).ok());
        let title = known.as_ref().ok().map(|known| known.manifest.title.as_str());
        let problem = known.as_ref().err().map(|error| format!("{error:#}"));
        let cells = vec![
            (PLAIN, id.into()),
            title.map_or((BAD, "does not load".into()), |title| (PLAIN, title.into())),
            (if is_bundled { PLAIN } else { GOOD }, origin.into()),
            (DIM, head(sha256.as_deref().unwrap_or("-"), 16).into()),
        ];
        let note = replaces_bundled.then(|| "in place of the bundled one".into());
        table.row(cells, note.into_iter().chain(problem.clone()));
        codecs.push(json!({
            "id": id,
            "title": title,
            "origin": origin,
            "replaces_bundled": replaces_bundled,
            "sha256": sha256,
            "problem": problem,
        }));
    }
    console.say(table.render());
    console.result = json!({"codecs": Value::from(codecs)});
    Ok(Ending::Done)
}

fn digest(source: &CodecSource) -> Result<String> {
    Ok(Binary::new(&source.id, source.bytes()?.into()).digest)
}

/// The scopes that have rules installed for the harness, in words.
fn places_that_use(harness: &str, home: &Home) -> Vec<String> {
    let all = Installation::of_user(home).into_iter().chain(Installation::all(home));
    let using = all.filter(|one| one.lock.harnesses().contains(harness));
    let words = |one: Installation| match one.place.root {
        Some(root) => format!("the project at {}", root.display()),
        None => "user scope".into(),
    };
    using.map(words).collect()
}

fn advice_to_sync(places: &[String]) -> String {
    paint(
        PLAIN,
        format!("Its wiring may differ, so run `style sync` in {}.", style_text::list(places)),
    )
}
