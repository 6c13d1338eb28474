use super::{check, listed};
use crate::{Analysis, Command, Word, analyze, analyze_powershell};

fn summary(analysis: &Analysis) -> String {
    let commands = analysis.commands.iter().map(Command::render);
    listed(commands.chain(analysis.incomplete.map(|reason| format!("{reason:?}"))))
}

#[test]
fn bash() {
    check(include_str!("commands.txt"), |script| summary(&analyze(script)));
}

#[test]
fn powershell() {
    let table = include_str!("powershell.txt");
    check(table, |script| summary(&analyze_powershell(script)));
}

/// What the last `x` finds in `$A`.
#[test]
fn environment() {
    let table = "\
A=1 x ⇒ 1
A=1 y; x ⇒ unset
A=1; x ⇒ unset
export A=1; x ⇒ 1
A=1; export A; A=2; x ⇒ 2
declare -x A=1; x ⇒ 1
(export A=1); x ⇒ unset
export A=1 | y; x ⇒ unset
export A=1; unset A; x ⇒ unset
export A=1; export -n A; x ⇒ unset
export A=1; A=2 y; x ⇒ 1
env A='1 2' x ⇒ 1 2
sudo -u me A=1 x ⇒ 1
A=1 nice bash -c 'y; x' ⇒ 1
A=1 env -i x ⇒ unset
A=1 env -u A x ⇒ unset
env -S 'A=1 x' ⇒ 1
f() { x; }; f; A=1 f ⇒ 1
v=1; A=$v x ⇒ 1
A=$(y) x ⇒ $(y)
A= x ⇒
pwsh -c '$env:A = 0; x' ⇒ 0";
    check(table, |script| {
        let commands = analyze(script).commands;
        let command = commands.iter().rfind(|command| command.program() == "x").unwrap();
        command.env("A").map_or("unset", Word::text).into()
    });
}

#[test]
fn words_know_whether_they_are_literal() {
    let commands = analyze("x '$a' $a \"a$(true)\"b ~/a '*' *.rs").commands;
    let words = &commands.last().unwrap().words()[1..];
    let literal = Vec::from_iter(words.iter().map(|word| word.is_literal()));
    assert_eq!(literal, [true, false, true, false, true, true]);
    assert!(words[5].is_glob() && !words[4].is_glob());
}

#[test]
fn values_and_functions_follow_the_flow() {
    check(include_str!("flow.txt"), |script| {
        let analysis = analyze(script);
        let calls =
            analysis.commands.iter().filter_map(|command| command.invocation(&["rm".into()], &[]));
        let operands = calls.map(|call| Word::join(call.operands(), " ").text().to_owned());
        listed(operands.chain(analysis.incomplete.map(|reason| format!("{reason:?}"))))
    });
}
