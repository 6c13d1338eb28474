//! The skills that an event uses: by a tool, by name in a prompt, or by a read of their file.

use std::path::Path;

use super::{Access, Disk, EventContext, FileKind, Target};

pub(super) fn used(cx: &EventContext) -> Vec<String> {
    let event = cx.event;
    let mut names = Vec::from_iter(event.skill.iter().chain(&event.named_skills).cloned());
    let Some(file_name) = &event.skill_file else {
        return names;
    };
    for file in &cx.touched_files().files {
        if file.access.contains(&Access::Read) && file.path.ends_with(file_name) {
            names.extend(name_of(&file.path, cx.world.disk()));
        }
    }
    names
}

/// The first of them that this target is about.
pub(super) fn selected(target: &Target, cx: &EventContext) -> Option<String> {
    used(cx).into_iter().find(|name| target.selects_skill(name))
}

/// The `name` in the file's front matter, else that of its folder.
fn name_of(file: &Path, disk: &dyn Disk) -> Option<String> {
    let text = (disk.find(file) == FileKind::File).then(|| disk.read(file)).flatten();
    let declared = text.as_deref().and_then(declared_name);
    Some(declared.or(file.parent()?.file_name()?.to_str())?.into())
}

fn declared_name(text: &str) -> Option<&str> {
    let lines = text.trim_start_matches('\u{feff}').strip_prefix("---")?.lines();
    let mut front_matter = lines.take_while(|line| line.trim_end() != "---");
    let value = front_matter.find_map(|line| line.strip_prefix("name:"))?;
    let name = value.split(" #").next()?.trim().trim_matches(['"', '\'']);
    (!name.is_empty()).then_some(name)
}
