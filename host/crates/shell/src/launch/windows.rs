//! PowerShell and cmd.exe as programs, and PowerShell's names for its own commands.

use super::{Launch, Launched};
use crate::base64;
use crate::options::Invocation;
use crate::syntax::Language;
use crate::word::{Word, program};

/// Each line is a cmdlet and its built-in aliases.
const CMDLETS: &str = "\
Add-Content ac
Copy-Item copy cp cpi
Get-Content cat gc type
Invoke-Expression iex
Move-Item mi move mv
New-Item ni
Out-File
Remove-Item del erase rd ri rm rmdir
Set-Content
Set-Location cd chdir sl
Tee-Object tee
Write-Output echo write";

const ENCODED: &str = "-EncodedCommand|-e|-ec";

/// The proper name of the cmdlet that `name` stands for, in any case.
fn cmdlet(name: &str) -> Option<&'static str> {
    let line = CMDLETS
        .lines()
        .find(|line| line.split(' ').any(|known| known.eq_ignore_ascii_case(name)))?;
    line.split(' ').next()
}

pub(super) fn powershell(words: &[Word]) -> Option<Launch> {
    let call = Invocation::parse(words);
    let launch = match call.operands() {
        _ if call.has_flag("-File|-f") => return None,
        _ if call.has_flag(ENCODED) => Launch::script(decoded(call.value(ENCODED)?)?),
        [] => Launch::new(Launched::ScriptOnStdin, &[]),
        [dash] if dash.text() == "-" => Launch::new(Launched::ScriptOnStdin, &[]),
        operands => Launch::script(Word::join(operands, " ")),
    };
    Some(Launch { language: Language::PowerShell, ..launch })
}

/// UTF-16 in base64.
fn decoded(script: &Word) -> Option<Word> {
    let bytes = base64::decode(script.text())?;
    let units = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes));
    Some(Word::literal(String::from_utf16_lossy(&units)))
}

pub(super) fn cmd(words: &[Word]) -> Option<Launch> {
    // Git Bash needs `//c`, since it would take `/c` for a path.
    let flag = words
        .iter()
        .position(|word| matches!(word.text(), "/c" | "/C" | "//c" | "//C" | "/k" | "/K"))?;
    let script = match &words[flag + 1..] {
        [line] => line.clone(),
        several => Word::join(&Vec::from_iter(several.iter().map(requoted)), " "),
    };
    Some(Launch { language: Language::Cmd, ..Launch::script(script) })
}

fn requoted(word: &Word) -> Word {
    if word.text().contains(' ') {
        Word::join([&Word::default(), word, &Word::default()], "\"")
    } else {
        word.clone()
    }
}

/// The same command under its cmdlet's proper name, if it is spelled otherwise.
pub(crate) fn with_cmdlet_name(words: &[Word]) -> Option<Vec<Word>> {
    let (first, arguments) = words.split_first()?;
    let name = cmdlet(first.text()).filter(|name| *name != program(words))?;
    Some([&[Word::literal(name)], arguments].concat())
}
