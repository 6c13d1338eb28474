//! The branch that a command commits to, pushes to or creates.

use style_shell::{Command, Invocation, Word};

use super::{GitQuery, WorkTree, git_call};
use crate::{EventContext, FileKind, ScriptPaths, WorldError};

/// `None` if its name cannot be told, or `HEAD` is detached.
type Branch = Option<String>;

const CURRENT_BRANCH_QUERIES: [&str; 3] = [
    "git branch --show-current",
    "git rev-parse --abbrev-ref HEAD",
    "git symbolic-ref --short HEAD",
];
const BRANCH_LISTS_OR_DELETES: &str = "-a|--all|-r|--remotes|-l|--list|-d|-D|--delete|--contains|\
    --merged|--no-merged|--points-at|-u|--set-upstream-to|--unset-upstream|--edit-description|-v";

/// Empty for a command that only looks at branches, or switches between them. A command that is
/// not git's is about the branch that it runs on.
pub(crate) fn branches_of(
    command: &Command,
    paths: &ScriptPaths,
) -> Result<Vec<Branch>, WorldError> {
    if ["checkout", "switch", "branch", "worktree"]
        .iter()
        .any(|word| git_call(command, word).is_some())
    {
        return Ok(Vec::from_iter(created_by(command).map(|name| literal(&name))));
    }
    if let Some(call) = command.invocation(&["gh".into(), "pr".into(), "create".into()], &[])
        && let Some(head) = call.values("-H|--head").last()
    {
        return Ok(vec![literal(head)]);
    }
    let head = Head::before(command, paths)?;
    match git_call(command, "push") {
        Some(push) => head.pushed_by(&push),
        None => Ok(vec![head.branch]),
    }
}

/// Empty unless the command is a push.
pub(crate) fn remote_of(
    command: &Command,
    paths: &ScriptPaths,
) -> Result<Vec<Option<String>>, WorldError> {
    let Some(push) = git_call(command, "push") else { return Ok(Vec::new()) };
    if let Some(named) = push.operands().first().or(push.values("--repo").last()) {
        return Ok(vec![literal(named)]);
    }
    let head = Head::before(command, paths)?;
    let set = head.names(GitQuery::PushRemote(head.branch.as_deref().unwrap_or("HEAD")))?.pop();
    Ok(vec![set.or(Some("origin".into()))])
}

/// Whether the command checks out other code. A new branch with no starting point does not.
pub(crate) fn switches_branch(command: &Command, paths: &ScriptPaths) -> Result<bool, WorldError> {
    let Some(call) = git_call(command, "checkout").or(git_call(command, "switch")) else {
        return Ok(is_pull_request_checkout(command));
    };
    match call.operands() {
        [target]
            if target.text() != "HEAD" && !call.has_flag("--") && !call.has_flag("-p|--patch") =>
        {
            Head::of(WorkTree::of_command(command, paths))?.is_branch(target, command, paths)
        }
        _ => Ok(false),
    }
}

fn is_pull_request_checkout(command: &Command) -> bool {
    command.invocation(&["gh".into(), "pr".into(), "checkout".into()], &[]).is_some()
}

/// The project's branch once the call has run, for a world that only pretends to run it.
pub fn branch_after(cx: &EventContext) -> Result<Branch, WorldError> {
    let mut head = Head::of(WorkTree::of_project(cx.world))?;
    if let Some(script) = cx.script() {
        let paths = cx.paths_in(&script);
        for command in script.analysis.commands.iter().filter(|command| command.is_run()) {
            head.follow(command, &paths)?;
        }
    }
    Ok(head.branch)
}

struct Head<'a> {
    tree: Option<WorkTree<'a>>,
    branch: Branch,
    /// Known once the call has left a branch.
    previous: Option<Branch>,
    /// The call has made the branch, so git does not know it yet.
    is_new: bool,
}

impl<'a> Head<'a> {
    fn of(tree: Option<WorkTree<'a>>) -> Result<Self, WorldError> {
        let branch = match &tree {
            Some(tree) => tree.names(GitQuery::CurrentBranch)?.pop(),
            None => None,
        };
        Ok(Self { tree, branch, previous: None, is_new: false })
    }

    /// As the call's earlier commands leave it.
    fn before(command: &Command, paths: &ScriptPaths<'a>) -> Result<Self, WorldError> {
        let mut head = Self::of(WorkTree::of_command(command, paths))?;
        let (Some(analysis), Some(directory)) = (paths.analysis, command.directory()) else {
            return Ok(head);
        };
        let (directory, top) = (paths.resolve(&directory), head.top());
        for earlier in &analysis.commands[..command.index()] {
            let has_failed =
                analysis.proofs.result_of(earlier.index(), command.reach()) == Some(false);
            if !matches!(earlier.program(), "git" | "gh") || !earlier.is_run() || has_failed {
                continue;
            }
            if let Some(add) = git_call(earlier, "worktree add") {
                let folder = add.operands().first().and_then(|word| earlier.path_of(word));
                if folder.is_some_and(|folder| directory.starts_with(paths.resolve(&folder))) {
                    let name = created_by(earlier).or(add.operands().get(1).cloned());
                    head.move_to(name.as_ref().and_then(literal), true);
                }
            } else if WorkTree::of_command(earlier, paths).map(|tree| tree.top) == top {
                head.follow(earlier, paths)?;
            }
        }
        Ok(head)
    }

