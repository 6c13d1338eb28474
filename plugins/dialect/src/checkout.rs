//! Whether a project's hooks load depends on what git makes of its root.

use style_sdk::codec::{Answer, Finding, Site, Step};

pub const READS: [&str; 2] = ["./.git/HEAD", "./.git"];
pub const PARTIAL: &str = "hooks-partial";

#[derive(PartialEq)]
pub enum Checkout {
    Main,
    Worktree,
    /// The project is not the top of a work tree.
    None,
}

/// Answers the `reach` question with what `judge` says of the project.
pub fn reach(site: &Site, answers: &[Answer], judge: fn(Checkout) -> Option<Finding>) -> Step {
    let Some(root) = &site.project else {
        return Step::Done(Vec::new());
    };
    let checkout = match answers {
        [] => return Step::read(&format!("{root}/.git/HEAD"), 0, 1),
        [Ok(_), ..] => Checkout::Main,
        [Err(_)] => return Step::read(&format!("{root}/.git"), 0, 4096),
        [_, Ok(link), ..] if link.contains("/worktrees/") => Checkout::Worktree,
        // A submodule.
        [_, Ok(_), ..] => Checkout::Main,
        _ => Checkout::None,
    };
    Step::Done(judge(checkout).into_iter().collect())
}

/// `git_helps` if the root of a git repository would be found from a subfolder.
pub fn root_only(title: &str, git_helps: bool) -> Finding {
    let why =
        if git_helps { ", because the project is not the root of a git repository" } else { "" };
    let message = format!("started in a subfolder, {title} may not load this project's hooks{why}");
    Finding::new(PARTIAL, message).with_fix("start it at the project's root".into())
}
