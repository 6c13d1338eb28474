//! What `git status` says.

use style_sys::git::GitError;

use super::read_only::ReadOnlyGit;

/// Looking into a submodule would start git there, with that one's settings.
const COMMAND: &str = "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames \
    --untracked-files=all --ignore-submodules=dirty";

#[derive(Default, Debug, PartialEq)]
pub(super) struct Status {
    pub head: Option<String>,
    pub staged: Vec<String>,
    pub unstaged: Vec<String>,
    pub untracked: Vec<String>,
}

impl Status {
    pub(super) fn read(git: &ReadOnlyGit) -> Result<Self, GitError> {
        Ok(Self::parse(&git.names(COMMAND, &[])?))
    }

    fn parse(records: &[String]) -> Self {
        let mut status = Self::default();
        for (kind, rest) in records.iter().filter_map(|record| record.split_once(' ')) {
            match kind {
                "#" if let Some(id) = rest.strip_prefix("branch.oid ") => {
                    status.head = (id != "(initial)").then(|| id.into());
                }
                "?" => status.untracked.push(rest.into()),
                "1" | "u" => {
                    let fields = if kind == "1" { 8 } else { 10 };
                    let name = rest.splitn(fields, ' ').last().map(String::from);
                    status.staged.extend(name.clone().filter(|_| !rest.starts_with('.')));
                    status.unstaged.extend(name.filter(|_| rest.get(1..2) != Some(".")));
                }
                _ => {}
            }
        }
        status
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &String> {
        self.staged.iter().chain(&self.unstaged).chain(&self.untracked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_hold_spaces_and_a_conflict_is_on_both_sides() {
        let records = [
            "# branch.oid (initial)",
            "1 A. N... 0 1 1 a b staged file",
            "1 .D N... 1 1 0 a a gone",
            "u UU N... 1 1 1 1 a b c in conflict",
            "? new file",
        ];
        let status = Status::parse(&records.map(String::from));
        assert_eq!(status.head, None);
        assert_eq!(status.staged, ["staged file", "in conflict"]);
        assert_eq!(status.unstaged, ["gone", "in conflict"]);
        assert_eq!(status.untracked, ["new file"]);
    }
}