    fn top(&self) -> Option<std::path::PathBuf> {
        Some(self.tree.as_ref()?.top.clone())
    }

    fn names(&self, query: GitQuery) -> Result<Vec<String>, WorldError> {
        self.tree.as_ref().map_or(Ok(Vec::new()), |tree| tree.names(query))
    }

    fn move_to(&mut self, branch: Branch, is_new: bool) {
        self.previous = Some(std::mem::replace(&mut self.branch, branch));
        self.is_new = is_new;
    }

    fn follow(&mut self, command: &Command, paths: &ScriptPaths) -> Result<(), WorldError> {
        if is_pull_request_checkout(command) {
            self.move_to(None, false);
        } else if let Some(call) = git_call(command, "branch")
            && call.has_flag("-m|-M|--move")
        {
            match call.operands() {
                [new] => self.branch = literal(new),
                [old, new] if literal(old) == self.branch => self.branch = literal(new),
                _ => {}
            }
        } else if let Some(call) = git_call(command, "checkout").or(git_call(command, "switch")) {
            match (created_by(command), call.operands()) {
                (Some(name), _) => self.move_to(literal(&name), true),
                _ if call.has_flag("--detach|-d") => self.move_to(None, false),
                (_, [target]) if matches!(target.text(), "-" | "@{-1}") => {
                    let previous = match self.previous.take() {
                        Some(left) => left,
                        None => self.names(GitQuery::PreviousBranch)?.pop(),
                    };
                    self.move_to(previous, false)
                }
                (_, [target])
                    if !call.has_flag("--") && self.is_branch(target, command, paths)? =>
                {
                    self.move_to(literal(target), false)
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// `git checkout` also takes a path.
    fn is_branch(
        &self,
        word: &Word,
        command: &Command,
        paths: &ScriptPaths,
    ) -> Result<bool, WorldError> {
        let is_on_disk = command.path_of(word).is_some_and(|path| {
            paths.world.disk().find(&paths.resolve(&path)) != FileKind::Nothing
        });
        let is_path = is_on_disk || word.is_glob() || word.text() == ".";
        Ok(!is_path || self.names(GitQuery::Branches)?.iter().any(|name| name == word.text()))
    }

    fn pushed_by(&self, push: &Invocation) -> Result<Vec<Branch>, WorldError> {
        let refspecs = push.operands().get(1..).unwrap_or_default();
        if push.has_flag("--all|--branches|--mirror") {
            let known = self.names(GitQuery::Branches)?.into_iter().map(Some);
            return Ok(known.chain([self.branch.clone()]).collect());
        }
        if !refspecs.is_empty() {
            return Ok(refspecs.iter().filter_map(|refspec| self.destination(refspec)).collect());
        }
        if push.has_flag("--tags") {
            return Ok(Vec::new());
        }
        let upstream = match &self.branch {
            Some(branch) if !self.is_new => self.names(GitQuery::PushTarget(branch))?.pop(),
            _ => None,
        };
        Ok(vec![upstream.or(self.branch.clone())])
    }

    /// `None` for a tag.
    fn destination(&self, refspec: &Word) -> Option<Branch> {
        let name = refspec.text().trim_start_matches('+').rsplit(':').next()?;
        let substituted = name.trim_matches(['$', '(', ')', '`']);
        if matches!(name, "HEAD" | "@") || CURRENT_BRANCH_QUERIES.contains(&substituted) {
            return Some(self.branch.clone());
        }
        if name.starts_with("refs/tags/") {
            return None;
        }
        let is_known = !name.contains(['$', '`', '*']);
        Some(is_known.then(|| name.trim_start_matches("refs/heads/").into()))
    }
}

fn created_by(command: &Command) -> Option<Word> {
    // With only a folder, git names the branch after that.
    if let Some(call) = git_call(command, "worktree add")
        && let [folder] = call.operands()
        && !call.has_flag("-b|-B|-d|--detach")
    {
        return Some(folder.base_name());
    }
    if let Some(call) = git_call(command, "checkout").or(git_call(command, "worktree add")) {
        return call.values("-b|-B|--orphan").last().cloned();
    }
    if let Some(call) = git_call(command, "switch") {
        return call.values("-c|-C|--create|--force-create|--orphan").last().cloned();
    }
    let call =
        git_call(command, "branch").filter(|call| !call.has_flag(BRANCH_LISTS_OR_DELETES))?;
    let names_the_old_first = call.has_flag("-m|-M|--move|-c|-C|--copy");
    if names_the_old_first { call.operands().last() } else { call.operands().first() }.cloned()
}

/// A name such as `fix/$(date +%s)` is known well enough.
fn literal(word: &Word) -> Branch {
    (!word.text().starts_with(['$', '`'])).then(|| word.text().into())
}
