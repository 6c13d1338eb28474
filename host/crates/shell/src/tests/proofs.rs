//! What exit statuses prove, which commands read which, and the text of commits.

use super::{check, listed};
use crate::{Analysis, Message, MessagePart, Reach, analyze};

/// Of the programs whose names are one letter long.
fn proved(analysis: &Analysis, at: Reach) -> String {
    let commands = analysis.commands.iter().filter(|command| command.program() < "d");
    let results = commands.filter(|command| command.program().len() == 1).filter_map(|command| {
        let passed = analysis.proofs.result_of(command.index(), at)?;
        Some(format!("{}{}", if passed { '+' } else { '-' }, command.program()))
    });
    Vec::from_iter(results.filter(|result| !result.ends_with('['))).join(" ")
}

#[test]
fn an_exit_status_proves_only_what_it_must_have_come_from() {
    check(include_str!("proofs.txt"), |script| {
        let analysis = analyze(script);
        listed([analysis.status.passed, analysis.status.blamed].map(|at| proved(&analysis, at)))
    });
}

#[test]
fn a_command_starts_with_what_leads_to_it() {
    let table = "
a && z ⇒ +a
a; z ⇒
a || z ⇒ -a
a && b || z ⇒
a | tail && z ⇒
set -o pipefail; a | z ⇒
if a; then z; fi ⇒ +a
if a; then :; else z; fi ⇒ -a
f() { z; }; a && f; f ⇒
a && sudo bash -c 'b; z' ⇒ +a";
    check(table, |script| {
        let analysis = analyze(script);
        let last = analysis.commands.iter().find(|command| command.program() == "z").unwrap();
        proved(&analysis, last.reach())
    });
}

#[test]
fn output_reaches_each_later_stage_and_a_shell_that_is_given_it() {
    let table = r#"
a | b | sudo c; d ⇒ b ¦ sudo ¦ c
b | a; c ⇒
{ a; b; } | c ⇒ c
bash <(a) ⇒ bash
python -c "$(a)" | b ⇒ python ¦ b
sh script "$(a)" ⇒
for x in b a; do $x | c; done ⇒ c"#;
    check(table, |script| {
        let analysis = analyze(script);
        let writer = analysis.commands.iter().find(|command| command.program() == "a").unwrap();
        let readers = analysis.readers_of(writer).filter(|reader| reader.is_run());
        listed(readers.map(|reader| reader.program().into()))
    });
}

#[test]
fn a_message_is_found_however_it_is_given() {
    let table = r#"
git commit -am one -m two --trailer 'A: b' ⇒ one⏎⏎two⏎⏎A: b
git commit -m "$(cat <<'EOF'⏎one⏎EOF⏎)" ⇒ one
git commit -F - <<EOF⏎one⏎EOF ⇒ one
echo one > f; git -C x commit -F ../f; git tag -F f v1 ⇒ [../f] ¦ one
git commit -m "one $(cat f)" ⇒ one [f]
cat f | gh pr create --body-file - --title one ⇒ one⏎⏎[f]
gh api x -f body=two -f title=one; gh api x -F body=@f ⇒ one⏎⏎two ¦ [f]
glab mr create -d two -t one ⇒ one⏎⏎two
git commit --amend --no-edit; gh pr edit --add-label x; git log -m ⇒"#;
    check(table, |script| {
        let commands = analyze(script).commands.into_iter().filter(|command| command.is_run());
        listed(commands.filter_map(|command| {
            let Message::Given(parts) = command.message() else { return None };
            let texts = parts.iter().map(|part| match part {
                MessagePart::Text(text) => text.clone(),
                MessagePart::File(path) => format!("[{}]", path.text.trim_start_matches("./")),
            });
            Some(texts.collect())
        }))
    });
}

/// Random scripts of stubs that pass or fail by chance, run in bash.
#[cfg(unix)]
#[test]
fn bash_never_contradicts_a_proof() {
    fn script(random: &mut fastrand::Rng, depth: usize, count: &mut usize) -> String {
        const SHAPES: &str = "@; @,@ && @,@ || @,! { @; },{ @; } | cat,(@),{ @; } | { @; },\
            if @; then @; fi,if @; then @; else @; fi,set -o pipefail; @,set -e; @,{ @; } || exit 1,\
            { @; } || exit 0,{ @; } && exit,x=$( @ ),for i in 1; do @; done,{ @; }; s=$?; @; exit $s,\
            for i in 1; do { @; } && break; @; done,{ @; } | cat; exit ${PIPESTATUS[0]},\
            f#() { { @; } || return; @; }; f#";
        *count += 1;
        if depth == 0 {
            return format!("stub {count} {}", u8::from(random.u8(..3) == 0));
        }
        let shape = random.choice(Vec::from_iter(SHAPES.split(','))).unwrap();
        let shape = shape.replace('#', &count.to_string());
        let mut pieces = shape.split('@');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let inner = random.usize(..depth);
            text += &(script(random, inner, count) + piece);
        }
        text
    }
    let mut random = fastrand::Rng::with_seed(16);
    let mut checked = 0;
    for _ in 0..400 {
        let script = script(&mut random, 4, &mut 0);
        let mut bash = std::process::Command::new("bash");
        let stub = r#"stub() { echo "<$1 $2>" >&2; return $2; }"#;
        bash.env_clear().env("PATH", "/usr/bin:/bin").args(["-c", &format!("{stub}; {script}")]);
        let run = bash.output().unwrap();
        let analysis = analyze(&format!("bash -c {}", style_text::single_quoted(&script)));
        let at = if run.status.success() { analysis.status.passed } else { analysis.status.failed };
        for stub in analysis.commands.iter().filter(|command| command.program() == "stub") {
            if let Some(passed) = analysis.proofs.result_of(stub.index(), at) {
                let line = format!("<{} {}>", stub.words()[1].text(), u8::from(!passed));
                assert!(String::from_utf8_lossy(&run.stderr).contains(&line), "{line} in {script}");
                checked += 1;
            }
        }
    }
    assert!(checked > 100, "{checked}");
}
