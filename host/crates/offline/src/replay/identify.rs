//! Tells whether a file is one of our traces, or which harness's transcript it is.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufReader, Seek};
use std::path::Path;

use sha2::{Digest, Sha256};
use style_engine::harness::Catalog;
use style_install::Workspace;
use style_store::trace;
use style_sys::disk::open_regular;
use style_wasm::transcript::SessionIdentity;
use style_wasm::{CodecError, LoadedCodec};

use super::error::NotReplayable;
use super::lines::Lines;
use super::source::{ReplaySource, SourceContent};

/// How much of a file is shown to the codecs: more, if the first did not say where it was made.
const HEAD_BYTES: [usize; 2] = [32 << 10, 1 << 20];

pub(super) struct SourceIdentifier<'a> {
    pub workspace: &'a Workspace,
    /// The root of the project that the command was run in.
    pub here: &'a Path,
}

impl SourceIdentifier<'_> {
    /// `readers` are the codecs that are asked, in this order.
    pub(super) fn identify(
        &self,
        path: &Path,
        readers: &[&LoadedCodec],
    ) -> Result<ReplaySource, NotReplayable> {
        let content = self.content_of(open_regular(path)?, readers)?;
        Ok(ReplaySource { path: path.into(), bytes: fs::metadata(path)?.len(), content })
    }

    fn content_of(
        &self,
        mut file: File,
        readers: &[&LoadedCodec],
    ) -> Result<SourceContent, NotReplayable> {
        let mut lines = Lines::new(&file);
        let mut head = String::new();
        let mut recognised = None;
        for bytes in HEAD_BYTES {
            head += &lines.next(bytes)?;
            if head.trim().is_empty() {
                return Err(NotReplayable::Empty);
            }
            if head.bytes().take(8).any(|byte| byte == 0) {
                return Err(NotReplayable::NotText);
            }
            if head.lines().take(3).any(|line| trace::is_trace(line.as_bytes())) {
                file.rewind()?;
                return self.content_of_trace(file);
            }
            recognised = self.recognise(&head, readers)?;
            if let Some((_, SessionIdentity { cwd: Some(_), .. })) = recognised {
                break;
            }
        }
        let Some((harness, identity)) = recognised else {
            let titles = readers.iter().map(|reader| reader.manifest.title.clone());
            return Err(NotReplayable::UnknownFormat { harness_titles: titles.collect() });
        };
        Ok(SourceContent::Transcript { harness, identity })
    }

    /// The first harness that knows these lines. A codec's failure matters only if none does.
    fn recognise(
        &self,
        head: &str,
        readers: &[&LoadedCodec],
    ) -> Result<Option<(String, SessionIdentity)>, CodecError> {
        let mut outcome = Ok(None);
        for reader in readers {
            match reader.codec.recognise(head) {
                Ok(Some(mut identity)) => {
                    let digest = Sha256::digest(self.here.as_os_str().as_encoded_bytes());
                    if identity.cwd_sha256 == Some(format!("{digest:x}")) {
                        identity.cwd = Some(self.here.into());
                    }
                    return Ok(Some((reader.manifest.id.clone(), identity)));
                }
                Ok(None) => {}
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }

    /// Takes the calls of the current scope if the trace has any, else those of its first.
    fn content_of_trace(&self, file: File) -> Result<SourceContent, NotReplayable> {
        let mut scopes = harnesses_by_scope(file)?;
        let current = self.workspace.scope().to_string();
        let chosen = scopes.iter().position(|(scope, _)| *scope == current).unwrap_or(0);
        let (scope, harnesses) = scopes.swap_remove(chosen);
        for harness in &harnesses {
            if self.workspace.registry.find(harness).is_none() {
                return Err(NotReplayable::UnknownHarness(harness.clone()));
            }
        }
        Ok(SourceContent::Trace { harnesses, scope })
    }
}

/// At least one scope, in the order of their first calls.
fn harnesses_by_scope(file: File) -> Result<Vec<(String, BTreeSet<String>)>, NotReplayable> {
    let mut scopes: Vec<(String, BTreeSet<String>)> = Vec::new();
    let mut first_error = None;
    for (_, exchange) in trace::read(BufReader::new(file)) {
        match exchange {
            Ok(exchange) => match scopes.iter_mut().find(|(scope, _)| *scope == exchange.scope) {
                Some((_, harnesses)) => {
                    harnesses.insert(exchange.harness);
                }
                None => scopes.push((exchange.scope, [exchange.harness].into())),
            },
            Err(error) => {
                first_error.get_or_insert(NotReplayable::BadTrace(error));
            }
        }
    }
    if scopes.is_empty() {
        return Err(first_error.unwrap_or(NotReplayable::NoCall));
    }
    Ok(scopes)
}
