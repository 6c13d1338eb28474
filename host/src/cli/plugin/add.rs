//! `style plugin add`, and the codecs that a project pins for `style sync` to add.

use std::path::Path;

use style_install::{Project, Workspace, component_source};
use style_store::PackageSource;
use style_store::project::{self, PinnedCodec};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic};
use style_wasm::{CodecSource, ComponentFile, LoadedCodec, Registry};

use super::codecs::{advice_to_sync, lock, scopes_that_use};
use super::inspect::{self, LabelledLine};
use crate::cli::args::Consent;
use crate::cli::console::{CommandResult, Console, Ending};
use crate::cli::table::{BOLD, CAUTION, DIM, paint};
use crate::errors::cannot;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The component: a file, or git+URL//FILE[?ref=REF]
    file: String,
    /// Also list it in the project's file, so that `style sync` offers it to teammates
    #[arg(long)]
    pub pin: bool,
    #[command(flatten)]
    consent: Consent,
}

/// A codec that has been loaded, and is not added yet.
struct NewCodec {
    file: ComponentFile,
    loaded: LoadedCodec,
    source: PackageSource,
}

pub(super) fn run(args: &Args, workspace: &Workspace, console: &mut Console) -> CommandResult {
    let new = NewCodec::load(&component_source::named(&args.file)?, None, workspace)?;
    let project_file = if args.pin { Some(new.project_file_with_pin(workspace)?) } else { None };
    let id = &new.loaded.manifest.id;
    let is_added = new.add(args.consent.yes, workspace, console)?;
    console.result = inspect::to_json(&new.file, Some(&new.loaded))?;
    console.result["changed"] = is_added.into();
    console.say(match scopes_that_use(id, &workspace.home).as_slice() {
        _ if !is_added => format!("The codec {id} is already added."),
        [] => format!("Added. `style link DIR --harness {id}` puts a package in force there."),
        scopes => format!("Added. {}", advice_to_sync(scopes)),
    });
    if let (Some(text), Some(root)) = (project_file, workspace.root()) {
        let path = project::path_in(root);
        write(&path, &text).map_err(|error| cannot("write", &path, &error))?;
        console.say(format!("Pinned in {}. Commit that file.", project::FILE));
    }
    Ok(Ending::Done)
}

fn write(path: &Path, text: &str) -> std::io::Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    disk::replace(&disk::real_path(path), text.as_bytes(), 0o644)
}

/// Offers the project's codecs that this home lacks. False if one could not be had, which holds up
/// no other harness's rules.
pub(in crate::cli) fn add_pinned(
    yes: bool,
    workspace: &mut Workspace,
    console: &mut Console,
) -> Result<bool, Diagnostic> {
    let mut has_all = true;
    for pinned in workspace.unmet_pins() {
        match NewCodec::load(&pinned.source, Some(pinned), workspace) {
            Ok(new) => _ = new.add(yes, workspace, console)?,
            Err(error) => has_all &= !console.report([error]),
        }
    }
    workspace.registry.refresh();
    Ok(has_all)
}

impl NewCodec {
    /// Nothing is run that is not what was `pinned`.
    fn load(
        source: &PackageSource,
        pinned: Option<&PinnedCodec>,
        workspace: &Workspace,
    ) -> Result<Self, Diagnostic> {
        if let Some(pinned) = pinned {
            refuse_bundled(&pinned.id)?;
        }
        let (binary, source) = component_source::read(source, pinned.and(workspace.root()))?;
        if let Some(PinnedCodec { id, sha256, .. }) = pinned
            && *sha256 != binary.digest
        {
            let digest = &binary.digest;
            let message =
                format!("the `{id}` codec is pinned to {sha256}, and {source} is {digest}");
            return Err(Diagnostic::error(Code::PluginDigest, message)
                .help("if you trust the file as it is now, run `style plugin add --pin` on it"));
        }
        let file = ComponentFile::new(binary)?;
        let loaded = file.load_codec(&workspace.registry)?;
        let own_id = &loaded.manifest.id;
        if let Some(PinnedCodec { id, .. }) = pinned.filter(|pinned| pinned.id != *own_id) {
            return Err(not_pinned(format!("{source} is the `{own_id}` codec, not `{id}`")));
        }
        match workspace.registry.name_conflict(&loaded) {
            Some(conflict) => Err(Diagnostic::error(Code::CodecNameTaken, conflict)),
            None => Ok(Self { file, loaded, source }),
        }
    }

