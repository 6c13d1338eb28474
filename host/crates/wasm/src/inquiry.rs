//! Asks a codec a question, and does the I/O that it needs in order to answer.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use style_engine::ToolCall;
use style_engine::harness::{Finding, Site};
use style_sys::process;
use style_sys::process::Job;
use style_text::{excerpt, head, printable};

use super::bindings::harness;
use super::bindings::harness::{ReadRequest, Request, RunRequest, Step};
use super::codec::HARNESS;
use super::{Codec, convert};
use crate::codec::access::is_read;

const MAX_REQUESTS: usize = 8;
/// A harness's settings come in many layers, and nothing waits for these questions but the user.
const MAX_SETUP_REQUESTS: usize = 128;
const SETUP_TOPICS: [&str; 3] = ["health", "trust", "reach"];
const MAX_LISTED_NAMES: usize = 1000;
const MAX_FINDINGS: usize = 16;
const MAX_FINDING_CHARS: usize = 2000;
const MAX_READ_BYTES: u32 = 16 << 20;
const RUN_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Question<'a> {
    pub topic: &'a str,
    pub site: &'a Site,
    pub commands: &'a [String],
    pub transcript_path: Option<&'a str>,
    /// The one program that the codec may have run. During an event there is none.
    pub program: Option<&'a str>,
}

impl Question<'_> {
    fn is_about_setup(&self) -> bool {
        SETUP_TOPICS.contains(&self.topic)
    }
}

impl Codec {
    pub fn inquire(&self, question: &Question) -> Result<Vec<Finding>> {
        let folders = if question.is_about_setup() { start_folders() } else { Vec::new() };
        let extensions = (folders.iter())
            .map(|(name, folder)| (name.to_string(), folder.to_string_lossy().into()));
        let extensions = extensions.collect();
        let folders = Vec::from_iter(folders.into_iter().map(|(_, folder)| folder));
        self.ask(question, extensions, &folders)
    }

    /// A name for the reply of the model in which it made this call, if the transcript shows it.
    pub fn reply_of(
        &self,
        call: &ToolCall,
        transcript: &str,
        site: &Site,
    ) -> Result<Option<String>> {
        let transcript_path = Some(transcript);
        let question =
            Question { topic: "reply", site, commands: &[], transcript_path, program: None };
        let mut extensions = vec![("tool-name".into(), call.name.clone())];
        if let Some(id) = &call.id {
            extensions.push(("call-id".into(), id.clone()));
        }
        Ok(value(self.ask(&question, extensions, &[])?))
    }

    /// Whether the transcript shows, after this many bytes, that the context was compacted.
    pub fn has_compaction(&self, transcript: &str, offset: u64, site: &Site) -> Result<bool> {
        let transcript_path = Some(transcript);
        let question =
            Question { topic: "compaction", site, commands: &[], transcript_path, program: None };
        let extensions = vec![("offset".into(), offset.to_string())];
        Ok(value(self.ask(&question, extensions, &[])?).is_some())
    }

    /// In each of `folders` the codec may read what it may read in a project.
    fn ask(
        &self,
        question: &Question,
        extensions: Vec<(String, String)>,
        folders: &[PathBuf],
    ) -> Result<Vec<Finding>> {
        let asked = harness::Question {
            topic: question.topic.into(),
            site: convert::site(question.site),
            commands: question.commands.into(),
            transcript_path: question.transcript_path.map(String::from),
            extensions,
        };
        let most = if question.is_about_setup() { MAX_SETUP_REQUESTS } else { MAX_REQUESTS };
        let mut answers: Vec<Result<String, String>> = Vec::new();
        while answers.len() <= most {
            let answer = match self.call(HARNESS, "inquire", (&asked, &answers[..]), 0)? {
                Step::Need(Request::Read(request)) => {
                    self.permit_read(&request.path, question, folders)?;
                    read(&request).map_err(|error| error.to_string())
                }
                Step::Need(Request::Run(request)) => {
                    self.permit_run(&request, question)?;
                    run(&request, question)
                }
                Step::Need(Request::Other(request)) => match convert::extension(&request, "list") {
                    Some(folder) => {
                        self.permit_read(&format!("{folder}/*"), question, folders)?;
                        list(folder).map_err(|error| error.to_string())
                    }
                    None => Err("this host does not know that request".into()),
                },
                Step::Done(findings) => {
                    return Ok(findings.iter().take(MAX_FINDINGS).map(finding).collect());
                }
            };
            answers.push(answer);
        }
        bail!("the codec made more than {most} requests for `{}`", question.topic)
    }

