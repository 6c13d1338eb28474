//! Asks a codec a question. The codec has no I/O: it returns a request, and is asked again with
//! the results of all its requests so far.

use std::path::{Path, PathBuf};

use style_engine::ToolCall;
use style_engine::harness::{DeclaredAccess, Finding, Site};
use style_sys::git::Checkout;
use style_text::{error_chain, head, printable};

use super::requests::{self, RequestError};
use super::{Codec, CodecError, HARNESS, access};
use crate::bindings::harness::{Request, RunRequest, Step};
use crate::bindings::{WitResult, harness};
use crate::convert;

const MAX_REQUESTS: usize = 8;
/// A harness's settings come in many layers, and nothing waits for these questions but the user.
const MAX_SETUP_REQUESTS: usize = 128;
const SETUP_TOPICS: [&str; 3] = ["health", "trust", "reach"];
const MAX_FINDINGS: usize = 16;
const MAX_FINDING_CHARS: usize = 2000;

pub struct Question<'a> {
    pub topic: &'a str,
    pub site: &'a Site,
    pub commands: &'a [String],
    pub transcript_path: Option<&'a str>,
    /// The one program that the codec may have run. During an event there is none.
    pub program: Option<&'a str>,
}

impl<'a> Question<'a> {
    fn about_transcript(topic: &'a str, transcript: &'a str, site: &'a Site) -> Self {
        Self { topic, site, commands: &[], transcript_path: Some(transcript), program: None }
    }

    fn is_about_setup(&self) -> bool {
        SETUP_TOPICS.contains(&self.topic)
    }
}

impl Codec {
    pub fn inquire(&self, question: &Question) -> Result<Vec<Finding>, CodecError> {
        let mut inquiry = Inquiry::new(self, question);
        if question.is_about_setup() {
            inquiry.add_start_folders();
        }
        inquiry.run()
    }

    /// For a question whose answer is one value, or none.
    pub fn value_of(&self, question: &Question) -> Result<Option<String>, CodecError> {
        self.inquire(question).map(value_in)
    }

    /// For a question about one call, whose answer the transcript may show.
    pub fn ask_about_call(
        &self,
        topic: &str,
        call: &ToolCall,
        transcript: &str,
        site: &Site,
    ) -> Result<Option<String>, CodecError> {
        let question = Question::about_transcript(topic, transcript, site);
        let mut inquiry = Inquiry::new(self, &question);
        inquiry.add_extension("tool-name", &call.name);
        if let Some(id) = &call.id {
            inquiry.add_extension("call-id", id);
        }
        inquiry.run().map(value_in)
    }

    /// Whether the transcript shows, after this many bytes, that the context was compacted.
    pub fn has_compaction(
        &self,
        transcript: &str,
        offset: u64,
        site: &Site,
    ) -> Result<bool, CodecError> {
        let question = Question::about_transcript("compaction", transcript, site);
        let mut inquiry = Inquiry::new(self, &question);
        inquiry.add_extension("offset", &offset.to_string());
        Ok(value_in(inquiry.run()?).is_some())
    }
}

/// One question, from asking it to its findings.
struct Inquiry<'a> {
    codec: &'a Codec,
    question: &'a Question<'a>,
    extensions: Vec<(String, String)>,
    /// In each of these the codec may read what it may read in a project.
    start_folders: Vec<PathBuf>,
}

impl<'a> Inquiry<'a> {
    fn new(codec: &'a Codec, question: &'a Question<'a>) -> Self {
        Self { codec, question, extensions: Vec::new(), start_folders: Vec::new() }
    }

    fn add_extension(&mut self, name: &str, value: &str) {
        self.extensions.push((name.into(), value.into()));
    }

