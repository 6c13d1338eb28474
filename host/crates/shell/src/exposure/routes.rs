//! Which files a program is given besides those that it is known to read, and where it puts them.

use super::{inline_code, logins};
use crate::files::{has_file_effects, is_local};
use crate::options::Invocation;
use crate::word::{Word, is_listed, program};

const SENDERS: &str = "ftp mail mailx mutt nc ncat netcat sendmail sftp socat ssh telnet";
const CURL_DATA: &str = "-d|--data|--data-binary|--data-raw|--data-urlencode|--json|-F|--form";
/// An option with one of these in its name gives a file for the program to use, or to leave alone.
const LOADING_WORDS: [&str; 16] = [
    "account", "ca", "cert", "conf", "cred", "env", "exclude", "identity", "ignore", "key", "out",
    "pem", "secret", "sign", "ssl", "tls",
];

/// After one of these, a file is written, checked or taken in, and not printed.
const QUIET_VERBS: &str = "add allow check encrypt generate ignore import init lint load new pull put set use validate write";

/// What a program does with the content of its input and of the files that it reads.
#[derive(Default)]
pub(crate) struct Route {
    pub files: Vec<Word>,
    /// Arguments that go the same way.
    pub texts: Vec<Word>,
    pub target: Target,
}

#[derive(Default)]
pub(crate) enum Target {
    #[default]
    Output,
    File(Word),
    Network,
    /// It becomes the shell's variables.
    Environment,
    /// A copy is an effect of its own.
    Nowhere,
}

impl Route {
    fn of(files: Vec<Word>, target: Target) -> Self {
        Self { files, texts: Vec::new(), target }
    }
}

pub(crate) fn route(words: &[Word], stdin: &Word) -> Route {
    if let Some(file) = logins::printed_file(program(words), words) {
        return Route::of(vec![file], Target::Output);
    }
    let route_of: fn(&Invocation) -> Route = match program(words) {
        "source" | "." => return Route::of(Vec::new(), Target::Environment),
        "cp" | "install" | "Copy-Item" => return Route::of(Vec::new(), Target::Nowhere),
        "git" if words.iter().any(may_expose) => git,
        "scp" | "rsync" => |call| Route::of(Vec::new(), upload_target(call.operands())),
        "aws" | "gcloud" | "gsutil" | "rclone" => cloud_copy,
        "az" => |call| Route::of(following(call.operands(), "upload"), Target::Network),
        "curl" => curl,
        "wget" => |call| Route::of(call.values("--post-file").cloned().collect(), Target::Network),
        "http" | "https" | "xh" => {
            |call| Route::of(call.operands().iter().filter_map(after_at).collect(), Target::Network)
        }
        "gh" => gh,
        "sort" => |call| Route::of(Vec::new(), file_or_output(call.value("-o|--output"))),
        "tar" => tar,
        "zip" => return zip(words),
        "openssl" => openssl,
        "python" | "python3" | "node" | "ruby" | "php" | "bun" => return inline(words, stdin),
        name if is_listed(SENDERS, name) => return Route::of(Vec::new(), Target::Network),
        "kubectl" | "oc" => kubectl,
        "xargs" => |call| match call.value("-a|--arg-file") {
            Some(list) if call.operands().is_empty() => {
                Route::of(vec![list.clone()], Target::Output)
            }
            _ => Route::default(),
        },
        "dotenv" | "dotenvx" if lists_all(&words[1..]) => {
            return Route::of(loaded_by(words), Target::Output);
        }
        name if !stdin.origins.is_empty()
            && !has_file_effects(name)
            && words.iter().any(is_quiet_verb) =>
        {
            return Route::of(Vec::new(), Target::Nowhere);
        }
        _ => return Route::default(),
    };
    route_of(&Invocation::parse(words))
}

/// The words that may name a file which a program unknown to us prints.
pub(crate) fn given_to_unknown(words: &[Word]) -> Vec<Word> {
    let mut files = Vec::new();
    for pair in words.windows(2).take_while(|pair| !is_quiet_verb(&pair[1])) {
        let (mut option, mut word) = (pair[0].text(), pair[1].clone());
        if word.text().starts_with('-') || word.text().contains('=') {
            let Some((name, _)) = pair[1].text().split_once('=') else { continue };
            (option, word) = (name, word.tail(name.len() + 1));
        } else if !option.starts_with('-') || option.contains('=') {
            option = "";
        }
        let is_path = word.text().contains(['.', '/', '_']) && !word.text().contains("**");
        if is_path && !word.has_blank() && !word.text().contains("://") && !is_loading(option) {
            files.push(after_at(&word).unwrap_or(word));
        }
    }
    files
}