    fn permit_read(&self, file: &str, question: &Question, folders: &[PathBuf]) -> Result<()> {
        if question.transcript_path == Some(file) {
            return Ok(());
        }
        let (path, access) = (convert::path(file.into()), self.access()?);
        let mut elsewhere = (folders.iter())
            .map(|folder| Site { project: Some(folder.clone()), ..question.site.clone() });
        ensure!(
            is_read(access, &path, question.site)
                || elsewhere.any(|site| is_read(access, &path, &site))
                || self.locate(question.site)?.files().any(|file| *file == path),
            "the {} codec asked to read {}, which its manifest does not declare",
            self.id(),
            excerpt(file)
        );
        Ok(())
    }

    fn permit_run(&self, request: &RunRequest, question: &Question) -> Result<()> {
        let is_declared = self.access()?.runs.iter().any(|run| {
            run.args == request.args
                && run.is_for(question.topic)
                && (run.takes_input || request.stdin.is_empty())
        });
        ensure!(
            is_declared,
            "the {} codec asked to run its harness with {}{}, which its manifest does not declare",
            self.id(),
            excerpt(&request.args.join(" ")),
            if request.stdin.is_empty() { "" } else { " and input" }
        );
        Ok(())
    }

    /// For a question whose answer is one value, or none.
    pub fn value_of(&self, question: &Question) -> Result<Option<String>> {
        Ok(value(self.inquire(question)?))
    }
}

/// Where the user would start a harness: here, or at the top of this checkout.
fn start_folders() -> Vec<(&'static str, PathBuf)> {
    let Ok(cwd) = std::env::current_dir() else {
        return Vec::new();
    };
    let top = cwd.ancestors().find(|dir| style_sys::git::is_work_tree_top(dir));
    let mut folders = Vec::from_iter(top.map(|top| ("checkout", top.to_owned())));
    folders.push(("cwd", cwd));
    folders
}

fn value(findings: Vec<Finding>) -> Option<String> {
    let value = findings.into_iter().find(|finding| finding.code == "value");
    value.map(|finding| finding.message)
}

/// The names in a folder, in order, one a line.
fn list(folder: &str) -> io::Result<String> {
    let mut names = Vec::new();
    for entry in std::fs::read_dir(folder)?.take(MAX_LISTED_NAMES) {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| !name.contains('\n'));
    names.sort();
    Ok(names.join("\n"))
}

fn finding(finding: &harness::Finding) -> Finding {
    let text = |text: &String| printable(head(text, MAX_FINDING_CHARS));
    Finding {
        code: text(&finding.code),
        message: text(&finding.message),
        fix: finding.fix.as_ref().map(text),
    }
}

fn read(request: &ReadRequest) -> io::Result<String> {
    let mut file = style_sys::disk::open_regular(Path::new(&request.path))?;
    let start = match u64::try_from(request.offset) {
        Ok(start) => start,
        Err(_) => file.metadata()?.len().saturating_sub(request.offset.unsigned_abs()),
    };
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(request.max_bytes.min(MAX_READ_BYTES).into()).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

fn run(request: &RunRequest, question: &Question) -> Result<String, String> {
    let program = question.program.ok_or("nothing is run during an event")?;
    let mut command =
        Command::new(process::find_program(program).ok_or(format!("`{program}` is not on PATH"))?);
    command.args(&request.args);
    let job = Job {
        stdin: request.stdin.as_bytes(),
        timeout: RUN_TIMEOUT,
        merge_output: false,
        until: request.until.as_deref(),
    };
    let finished =
        process::run(command, &job).map_err(|error| format!("cannot run `{program}`: {error}"))?;
    match finished.status {
        _ if job.until.is_some() => {}
        Some(status) if status.success() => {}
        Some(status) => return Err(format!("`{program}` failed with {status}")),
        None => return Err(format!("`{program}` did not finish in time")),
    }
    Ok(String::from_utf8_lossy(&finished.stdout).into())
}
