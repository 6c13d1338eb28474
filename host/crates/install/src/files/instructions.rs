//! A Markdown file of standing instructions. It is ours alone, and gone when it has nothing to say.

use std::path::Path;

use style_package::plan::Standing;
use style_text::diagnostic::Diagnostic;

use super::edits::Edits;
use super::line_end;
use crate::error::{InstallError, edit_refused};

const HEADING: &str =
    "<!-- style: generated from rule packages by `style sync`; edits here are lost -->";
/// What each rule's section starts with.
const SECTION_START: &str = "\n<!-- style: ";

/// Gives the file these rules. The sections of `kept_packages` stay as they are.
pub(crate) fn edit(
    edits: &mut Edits,
    path: &Path,
    rules: &[Standing],
    kept_packages: &[String],
) -> Result<(), InstallError> {
    if let Some(mut file) = edits.open(path)? {
        let after = text_with(file.text.as_deref(), path, rules, kept_packages)?;
        file.needs_approval = false;
        edits.close(file, after);
    }
    Ok(())
}

/// A rule's section, without the text that every section starts with.
pub(crate) fn section_of(rule: &Standing) -> String {
    format!("{} -->\n{}\n", rule.name, rule.text)
}

/// Whether a text that starts with `package/id` names one of these packages.
pub(crate) fn is_of_any(name: &str, packages: &[String]) -> bool {
    let Some((package, _)) = name.split_once('/') else { return false };
    packages.iter().any(|candidate| candidate == package)
}

fn text_with(
    before: Option<&str>,
    path: &Path,
    rules: &[Standing],
    kept_packages: &[String],
) -> Result<Option<String>, Diagnostic> {
    // Git may have checked a committed copy out with CRLF.
    let old_text = before.unwrap_or_default().replace("\r\n", "\n");
    let mut sections = String::new();
    for section in old_text.split(SECTION_START).skip(1) {
        if is_of_any(section, kept_packages) {
            sections.extend([SECTION_START, section]);
        }
    }
    for rule in rules {
        sections.extend([SECTION_START, &section_of(rule)]);
    }

    let is_generated = old_text.contains(SECTION_START.trim_start());
    if sections.is_empty() {
        return Ok(if is_generated { None } else { before.map(String::from) });
    }
    if !is_generated && !old_text.is_empty() {
        return Err(edit_refused(path, "style did not write it").help("move it aside"));
    }
    let new_text = format!("{HEADING}\n{sections}");
    if new_text == old_text {
        return Ok(before.map(String::from));
    }
    Ok(Some(new_text.replace('\n', line_end(before.unwrap_or_default()))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(before: Option<&str>, names: &[&str], kept: &[String]) -> Option<String> {
        let rules: Vec<_> =
            names.iter().map(|name| Standing { name: (*name).into(), text: "A.".into() }).collect();
        text_with(before, Path::new("rules.md"), &rules, kept).unwrap()
    }

    #[test]
    fn only_the_sections_of_a_kept_package_outlive_their_rules() {
        let both = text(None, &["team/a", "mine/a"], &[]);
        assert_eq!(text(both.as_deref(), &[], &["team".into()]), text(None, &["team/a"], &[]));
        assert_eq!(text(both.as_deref(), &[], &["tea".into()]), None);
    }

    #[test]
    fn line_ends_stay_as_git_checked_them_out() {
        let with_crlf = text(None, &["p/a"], &[]).unwrap().replace('\n', "\r\n");
        assert_eq!(text(Some(&with_crlf), &["p/b"], &[]), Some(with_crlf.replace("p/a", "p/b")));
    }

    #[test]
    fn a_file_of_the_users_is_neither_replaced_nor_removed() {
        assert_eq!(text(Some("Mine."), &[], &[]).as_deref(), Some("Mine."));
        let rule = Standing { name: "p/a".into(), text: "A.".into() };
        assert!(text_with(Some("Mine."), Path::new("rules.md"), &[rule], &[]).is_err());
    }
}