/// The files that a wrapper with these words loads into its command's environment.
pub(crate) fn loaded_by(wrapper: &[Word]) -> Vec<Word> {
    let is_loader = matches!(program(wrapper), "dotenv" | "dotenv-cli" | "dotenvx" | "env-cmd");
    let mut files = Vec::new();
    for pair in wrapper.windows(2) {
        if pair[0].text() == "--env-file" || (is_loader && matches!(pair[0].text(), "-e" | "-f")) {
            files.push(pair[1].clone());
        } else if pair[1].text().starts_with("--env-file=") {
            files.push(pair[1].tail("--env-file=".len()));
        }
    }
    if is_loader && files.is_empty() {
        files.push(Word::literal(".env"));
    }
    files
}

/// As in `dotenv -f FILE list` and `dotenvx get`.
fn lists_all(arguments: &[Word]) -> bool {
    let texts = Vec::from_iter(arguments.iter().map(Word::text));
    matches!(texts[..], ["get" | "list"] | ["-f", _, "get" | "list"] | ["get" | "list", "-f", _])
}

fn is_quiet_verb(word: &Word) -> bool {
    is_listed(QUIET_VERBS, word.text())
}

fn is_loading(option: &str) -> bool {
    let name = option.to_ascii_lowercase();
    matches!(name.as_str(), "-c" | "-e" | "-i" | "-k" | "-o")
        || LOADING_WORDS.iter().any(|word| name.contains(word))
}

fn file_or_output(path: Option<&Word>) -> Target {
    match path {
        Some(path) if path.text() != "-" => Target::File(path.clone()),
        _ => Target::Output,
    }
}

fn upload_target(operands: &[Word]) -> Target {
    if operands.last().is_some_and(is_local) { Target::Nowhere } else { Target::Network }
}

fn following(operands: &[Word], verb: &str) -> Vec<Word> {
    operands.iter().skip_while(|word| word.text() != verb).skip(1).cloned().collect()
}

fn cloud_copy(call: &Invocation) -> Route {
    let verbs = ["cp", "copy", "copyto", "mv", "rsync", "sync"];
    let mut operands = verbs.iter().flat_map(|verb| following(call.operands(), verb));
    let sources = Vec::from_iter(operands.by_ref().take_while(is_local));
    let has_remote_end = call.operands().iter().any(|operand| !is_local(operand));
    let is_download = sources.is_empty();
    if !has_remote_end || is_download || call.is_preview() {
        return Route::default();
    }
    Route::of(sources, Target::Network)
}

/// The file in `@FILE`, `name=@FILE` or `name=<FILE`.
fn after_at(word: &Word) -> Option<Word> {
    let text = word.text();
    let at = text.find('@').or(text.find("=<").map(|equals| equals + 1))?;
    let end = text[at..].find(';').map_or(text.len(), |length| at + length);
    Some(word.slice(at + 1..end).with_home())
}

/// A header or a login is how a credential is meant to be used.
fn curl(call: &Invocation) -> Route {
    let named = call.values(CURL_DATA).filter_map(after_at);
    Route {
        files: named.chain(call.values("-T|--upload-file").cloned()).collect(),
        texts: call.values(CURL_DATA).cloned().collect(),
        target: Target::Network,
    }
}

fn gh(call: &Invocation) -> Route {
    if call.after("auth").is_some() || call.after("secret").is_some() {
        return Route::of(Vec::new(), Target::Nowhere);
    }
    let uploads = ["gist create", "gist new", "release create", "release upload"];
    let mut files = uploads.iter().find_map(|verb| call.after(verb)).unwrap_or_default();
    let fields = call.values("-F|--field|--body-file|--notes-file|--input");
    files.extend(fields.map(|field| after_at(field).unwrap_or(field.clone())));
    Route {
        files,
        texts: call.values("-b|--body|-f|-F").cloned().collect(),
        target: Target::Network,
    }
}

