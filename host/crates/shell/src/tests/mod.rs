//! Most cases are lines of the `.txt` tables here: `SCRIPT ⇒ EXPECTED`, with `⏎` for LF, `␍` for CR
//! and `⇥` for a tab. They are data and are never run. Their labels were written by a model.

mod commands;
#[cfg(unix)]
mod differential;
mod effects;
mod files;
mod limits;
mod options;
mod policies;
mod proofs;
mod read_only;
#[cfg(unix)]
mod rewrites;

fn decode(text: &str) -> String {
    let text = text.trim();
    text.replace('⏎', "\n").replace('␍', "\r").replace('⇥', "\t")
}

fn cases(table: &str) -> impl Iterator<Item = (String, String)> {
    let lines = table.lines();
    let rows = lines.filter(|line| !line.is_empty() && !line.starts_with("## "));
    rows.map(|row| {
        let (input, expected) = row.split_once('⇒').expect("each row has an arrow");
        (decode(input), decode(expected))
    })
}

/// Reports every row for which `observe` does not give the expected text.
fn check(table: &str, observe: impl Fn(&str) -> String) {
    let failures: Vec<_> = cases(table)
        .map(|(input, expected)| (observe(&input), input, expected))
        .filter(|(actual, _, expected)| actual.trim() != expected)
        .map(|(actual, input, expected)| {
            format!("{input:?}\n  want {expected:?}\n  got  {actual:?}")
        })
        .collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

fn listed(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(" ¦ ")
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}
