//! The skills that an event uses: by a tool, by name in a prompt, or by a read of their file.

use std::path::Path;

use super::EventContext;
use crate::{Access, Disk, FileKind};

impl EventContext<'_> {
    pub(crate) fn used_skills(&self) -> Vec<String> {
        let event = self.event;
        let mut names = Vec::from_iter(event.skill.iter().chain(&event.named_skills).cloned());
        let Some(file_name) = &event.skill_file else {
            return names;
        };
        for file in &self.touched_files().files {
            if file.access.contains(&Access::Read) && file.path.ends_with(file_name) {
                names.extend(name_of(&file.path, self.world.disk()));
            }
        }
        names
    }
}

/// The `name` in the file's front matter, else that of its folder.
fn name_of(file: &Path, disk: &dyn Disk) -> Option<String> {
    let text = if disk.find(file) == FileKind::File { disk.read(file) } else { None };
    let declared = text.as_deref().and_then(declared_name);
    let folder = file.parent()?.file_name()?.to_str();
    declared.or(folder).map(String::from)
}

fn declared_name(text: &str) -> Option<&str> {
    let lines = style_text::without_bom(text).strip_prefix("---")?.lines();
    let mut front_matter = lines.take_while(|line| line.trim_end() != "---");
    let value = front_matter.find_map(|line| line.strip_prefix("name:"))?;
    let name = value.split(" #").next()?.trim().trim_matches(['"', '\'']);
    (!name.is_empty()).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_front_matter_names_a_skill() {
        for (text, name) in [
            ("---\nname: greet\n---\n", Some("greet")),
            ("\u{feff}---\r\nname: 'greet' # short\r\n---\r\n", Some("greet")),
            ("---\ntitle: a\n---\nname: greet\n", None),
            ("---\nname:\n---\n", None),
            ("name: greet\n", None),
        ] {
            assert_eq!(declared_name(text), name, "{text:?}");
        }
    }
}