/// It prints what it is given only as a manifest.
fn kubectl(call: &Invocation) -> Route {
    if !call.values("-o|--output").any(|format| matches!(format.text(), "yaml" | "json")) {
        return Route::of(Vec::new(), Target::Nowhere);
    }
    let files = call.values("--from-env-file|--from-file");
    let files = files.map(|file| file.tail(file.text().find('=').map_or(0, |equals| equals + 1)));
    Route::of(files.collect(), Target::Output)
}

fn may_expose(word: &Word) -> bool {
    is_listed("add blame cat-file diff grep log show stage", word.text())
}

fn git(call: &Invocation) -> Route {
    let Some((subcommand, operands)) = call.operands().split_first() else {
        return Route::default();
    };
    let only_names =
        "--stat|--name-only|--name-status|--numstat|--shortstat|--quiet|-l|-q|-s|-e|-t";
    let paths = match subcommand.text() {
        _ if call.is_preview() => &[],
        "add" | "stage" => return Route::of(staged(call, operands), Target::Network),
        _ if call.has_flag(only_names) => &[],
        // Commits are compared, and a file that git ignores is in none.
        "diff" if operands.first().is_some_and(is_commit_range) => &[],
        "log" if !call.has_flag("-p|--patch") => &[],
        "grep" => operands.get(1..).unwrap_or(&[]),
        "blame" | "cat-file" | "diff" | "log" | "show" => operands,
        _ => &[],
    };
    // `HEAD:path` names a file, and `:!path` leaves it out.
    let files = paths
        .iter()
        .filter(|path| !path.text().starts_with(":!") && !path.text().starts_with(":("));
    let files = files.map(|path| path.tail(path.text().find(':').map_or(0, |colon| colon + 1)));
    Route::of(files.filter(|path| path.text().contains(['.', '/', '_'])).collect(), Target::Output)
}

fn is_commit_range(word: &Word) -> bool {
    word.text().contains("..") && !word.text().contains("../")
}

/// With `--force`, the whole tree takes in the hidden files that git would ignore.
fn staged(call: &Invocation, operands: &[Word]) -> Vec<Word> {
    let is_whole_tree = operands.iter().any(|path| path.text() == ".")
        || (operands.is_empty() && call.has_flag("-A|--all"));
    let mut files = operands.to_vec();
    if is_whole_tree && call.has_flag("-f|--force") {
        files.push(Word::pattern(".*"));
    }
    files
}

fn archive(name: Option<&Word>, members: &[Word]) -> Route {
    Route::of(members.to_vec(), file_or_output(name))
}

/// The names after `-x` are left out.
fn zip(words: &[Word]) -> Route {
    let own = words.split(|word| matches!(word.text(), "-x" | "--exclude")).next().unwrap_or(words);
    let call = Invocation::parse(own);
    archive(call.operands().first(), call.operands().get(1..).unwrap_or(&[]))
}

/// Its first word may be options without a dash.
fn tar(call: &Invocation) -> Route {
    let (mut name, mut members) = (call.value("-f|--file"), call.operands());
    let mut creates = call.has_flag("-c|--create");
    if let [letters, rest @ ..] = members
        && name.is_none()
        && !creates
    {
        creates = letters.text().contains('c');
        (name, members) = match rest {
            [archive, rest @ ..] if letters.text().contains('f') => (Some(archive), rest),
            _ => (None, rest),
        };
    }
    let members = members.iter().map(|member| match call.value("-C|--directory") {
        Some(folder) => Word::join([folder, member], "/"),
        None => member.clone(),
    });
    if creates { archive(name, &Vec::from_iter(members)) } else { Route::default() }
}

/// Only its tools for private keys print one. The others use a key, or show a certificate.
fn openssl(call: &Invocation) -> Route {
    let tool = call.operands().first().map_or("", Word::text);
    let is_public = call.has_flag("-pubout|-pubin|-nokeys|-RSAPublicKey_out")
        || (call.has_flag("-noout") && !call.has_flag("-text"));
    if is_public || !is_listed("asn1parse base64 dsa ec pkcs12 pkcs8 pkey rsa", tool) {
        return Route::of(Vec::new(), Target::Nowhere);
    }
    Route::of(call.values("-in").cloned().collect(), file_or_output(call.value("-out")))
}

fn inline(words: &[Word], stdin: &Word) -> Route {
    let code = words.iter().chain([stdin]).flat_map(|code| inline_code::printed_files(code.text()));
    Route::of(code.map(Word::literal).collect(), Target::Output)
}
