//! Every link between the pages leads somewhere.

use std::fs;

use super::pages;

fn anchor(heading: &str) -> String {
    let kept =
        heading.trim().chars().filter(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_names_a_file_and_a_heading_that_exist() {
    let (mut broken, mut followed) = (Vec::new(), 0);
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let text = fs::read_to_string(&target).unwrap_or_default();
            let mut headings = text.lines().filter_map(|line| line.strip_prefix('#'));
            let has_heading = headings.any(|one| anchor(one.trim_start_matches('#')) == fragment);
            if !target.exists() || !(fragment.is_empty() || has_heading) {
                broken.push(format!("{}: {link}", path.display()));
            }
            followed += 1;
        }
    }
    assert_eq!(broken, [""; 0]);
    assert_ne!(followed, 0);
}
