//! Reads a repository's objects through one `git cat-file`, which runs nothing of the repository's.

use std::cell::{Cell, RefCell};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use style_package::{Files, Tree};
use style_sys::git::{self, GitError};

/// For all that one hook call reads.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// Trees can repeat one another, so a small repository can have an endless one.
const MAX_LISTED: usize = 10_000;

pub(super) struct Object {
    pub id: String,
    kind: String,
    bytes: Vec<u8>,
}

pub(super) struct ObjectReader {
    git: RefCell<Child>,
    /// `None` is git's answer for an object that does not exist.
    answers: Receiver<Option<Object>>,
    deadline: Instant,
    has_failed: Cell<bool>,
}

impl ObjectReader {
    pub(super) fn start(root: &Path) -> Result<Self, GitError> {
        let mut command = git::command()?;
        command.args(["--no-replace-objects", "cat-file", "--batch"]).current_dir(root);
        // A partial clone would otherwise fetch what it lacks.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut git = command.spawn().map_err(GitError::Start)?;
        let Some(output) = git.stdout.take() else {
            return Err(GitError::Start(io::ErrorKind::BrokenPipe.into()));
        };
        let (sender, answers) = channel();
        std::thread::Builder::new()
            .spawn(move || forward_answers(output, &sender))
            .map_err(GitError::Start)?;
        let deadline = Instant::now() + TIME_LIMIT;
        Ok(Self { git: git.into(), answers, deadline, has_failed: Cell::new(false) })
    }

    /// `None` if there is no such object, or if git [has failed](Self::has_failed).
    pub(super) fn get(&self, name: &str) -> Option<Object> {
        if self.has_failed() || name.contains(['\n', '\r']) {
            return None;
        }
        let answer = self.ask(name);
        self.has_failed.set(answer.is_none());
        answer?
    }

    pub(super) fn has_failed(&self) -> bool {
        self.has_failed.get()
    }

    /// `None` if git gives no answer in time.
    fn ask(&self, name: &str) -> Option<Option<Object>> {
        writeln!(self.git.borrow_mut().stdin.as_mut()?, "{name}").ok()?;
        self.answers.recv_timeout(self.deadline.saturating_duration_since(Instant::now())).ok()
    }
}

impl Drop for ObjectReader {
    fn drop(&mut self) {
        let git = self.git.get_mut();
        if git.kill().is_ok() {
            git.wait().ok();
        }
    }
}

/// On a thread of its own, because a read from a pipe has no timeout.
fn forward_answers(output: ChildStdout, sender: &Sender<Option<Object>>) {
    let mut output = BufReader::new(output);
    while let Ok(answer) = read_answer(&mut output) {
        if sender.send(answer).is_err() {
            return;
        }
    }
}

fn read_answer(output: &mut dyn BufRead) -> io::Result<Option<Object>> {
    let mut header = String::new();
    if output.read_line(&mut header)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let words: Vec<&str> = header.split_whitespace().collect();
    let [id, kind, size] = words[..] else { return Ok(None) };
    let Ok(size) = size.parse::<u64>() else { return Ok(None) };
    let mut bytes = Vec::new();
    output.take(size.min(Files::MAX_BYTES + 1)).read_to_end(&mut bytes)?;
    // What is over the limit, and the line feed that follows every object.
    io::copy(&mut output.take(size + 1 - bytes.len() as u64), &mut io::sink())?;
    Ok(Some(Object { id: id.into(), kind: kind.into(), bytes }))
}

/// The project's files as one commit has them.
pub(super) struct CommitTree {
    pub objects: Rc<ObjectReader>,
    pub commit: String,
}

impl CommitTree {
    fn get(&self, path: &Path, kind: &str) -> Option<Object> {
        let name = format!("{}:./{}", self.commit, path.display());
        self.objects.get(&name).filter(|object| object.kind == kind)
    }
}

impl Tree for CommitTree {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.get(path, "blob").ok_or(io::ErrorKind::NotFound)?.bytes)
    }

    fn list(&self, dir: &Path) -> Vec<String> {
        let (mut files, mut pending) = (Vec::new(), vec![String::new()]);
        for _ in 0..MAX_LISTED {
            let Some(prefix) = pending.pop() else { break };
            let Some(tree) = self.get(&dir.join(&prefix), "tree") else { continue };
            for (mode, name) in entries(&tree).take(MAX_LISTED.saturating_sub(files.len())) {
                match mode {
                    "40000" => pending.push(format!("{prefix}{name}/")),
                    "100644" | "100755" => files.push(format!("{prefix}{name}")),
                    _ => {}
                }
            }
        }
        files
    }
}

/// Each entry is `MODE NAME`, a NUL, and an id as long as the tree's own.
fn entries(tree: &Object) -> impl Iterator<Item = (&str, &str)> {
    let mut rest = tree.bytes.as_slice();
    let labels = std::iter::from_fn(move || {
        let end = memchr::memchr(0, rest)?;
        let label = &rest[..end];
        rest = rest.get(end + 1 + tree.id.len() / 2..)?;
        Some(label)
    });
    labels.filter_map(|label| str::from_utf8(label).ok()?.split_once(' '))
}