    fn project_file_with_pin(&self, workspace: &Workspace) -> Result<String, Diagnostic> {
        let Some(Project { root, file }) = &workspace.project else {
            return Err(not_pinned("there is no project here".into()).help("add `--project .`"));
        };
        let id = self.loaded.manifest.id.clone();
        refuse_bundled(&id)?;
        let mut source = self.source.clone();
        if let PackageSource::Path(path) = &source {
            let Ok(inside) = disk::real_path(path).strip_prefix(root).map(Path::to_owned) else {
                return Err(not_pinned(format!("{source} is outside the project"))
                    .help("copy it into the project, or name it as git+URL//FILE"));
            };
            source = PackageSource::in_project(&inside);
        }
        let pinned = PinnedCodec { id, source, sha256: self.file.binary.digest.clone() };
        let text = std::fs::read_to_string(project::path_in(root)).ok();
        file.text_with_codec(&pinned, text.as_deref())
    }

    /// Shows it, asks, and keeps it. False if the home has this very codec already.
    fn add(&self, yes: bool, workspace: &Workspace, console: &Console) -> Result<bool, Diagnostic> {
        let Workspace { home, registry, .. } = workspace;
        let earlier = registry.source(&self.loaded.manifest.id)?;
        if let Some(earlier) = earlier.as_ref().filter(|earlier| earlier.is_added())
            && earlier.sha256()? == self.file.binary.digest
        {
            return Ok(false);
        }
        self.preview(earlier.as_ref(), registry, console)?;
        if !yes {
            console.confirm("Add it?")?;
        }
        let _lock = lock(home)?;
        registry.add(&self.loaded)?;
        Ok(true)
    }

    fn preview(
        &self,
        earlier: Option<&CodecSource>,
        registry: &Registry,
        console: &Console,
    ) -> Result<(), Diagnostic> {
        let manifest = &self.loaded.manifest;
        console.preview(paint(BOLD, format!("Add the codec {} ({})", manifest.id, manifest.title)));
        if !matches!(self.source, PackageSource::Path(_)) {
            preview_line(&("from", self.source.pinned_name()), "", console);
        }
        preview_line(&("sha256", self.file.binary.digest.clone()), "", console);
        let mut earlier_lines = None;
        if let Some(earlier) = earlier {
            let whose = if earlier.is_added() { "the one added before" } else { "the bundled one" };
            preview_line(&("replaces", format!("{whose}, {}", earlier.sha256()?)), "", console);
            earlier_lines =
                registry.get(&manifest.id).ok().map(inspect::access_lines).transpose()?;
        }
        for line in inspect::access_lines(&self.loaded)? {
            let is_new = earlier_lines.as_ref().is_some_and(|earlier| !earlier.contains(&line));
            let mark = if is_new { paint(CAUTION.bold(), " (new)") } else { String::new() };
            preview_line(&line, &mark, console);
        }
        for line in manifest.shim.iter().flat_map(|shim| shim.lines()) {
            console.preview(format!("    {}", paint(DIM, line)));
        }
        console.preview(
            "It sees every event of its harness and words every reply, \
             so the rules hold only if it is honest.",
        );
        Ok(())
    }
}

fn preview_line(line: &LabelledLine, mark: &str, console: &Console) {
    console.preview(format!("  {}{mark}", inspect::render(line)));
}

/// A codec serves all of a user's projects, so none of them may replace a bundled one.
fn refuse_bundled(id: &str) -> Result<(), Diagnostic> {
    match CodecSource::bundled(id) {
        Some(_) => Err(not_pinned(format!("`{id}` is bundled, and a project cannot replace it"))),
        None => Ok(()),
    }
}

fn not_pinned(message: String) -> Diagnostic {
    Diagnostic::error(Code::CodecNotPinned, message)
}
