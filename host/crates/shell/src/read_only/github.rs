//! The queries of GitHub's `gh`.

use super::arguments::Arguments;
use super::languages::jq_only_filters;
use super::table::Program;
use super::{Argument, Reads, RepositoryUse};

/// What the API has of a repository, and holds no secret or setting.
const RESOURCES: [&str; 17] = [
    "branches",
    "check-runs",
    "check-suites",
    "comments",
    "commits",
    "compare",
    "contents",
    "contributors",
    "issues",
    "labels",
    "languages",
    "milestones",
    "pulls",
    "readme",
    "releases",
    "statuses",
    "tags",
];
const OF_ACTIONS: [&str; 3] = ["jobs", "runs", "workflows"];

pub(super) fn reads(words: &[Argument]) -> Option<Reads> {
    let (program, words) = Program::find("gh", words)?;
    let arguments = Arguments::parse(&program, words)?;
    let operands = arguments.texts()?;
    let mut places = operands.iter().copied().chain(arguments.values("-R --repo"));
    if !arguments.values("-q --jq").all(jq_only_filters) {
        return None;
    }
    let mut reads = Reads { repository: Some(RepositoryUse::default()), ..Reads::default() };
    match (program.name, operands.as_slice()) {
        ("gh api", [endpoint]) => {
            let gets = arguments.values("-X --method").all(|method| method == "GET");
            let sets_only_accept = arguments
                .values("-H --header")
                .all(|header| header.to_lowercase().starts_with("accept:"));
            reads.stored.extend(file_of_endpoint(endpoint).filter(|_| gets && sets_only_accept)?);
        }
        ("gh api", _) => return None,
        ("gh repo view", _) if !places.all(is_repository) => return None,
        _ if !arguments.values("-R --repo").all(is_repository) => return None,
        _ if operands.iter().any(|operand| {
            operand.contains("://") && !operand.starts_with("https://github.com/")
        }) =>
        {
            return None;
        }
        _ => {}
    }
    Some(reads)
}

/// With a third part, the first names another server.
fn is_repository(name: &str) -> bool {
    name.matches('/').count() <= 1 && !name.contains(':')
}

/// The file that the endpoint serves, if any. `None` if it is not known to be harmless.
fn file_of_endpoint(endpoint: &str) -> Option<Option<String>> {
    let path = endpoint.split('?').next()?.trim_start_matches('/');
    let steps = Vec::from_iter(path.split('/'));
    if endpoint.contains("://") || path.contains(['%', '#']) || steps.contains(&"..") {
        return None;
    }
    match steps.as_slice() {
        ["repos", _, _, "contents", file @ ..] => Some(Some(file.join("/"))),
        ["repos", _, _, "actions", resource, ..] if OF_ACTIONS.contains(resource) => Some(None),
        ["repos", _, _, resource, ..] if RESOURCES.contains(resource) => Some(None),
        ["repos", _, _, "git", "trees" | "refs" | "ref" | "commits", ..]
        | ["user" | "rate_limit"] => Some(None),
        _ => None,
    }
}
