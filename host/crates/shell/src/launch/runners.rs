//! Package runners and interpreters, which run a program under another name than its own.

use super::Launch;
use crate::options::Invocation;
use crate::word::{Word, is_listed, program};

/// The subcommands of pnpm, Yarn and Bun that share their name with a program. Any other word
/// names a script or a program of the project's, or is harmless to take for one.
const OWN_SUBCOMMANDS: &str = "add audit bin build cache cat-file ci config create dedupe deploy dev
    diff env help i import info init install link list login logout ls node outdated pack patch pm prune
    publish rebuild remove rm root set setup start store t test un uninstall unlink up update upgrade version why";

pub(super) fn launch(words: &[Word]) -> Option<Launch> {
    let command = match program(words) {
        "npx" | "bunx" | "pnpx" | "uvx" => Invocation::parse(words).operands().to_vec(),
        "npm" => after_one_of(words, &["exec", "x"])?,
        "pipx" => after_one_of(words, &["run"])?,
        "uv" => after_one_of(words, &["run", "tool run"])?,
        "pnpm" | "yarn" | "bun"
            if let Some(command) = after_one_of(words, &["exec", "dlx", "x"]) =>
        {
            command
        }
        _ => return Some(Launch { is_restated: true, ..Launch::command(&restated(words)?) }),
    };
    let (package, arguments) = command.split_first()?;
    Some(Launch::command(&[&[without_version(package)], arguments].concat()))
}

/// The same command, by the name of the script, module or project's program that it runs.
fn restated(words: &[Word]) -> Option<Vec<Word>> {
    match program(words) {
        "pnpm" | "yarn" | "bun" => local_program(words),
        "node" => script(&Invocation::parse(words), "-e|--eval|-p|--print|-c|--check"),
        "php" | "ruby" => script(&Invocation::parse(words), "-e|-r|-l"),
        "cargo" if words.get(1)?.text() == "sqlx" => Some(words[1..].into()),
        name if is_python(name) => python(words),
        _ => None,
    }
}

fn after_one_of(words: &[Word], subcommands: &[&str]) -> Option<Vec<Word>> {
    let call = Invocation::parse(words);
    subcommands.iter().find_map(|subcommand| call.after(subcommand))
}

/// For `pnpm X`, `yarn run X` and `yarn workspace NAME X`.
fn local_program(words: &[Word]) -> Option<Vec<Word>> {
    let call = Invocation::parse(words);
    let mut operands = call.operands();
    if operands.first()?.text() == "workspace" {
        operands = operands.get(2..)?;
    }
    if matches!(operands.first()?.text(), "run" | "exec") {
        operands = &operands[1..];
    }
    let name = operands.first()?;
    if is_listed(OWN_SUBCOMMANDS, name.text()) {
        return None;
    }
    // A workspace may share the program's name, so this counts from the end.
    let later = operands.iter().filter(|operand| *operand == name).count();
    let (start, _) =
        words.iter().enumerate().filter(|(_, word)| *word == name).nth_back(later - 1)?;
    let mut command = words[start..].to_vec();
    if command.get(1).is_some_and(|word| word.text() == "--") {
        command.remove(1);
    }
    Some(by_base_name(&command))
}

fn is_python(name: &str) -> bool {
    let version = name.strip_prefix("python").or(name.strip_prefix("py"));
    version.is_some_and(|version| version.chars().all(|c| c.is_ascii_digit() || c == '.'))
}

fn python(words: &[Word]) -> Option<Vec<Word>> {
    let words = [&[Word::literal("python")], &words[1..]].concat();
    let call = Invocation::parse(&words);
    let Some(module) = call.given("-m").next() else { return script(&call, "-c") };
    Some([&[module.value.clone()?], &words[module.words.end..]].concat())
}

/// `inline` has the options with which there is no script file.
fn script(call: &Invocation, inline: &str) -> Option<Vec<Word>> {
    let is_stdin = call.operands().first()?.text() == "-";
    if is_stdin || call.has_flag(inline) { None } else { Some(by_base_name(call.operands())) }
}

/// Without its folder, a script that the call has written is not taken for a shell's.
fn by_base_name(command: &[Word]) -> Vec<Word> {
    let mut command = command.to_vec();
    if let Some(path) = command.first_mut()
        && let Some(slash) = path.text().rfind('/')
    {
        *path = path.tail(slash + 1);
    }
    command
}

/// `prisma@latest` and `ruff==0.5` as the programs that they install.
fn without_version(package: &Word) -> Word {
    let text = package.text();
    let name_start = text.rfind('/').map_or(0, |slash| slash + 1);
    let name = &text[name_start..];
    match name.find('@').or(name.find("==")) {
        Some(length) if length > 0 => package.slice(0..name_start + length),
        _ => package.clone(),
    }
}
