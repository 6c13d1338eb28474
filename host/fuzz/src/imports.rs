//! Other tools' rule files: each becomes a valid package, or is reported.

use super::fuzz;
use super::packages::text_of;
use style_import::Format;
use style_import::tests::check_text;

#[test]
fn ttsr() {
    let seeds = vec![
        "---\ndescription: d\ncondition: '(?i)\\bfoo(?<!a)[^\\]é]{1,2}\\u{41}'\nscope: \"tool:edit(*.{ts,js}), text\"\n---\nText {{x}}.\n",
        "---\r\nastCondition:\r\n  - f($A, $$$B)\r\nglobs: ['src/**/*.rs']\r\ninterruptMode: never\r\nagents: main\r\n---\r\nText.\r\n",
        "---\ncondition:\n  - '*.go'\n  - a\\k<n>(?<n>b)\nscope: [bash, thinking]\nalwaysApply: true\n---\nText.\n",
    ];
    fuzz(seeds, 300, |input| check_text(Format::Ttsr, text_of(input)));
}

#[test]
fn hookify() {
    let seeds = vec![
        "---\nname: a\nenabled: true\nevent: bash\naction: block\npattern: \"(?P<n>git)\\s+[a-z]{,2}\\Z\"\n---\nText.\n",
        "---\nname: é\nevent: file\ntool_matcher: Edit|Write\nconditions:\n  - field: file_path\n    operator: ends_with\n    pattern: .env\n  - field: new_text, operator: regex_match, pattern: K=\n---\nText.\n",
        "---\nname: b\nevent: stop\nconditions:\n- field: transcript\n  operator: not_contains\n  pattern: a|b\n---\nText.\n",
    ];
    fuzz(seeds, 300, |input| check_text(Format::Hookify, text_of(input)));
}
