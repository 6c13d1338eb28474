//! `Report` as the reader of YAML files that are not packages.

use std::sync::Arc;

use style_package::{Report, yaml};
use style_text::diagnostic::SourceFile;

use crate::support::assert_cases;

#[test]
fn scalars_are_read_as_written_and_the_first_error_ends_the_reading() {
    let cases = [
        ("", "none"),
        ("names: [a, 1.10, true, null]", "a 1.10 true null"),
        ("names: [{}]", "expected a string, found a mapping"),
        ("names:", "expected a string, found nothing"),
        ("names: [[]]\nname: a", "unknown key `name`; did you mean `names`?"),
        ("- a", "expected a mapping, found a list"),
    ];
    assert_cases(&cases, |text| {
        let file = Arc::new(SourceFile { path: "a.yaml".into(), text: (*text).into() });
        let root = yaml::parse(&file, text.len()).unwrap();
        let names = Report::first_error(|report| {
            match report.record_or_empty(&root, &["names"])?.get("names") {
                Some(names) => report.scalars(names),
                None => Some(vec!["none".into()]),
            }
        });
        match names {
            Ok(names) => names.join(" "),
            Err(error) => error.to_string(),
        }
    });
}
