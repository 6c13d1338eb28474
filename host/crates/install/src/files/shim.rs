//! The program that starts our hooks in a harness that has no command hooks. The file is all ours,
//! and is there for as long as a hook file beside it calls us.

use std::fs;

use style_engine::harness::Layout;

use super::edits::Edits;
use super::hook_file::wired_commands;
use super::split_bom;
use crate::error::{InstallError, edit_refused};

/// Comes after the edits to the hook files. Without the `shim`, as when the codec is gone, the file
/// can only be removed.
pub(crate) fn edit(
    edits: &mut Edits,
    layout: &Layout,
    shim: Option<&str>,
) -> Result<(), InstallError> {
    let Some(path) = &layout.shim else { return Ok(()) };
    let (mut was_wired, mut is_wired) = (false, false);
    for file in &layout.hook_files {
        was_wired |= calls_us(fs::read_to_string(&file.path).ok());
        is_wired |= calls_us(edits.text_after(&file.path));
    }
    if !is_wired && !path.exists() {
        return Ok(());
    }
    let Some(mut file) = edits.open(path)? else { return Ok(()) };
    // Git may have given it other line ends.
    let found = file.text.as_deref().map(|text| split_bom(text).1.replace("\r\n", "\n"));
    let is_ours = match (&found, shim) {
        (None, _) => true,
        _ if was_wired || file.undo.created => true,
        (Some(found), Some(shim)) => {
            found.is_empty() || found.lines().next() == shim.lines().next()
        }
        (Some(_), None) => false,
    };
    let after = match (is_wired, shim) {
        (true, _) if !is_ours => {
            let refusal = edit_refused(path, "style did not write it");
            return Err(refusal.help("give your file another name, and run this again").into());
        }
        (true, Some(shim)) if found.as_deref() != Some(shim) => Some(shim.into()),
        (false, _) if is_ours => None,
        _ => file.text.clone(),
    };
    file.undo.created |= file.text.is_none();
    edits.close(file, after);
    edits.require_showing(path);
    Ok(())
}

fn calls_us(hook_file: Option<String>) -> bool {
    !wired_commands(&hook_file.unwrap_or_default()).is_empty()
}
