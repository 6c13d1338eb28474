//! A question that takes several requests, written as straight code.
//!
//! The host asks again after each request, with all answers so far. So each method here either
//! hands out the next answer or fails with the request for it, which `?` passes on.

use std::path::Path;

use style_sdk::codec::{Answer, Finding, Question, Request, Step};

use crate::extension;

const MAX_SETTINGS_BYTES: u32 = 1 << 22;

pub struct Inquiry<'a> {
    answers: std::slice::Iter<'a, Answer>,
}

impl<'a> Inquiry<'a> {
    pub fn run(
        answers: &'a [Answer],
        find: impl FnOnce(&mut Self) -> Result<Vec<Finding>, Step>,
    ) -> Step {
        match find(&mut Self { answers: answers.iter() }) {
            Ok(findings) => Step::Done(findings),
            Err(request) => request,
        }
    }

    pub fn ask(&mut self, request: Step) -> Result<&'a Answer, Step> {
        self.answers.next().ok_or(request)
    }

    /// The text of a settings file, if it can be read.
    pub fn read(&mut self, path: &str) -> Result<Option<&'a str>, Step> {
        Ok(self.ask(Step::read(path, 0, MAX_SETTINGS_BYTES))?.as_deref().ok())
    }

    /// The names in a folder, in order.
    pub fn list(&mut self, folder: &str) -> Result<std::str::Lines<'a>, Step> {
        let request = Request::Other(vec![("list".into(), folder.into())]);
        Ok(self.ask(Step::Need(request))?.as_deref().unwrap_or_default().lines())
    }
}

/// The folders in which the user would start the harness: the project's root, or in user scope
/// the top of the checkout that they are in, and then the folder itself if it lies in that.
pub fn start_folders(question: &Question) -> Vec<&str> {
    let named = |name| extension(&question.extensions, name);
    let top = question.site.project.as_deref().or(named("checkout"));
    let cwd = named("cwd").filter(|cwd| top.is_none_or(|top| Path::new(cwd).starts_with(top)));
    let mut folders = Vec::from_iter(top.into_iter().chain(cwd));
    folders.dedup();
    folders
}

/// Answers with the value that `find` sees in the transcript's end, looking further back if need be.
pub fn search_transcript(
    question: &Question,
    answers: &[Answer],
    find: impl Fn(&str) -> Option<String>,
) -> Step {
    const LOOK_BACK: [u32; 3] = [1 << 16, 1 << 20, 1 << 24];
    if let Some(answer) = answers.last() {
        let tail = answer.as_deref().unwrap_or_default();
        let found = find(tail);
        let is_whole = tail.len() < LOOK_BACK[answers.len() - 1] as usize;
        if found.is_some() || is_whole {
            return Step::value(found.as_deref());
        }
    }
    match (&question.transcript_path, LOOK_BACK.get(answers.len())) {
        (Some(path), Some(&bytes)) => Step::read(path, -i64::from(bytes), bytes),
        _ => Step::value(None),
    }
}
