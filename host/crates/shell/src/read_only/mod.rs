//! The commands that change nothing, and what each of them looks at.
//!
//! A command counts only if every one of its words is understood. `programs.txt` lists the options
//! that are harmless, and the other modules read what a table cannot: scripts, filters and git.

mod arguments;
mod find;
mod git;
mod github;
mod languages;
mod search;
mod table;

use arguments::Arguments;
use table::{Operands, Program};

/// One word of a command, after the shell has expanded it.
#[derive(Debug, Clone, PartialEq)]
pub enum Argument {
    Text(String),
    /// A path that a glob has matched. Their order is not known, so it may stand only among paths.
    Matched(String),
    /// The name that `<(…)` gives to a pipe.
    Pipe,
    /// Text that the script makes from the output of other commands.
    Output,
}

/// What a command looks at. Paths are as it names them.
#[derive(Debug, Default, PartialEq)]
pub struct Reads {
    /// The directories that its own options lead it through first.
    pub route: Vec<String>,
    /// It shows only the names, sizes and times of these.
    pub listed: Vec<String>,
    /// It reads the content of these.
    pub opened: Vec<String>,
    /// Paths in a commit or on a server, whose content it reads.
    pub stored: Vec<String>,
    /// How it goes into those of `opened` that are directories.
    pub descent: Option<Descent>,
    pub repository: Option<RepositoryUse>,
    /// A settings file that could make it do more, if the project has one.
    pub settings_file: Option<&'static str>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Descent {
    pub skips_hidden: bool,
    pub skips_ignored: bool,
    pub follows_links: bool,
    /// Globs on a file's name, of which one must match if there are any.
    pub only: Vec<String>,
    /// Globs on the names that are searched although they are hidden or ignored.
    pub forced: Vec<String>,
    /// Globs on the names of the files, and of the directories, that are left out.
    pub skipped_files: Vec<String>,
    pub skipped_directories: Vec<String>,
}

#[derive(Debug, Default, PartialEq)]
pub struct RepositoryUse {
    /// The arguments of a git command that names the files whose content this one shows. That
    /// fails if this one is given a blob's id, which does not say which file it is.
    pub listing: Option<Vec<String>>,
    /// Outside a repository, it would compare the files or folders that it is given.
    pub may_compare: bool,
    pub shows_remotes: bool,
}

/// `None` unless the command is known to do nothing but read.
pub fn reads_of(words: &[Argument]) -> Option<Reads> {
    let (Argument::Text(name), rest) = words.split_first()? else { return None };
    match (name.as_str(), rest) {
        ("echo", _) => Some(Reads::default()),
        (_, [Argument::Text(only)]) if table::tells_its_version(name, only) => {
            Some(Reads::default())
        }
        ("git", _) => git::reads(rest),
        ("gh", _) => github::reads(rest),
        ("find", _) => find::reads(rest),
        ("test" | "[", _) => test(rest),
        // What these start is a command of its own, and is judged as one.
        ("timeout", [Argument::Text(time), Argument::Text(program), ..])
            if time.starts_with(|c: char| c.is_ascii_digit()) && !program.starts_with('-') =>
        {
            Some(Reads::default())
        }
        ("time", [Argument::Text(program), ..]) if !program.starts_with('-') => {
            Some(Reads::default())
        }
        _ => by_table(name, rest),
    }
}

fn by_table(name: &str, words: &[Argument]) -> Option<Reads> {
    let (program, words) = Program::find(name, words)?;
    let mut arguments = Arguments::parse(&program, words)?;
    match name {
        "grep" | "egrep" | "fgrep" => return search::grep(arguments),
        "rg" => return search::ripgrep(arguments),
        // BSD's sed has then taken the first operand for the script.
        "sed" if arguments.has("-e --expression") && arguments.has_late_option => return None,
        "sed" if arguments.has("-e --expression") => {
            arguments.values("-e --expression").all(languages::sed_only_prints).then_some(())?
        }
        "sed" => languages::sed_only_prints(&arguments.take_text()?).then_some(())?,
        "awk" => {
            let program = arguments.take_text()?;
            // An operand such as `n=1` is an assignment, and no file.
            (languages::awk_only_prints(&program)
                && arguments.paths()?.iter().all(|path| !path.contains('=')))
            .then_some(())?;
        }
        "jq" => languages::jq_only_filters(&arguments.take_text()?).then_some(())?,
        "printf" => languages::printf_only_prints(&arguments.texts()?).then_some(())?,
        "date" => arguments.texts()?.iter().all(|text| text.starts_with('+')).then_some(())?,
        // Only the syntax is checked. With `+n` after it, the script would run.
        "bash" => matches!(words, [Argument::Text(option), Argument::Text(path)] if option == "-n" && !path.starts_with(['+', '-'])).then_some(())?,
        // zsh evaluates it as arithmetic.
        "exit" => arguments.texts()?.iter().all(|code| code.parse::<u8>().is_ok()).then_some(())?,
        // It takes every value from the next word, and reads on in the cluster.
        "tree" if arguments.has_attached_value => return None,
        "npm" => {
            let reads = reads_of_operands(&program, &arguments)?;
            return Some(Reads { settings_file: Some(".npmrc"), ..reads });
        }
        "command" => arguments.has("-v -V").then_some(())?,
        "set" => arguments
            .values("-o")
            .all(|name| name == "pipefail")
            .then_some(())
            .filter(|()| !words.is_empty())?,
        _ => {}
    }
    reads_of_operands(&program, &arguments)
}

fn reads_of_operands(program: &Program, arguments: &Arguments) -> Option<Reads> {
    let mut reads = Reads::default();
    match program.operands {
        Operands::None => arguments.operands.is_empty().then_some(())?,
        Operands::Text => _ = arguments.texts()?,
        Operands::Packages => {
            arguments.texts()?.iter().all(|name| is_package_name(name)).then_some(())?
        }
        Operands::Listed => reads.listed = arguments.paths()?,
        Operands::Opened => reads.opened = arguments.paths()?,
        // A second one would be written to. BSD takes a late option for that.
        Operands::OneOpened => {
            reads.opened = arguments
                .paths()
                .filter(|_| arguments.operands.len() <= 1 && !arguments.has_late_option)?
        }
    }
    Some(reads)
}

/// Unlike a URL, a path or `user/repository`, which a package manager would fetch or build.
fn is_package_name(text: &str) -> bool {
    let name = match text.strip_prefix('@') {
        Some(scoped) => scoped.replacen('/', "", 1),
        None => text.into(),
    };
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.@^~".contains(c))
        && !name.contains("@.")
        && !name.contains("@~")
}

/// Only the forms with one test.
fn test(words: &[Argument]) -> Option<Reads> {
    let texts = Vec::from_iter(words.iter().map(Argument::as_text));
    let texts = texts.strip_suffix(&[Some("]")]).unwrap_or(&texts);
    match texts.strip_prefix(&[Some("!")]).unwrap_or(texts) {
        [Some("-d" | "-e" | "-f" | "-L" | "-r" | "-s" | "-w" | "-x"), Some(path)] => {
            Some(Reads { listed: vec![(*path).into()], ..Reads::default() })
        }
        _ => None,
    }
}

impl Argument {
    fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Matched(_) | Self::Pipe | Self::Output => None,
        }
    }
}
