//! `style import`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use style_import::{FileResult, Format, Status};
use style_install::Workspace;
use style_sys::disk::real_path;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{Vocabulary, counted, list, printable, shell_word};

use super::console::{Console, Ending};
use super::table::{BAD, CAUTION, GOOD, PLAIN, Table};

#[derive(clap::Args)]
pub(super) struct Args {
    /// hookify's rules, or oh-my-pi's TTSR rules
    #[arg(value_parser = PossibleValuesParser::new(Format::words()).try_map(format))]
    format: Format,
    /// A rule file, a directory of them, or a project that has some
    path: PathBuf,
    /// Where to write the package, which is named after this directory
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

fn format(word: String) -> Result<Format, &'static str> {
    Format::from_word(&word).ok_or("unknown format")
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> Result<Ending> {
    let name = package_name(&args.out).unwrap_or_else(|| format!("{}-rules", args.format));
    let import = style_import::run(args.format, &args.path, &name, &workspace.registry)?;
    if !import.files.is_empty() {
        style_import::save(&import.files, &args.out).map_err(Diagnostic::from)?;
    }
    let rules: Vec<_> = import.outcomes.iter().map(to_json).collect();
    let files: Vec<_> = import
        .files
        .keys()
        .map(|path| args.out.join(path).to_string_lossy().into_owned())
        .collect();
    console.result = json!({"name": name, "files": files, "rules": rules});
    console.say(table(&import.outcomes));
    if import.files.is_empty() {
        return Err(Diagnostic::error(
            Code::NothingImported,
            "every rule was left out, so no package was written",
        )
        .into());
    }
    let count = |status| import.outcomes.iter().filter(|outcome| outcome.status == status).count();
    let out = printable(&shell_word(&args.out.to_string_lossy()));
    console.say(format!(
        "\nOf {}: {} exact, {} changed, {} left out. Wrote the package `{name}` to {out}.",
        counted(import.outcomes.len(), "rule"),
        count(Status::Exact),
        count(Status::Changed),
        count(Status::LeftOut),
    ));
    console.say(format!(
        "\nTry it:   style replay --package {out}\nUse it:   style link {out} --project ."
    ));
    Ok(Ending::Done)
}

fn package_name(dir: &Path) -> Option<String> {
    style_import::slug(&real_path(dir).file_name()?.to_string_lossy(), "")
}

fn table(outcomes: &[FileResult]) -> String {
    let mut table = Table::new(&["RULE", "STATUS"]);
    for outcome in outcomes {
        let status = match outcome.status {
            Status::Exact => (GOOD, "exact"),
            Status::Changed => (CAUTION, "changed"),
            Status::LeftOut => (BAD, "left out"),
        };
        let is_plain = outcome.ids.is_empty() || outcome.ids == [outcome.name.as_str()];
        let ids = (!is_plain).then(|| format!("became {}", list(&outcome.ids)));
        let notes = ids.into_iter().chain(outcome.notes.iter().cloned());
        table.row(vec![(PLAIN, outcome.name.clone()), (status.0, status.1.into())], notes);
    }
    table.render()
}

fn to_json(FileResult { name, path, status, ids, notes }: &FileResult) -> serde_json::Value {
    json!({"name": name, "path": path.to_string_lossy(), "status": status, "ids": ids, "notes": notes})
}
