//! Whose rules: the user's, or one project's.

use std::fmt;
use std::str::FromStr;

use style_text::is_package_name;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("expected `user` or `project:ID`")]
pub struct InvalidScope;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    User,
    /// With the project's id.
    Project(String),
}

impl Scope {
    /// As a folder's name.
    pub fn dir_name(&self) -> String {
        self.to_string().replace(':', "-")
    }

    pub(crate) fn from_dir_name(name: &str) -> Option<Self> {
        name.replacen('-', ":", 1).parse().ok()
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::User => f.write_str("user"),
            Self::Project(id) => write!(f, "project:{id}"),
        }
    }
}

impl FromStr for Scope {
    type Err = InvalidScope;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.strip_prefix("project:") {
            Some(id) if is_project_id(id) => Ok(Self::Project(id.into())),
            None if text == "user" => Ok(Self::User),
            _ => Err(InvalidScope),
        }
    }
}

/// Whose rules a wired hook answers for.
#[derive(Debug, Clone, PartialEq)]
pub enum HookScope {
    One(Scope),
    /// Every approved project. This entry is in the user's hook file, for sessions in which the
    /// harness loads no project hooks.
    Projects,
}

impl fmt::Display for HookScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::One(scope) => scope.fmt(f),
            Self::Projects => f.write_str("projects"),
        }
    }
}

impl FromStr for HookScope {
    type Err = InvalidScope;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "projects" { Ok(Self::Projects) } else { text.parse().map(Self::One) }
    }
}

pub(crate) fn is_project_id(text: &str) -> bool {
    is_package_name(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_reads_back_from_its_text_and_its_folder() {
        for text in ["user", "project:a-1"] {
            let scope: Scope = text.parse().unwrap();
            assert_eq!(scope.to_string(), text);
            assert_eq!(Scope::from_dir_name(&scope.dir_name()), Some(scope));
        }
        assert_eq!("projects".parse(), Ok(HookScope::Projects));
    }

    #[test]
    fn an_id_cannot_lead_out_of_the_home() {
        for text in ["", "projects", "project:", "project:../x", "project:A"] {
            assert_eq!(text.parse::<Scope>(), Err(InvalidScope), "{text}");
        }
    }
}
