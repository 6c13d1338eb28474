//! The programs of which we know whether they run a command.

use crate::files::has_file_effects;
use crate::options::is_in_table;
use crate::word::is_listed;

/// Besides those of the options table: programs whose words are text, patterns, or the names of
/// files, packages or tasks. They run no command that is given in those words.
const TAKE_DATA: &str = ": [ [[ alias apropos basename bind cd compgen complete declare dirname echo
    eval exit export false getopts hash help history info let local logger man popd printenv
    printf pushd pwd readlink readonly realpath return seq set shift sleep test tldr true type typeset
    umask unalias unset wait whatis whence where whereis which yes
    cowsay espeak figlet notify-send osascript say terminal-notifier wall
    code cursor emacs nano nvim open subl vi vim xdg-open
    cksum file getfacl lsattr lsof md5 md5sum pgrep pidof ps sha1sum sha256sum sha512sum shasum tr xattr
    apk asdf brew choco dpkg fnm mise nvm pacman port pyenv rbenv rustup scoop snap venv virtualenv winget
    just task
    aider claude codex copilot gemini llm ollama opencode style
    age apksigner codesign dotenv-linter gpg jarsigner keytool security ssh-add ssh-copy-id ssh-keygen ssh-keyscan";

pub(super) fn takes_data(name: &str) -> bool {
    is_listed(TAKE_DATA, name)
}

/// Whether we know what this program does with its words.
pub fn is_known_program(name: &str) -> bool {
    is_in_table(name) || has_file_effects(name) || takes_data(name)
}