    /// Where the user would start a harness: at the top of this checkout, or here.
    fn add_start_folders(&mut self) {
        let Ok(cwd) = std::env::current_dir() else { return };
        if let Some(checkout) = Checkout::around(&cwd) {
            self.add_extension("checkout", &checkout.top.to_string_lossy());
            self.start_folders.push(checkout.top);
        }
        self.add_extension("cwd", &cwd.to_string_lossy());
        self.start_folders.push(cwd);
    }

    fn run(mut self) -> Result<Vec<Finding>, CodecError> {
        let Question { topic, site, commands, transcript_path, .. } = *self.question;
        let asked = harness::Question {
            topic: topic.into(),
            site: convert::site(site),
            commands: commands.into(),
            transcript_path: transcript_path.map(String::from),
            extensions: std::mem::take(&mut self.extensions),
        };
        let limit = if self.question.is_about_setup() { MAX_SETUP_REQUESTS } else { MAX_REQUESTS };
        let mut results: Vec<WitResult<String>> = Vec::new();
        while results.len() <= limit {
            match self.codec.call(HARNESS, "inquire", (&asked, &results[..]), 0)? {
                Step::Need(request) => results.push(self.serve(request)?),
                Step::Done(findings) => {
                    let (codec, requests) = (self.codec.id(), results.len());
                    tracing::debug!(codec, topic, requests, "a codec answered a question");
                    return Ok(findings.iter().take(MAX_FINDINGS).map(finding).collect());
                }
            }
        }
        Err(CodecError::TooManyRequests { limit, topic: topic.into() })
    }

    /// A request that fails is the codec's to deal with. One that is not permitted ends the inquiry.
    fn serve(&self, request: Request) -> Result<WitResult<String>, CodecError> {
        let result = match request {
            Request::Read(request) => {
                self.permit_read(&request.path)?;
                requests::read(&request)
            }
            Request::Run(request) => {
                self.permit_run(&request)?;
                requests::run(&request, self.question.program)
            }
            Request::Other(extensions) => match convert::extension(&extensions, "list") {
                Some(folder) => {
                    self.permit_read(&format!("{folder}/*"))?;
                    requests::list(folder)
                }
                None => Err(RequestError::Unknown),
            },
        };
        Ok(result.map_err(|error| error_chain(&error)))
    }

    fn permit_read(&self, file: &str) -> Result<(), CodecError> {
        if self.question.transcript_path == Some(file) {
            return Ok(());
        }
        let path = convert::path(file.into());
        if self.is_declared_read(self.codec.access()?, &path)
            || self.codec.locate(self.question.site)?.files().any(|located| *located == path)
        {
            return Ok(());
        }
        Err(CodecError::UndeclaredRead { id: self.codec.id.clone(), path: file.into() })
    }

    fn is_declared_read(&self, declared: &DeclaredAccess, path: &Path) -> bool {
        let site = self.question.site;
        access::is_read(declared, path, site)
            || self.start_folders.iter().any(|folder| {
                let site = Site { project: Some(folder.clone()), ..site.clone() };
                access::is_read(declared, path, &site)
            })
    }

    fn permit_run(&self, request: &RunRequest) -> Result<(), CodecError> {
        let has_input = !request.stdin.is_empty();
        let is_declared = self.codec.access()?.runs.iter().any(|run| {
            run.args == request.args
                && run.is_for(self.question.topic)
                && (run.takes_input || !has_input)
        });
        if is_declared {
            return Ok(());
        }
        let id = self.codec.id.clone();
        Err(CodecError::UndeclaredRun { id, args: request.args.clone(), has_input })
    }
}

fn value_in(findings: Vec<Finding>) -> Option<String> {
    Some(findings.into_iter().find(|finding| finding.code == "value")?.message)
}

fn finding(finding: &harness::Finding) -> Finding {
    Finding {
        code: fit_to_show(&finding.code),
        message: fit_to_show(&finding.message),
        fix: finding.fix.as_deref().map(fit_to_show),
    }
}

fn fit_to_show(text: &str) -> String {
    printable(head(text, MAX_FINDING_CHARS))
}
