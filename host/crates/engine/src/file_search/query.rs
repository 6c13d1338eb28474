//! What a rule looks for among the touched files.

use std::path::{Path, PathBuf};

use crate::literals::{selectivity, union};
use crate::pattern::ranges::{self, SearchStart};
use crate::{
    Access, Condition, Field, MatchError, PathSet, Test, TouchedFile, When, World,
    literals_required_by,
};

pub(crate) struct FileQuery<'a> {
    pub paths: &'a PathSet,
    pub access: &'a [Access],
    pub when: &'a When,
    pub world: &'a dyn World,
    /// False for a directory in which no file could meet the conditions, which is then not opened.
    pub may_hold_a_match: &'a dyn Fn(&TouchedFile) -> bool,
}

impl FileQuery<'_> {
    pub(super) fn wants_access_of(&self, file: &TouchedFile) -> bool {
        file.exact_access.iter().any(|access| self.access.contains(access))
    }

    /// A directory can stand for its files, unless the rule looks at each one.
    pub(super) fn looks_at_each_file(&self) -> bool {
        self.when.has_check()
            || self.when.fields().any(|field| field.is_of_file() && *field != Field::FileInProject)
    }

    /// Some name in the path of a file in `paths` contains one of these.
    pub(super) fn literals_of_paths(&self) -> Option<Vec<String>> {
        required_by_paths(self.paths)
    }

    /// Some name in the path of a file that meets the conditions contains one of these.
    pub(super) fn literals_of_conditions(&self) -> Option<Vec<String>> {
        literals_required_by(&self.when.conditions, required_by_leaf)
    }

    /// The paths that one with ranges stands for, as far as the rule can tell them apart.
    pub(super) fn cases(&self, path: &Path) -> Result<Vec<PathBuf>, MatchError> {
        let text = path.to_string_lossy();
        let mut patterns = Vec::from_iter(self.paths.patterns().cloned());
        for leaf in self.when.leaves() {
            if let Condition::Field(Field::FilePath, test) = leaf {
                patterns.extend(test.patterns()?);
            }
        }
        let cases = ranges::cases(&text, &Vec::from_iter(&patterns), SearchStart::AnyDirectory)?;
        let cases = Vec::from_iter(cases.iter().map(|case| PathBuf::from(&**case)));
        // What a check or a plugin can tell apart is not known.
        if self.when.runs_code()
            && cases.iter().any(|case| self.paths.contains(case, false, self.world.roots()))
        {
            return Ok(ranges::every_case(&text)?.into_iter().map(PathBuf::from).collect());
        }
        Ok(cases)
    }
}

pub(crate) fn required_by_paths(paths: &PathSet) -> Option<Vec<String>> {
    let sets = paths.including_patterns().map(|pattern| pattern.required_literals().map(Vec::from));
    within_names(&union(sets)?)
}

fn required_by_leaf(condition: &Condition) -> Option<Vec<String>> {
    match condition {
        Condition::Field(Field::FilePath, Test::Glob(paths)) => required_by_paths(paths),
        Condition::Field(Field::FilePath, Test::ShellRegex(_)) => None,
        Condition::Field(Field::FilePath, test) => within_names(&test.required_literals()?),
        _ => None,
    }
}

/// Of each literal, the longest part that has no slash.
fn within_names(literals: &[String]) -> Option<Vec<String>> {
    let parts = literals.iter().filter_map(|text| text.split('/').max_by_key(|part| part.len()));
    let parts = Vec::from_iter(parts.map(String::from));
    if selectivity(&parts) > 0 { Some(parts) } else { None }
}
