//! `style import`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use style_import::{FileResult, Format, Status};
use style_install::Workspace;
use style_sys::disk::real_path;
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{counted, list, printable, shell_word};

use super::args::one_of;
use super::console::{CommandResult, Console, Ending};
use super::table::{BAD, CAUTION, GOOD, PLAIN, Table};

#[derive(clap::Args)]
pub(super) struct Args {
    /// hookify's rules, or oh-my-pi's TTSR rules
    #[arg(value_parser = one_of::<Format>())]
    format: Format,
    /// A rule file, a directory of them, or a project that has some
    path: PathBuf,
    /// Where to write the package, which is named after this directory
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    let name = package_name(&args.out).unwrap_or_else(|| format!("{}-rules", args.format));
    let import = style_import::run(args.format, &args.path, &name, &workspace.registry)?;
    if !import.files.is_empty() {
        style_import::save(&import.files, &args.out)?;
    }
    let results = &import.outcomes;
    let rules: Value = results.iter().map(to_json).collect();
    let paths = import.files.keys().map(|path| args.out.join(path));
    let files: Value = paths.map(|path| path.to_string_lossy().into_owned()).collect();
    console.result = json!({"name": name, "files": files, "rules": rules});
    console.say(table(results));
    if import.files.is_empty() {
        let message = "every rule was left out, so no package was written";
        return Err(Diagnostic::error(Code::NothingImported, message));
    }
    let out = printable(&shell_word(&args.out.to_string_lossy()));
    console.say(format!(
        "\nOf {}: {} exact, {} changed, {} left out. Wrote the package `{name}` to {out}.",
        counted(results.len(), "rule"),
        count(results, Status::Exact),
        count(results, Status::Changed),
        count(results, Status::LeftOut),
    ));
    console.say(format!(
        "\nTry it:   style replay --package {out}\nUse it:   style link {out} --project ."
    ));
    Ok(Ending::Done)
}

fn package_name(dir: &Path) -> Option<String> {
    style_import::slug(&real_path(dir).file_name()?.to_string_lossy(), "")
}

fn count(results: &[FileResult], status: Status) -> usize {
    results.iter().filter(|result| result.status == status).count()
}

fn table(results: &[FileResult]) -> String {
    let mut table = Table::new(&["RULE", "STATUS"]);
    for result in results {
        let (colour, status) = match result.status {
            Status::Exact => (GOOD, "exact"),
            Status::Changed => (CAUTION, "changed"),
            Status::LeftOut => (BAD, "left out"),
        };
        let mut notes = result.notes.clone();
        if !result.ids.is_empty() && result.ids != [result.name.as_str()] {
            notes.insert(0, format!("became {}", list(&result.ids)));
        }
        table.row(vec![(PLAIN, result.name.clone()), (colour, status.into())], notes);
    }
    table.render()
}

fn to_json(FileResult { name, path, status, ids, notes }: &FileResult) -> Value {
    let path = path.to_string_lossy();
    json!({"name": name, "path": path, "status": status, "ids": ids, "notes": notes})
}
