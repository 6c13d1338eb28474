//! The top-level help, with the commands in groups.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &str); 5] = [
    ("Put rules in force", "install link sync update list uninstall restore"),
    ("Write and prove rules", "init validate test explain plan replay scan import"),
    ("Live with them", "doctor log stats show allow-once mute unmute record"),
    ("Go further", "plugin loop"),
    ("Tools", "count schema completions man hook"),
];

const START: &str = "To start:  style install builtin:git-safety builtin:secrets\n\
                     For more:  style COMMAND --help";

pub(super) fn grouped(command: Command) -> Command {
    let (header, literal) = (command.get_styles().get_header(), command.get_styles().get_literal());
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        _ = writeln!(template, "\n{header}{title}:{header:#}");
        for member in names.split(' ').filter_map(|name| command.find_subcommand(name)) {
            let (name, about) = (member.get_name(), member.get_about().unwrap_or_default());
            _ = writeln!(template, "  {literal}{name:12}{literal:#} {about}");
        }
    }
    _ = write!(template, "\n{header}Options:{header:#}\n{{options}}\n\n{START}\n");
    command.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::command_line::Cli;

    #[test]
    fn every_command_is_in_one_group_and_fits_in_80_columns() {
        let command = Cli::command();
        let mut grouped = Vec::from_iter(GROUPS.iter().flat_map(|(_, names)| names.split(' ')));
        let mut all = Vec::from_iter(command.get_subcommands().map(Command::get_name));
        grouped.sort();
        all.sort();
        assert_eq!(grouped, all);
        for about in command.get_subcommands().filter_map(Command::get_about) {
            assert!(about.to_string().len() <= 65, "{about}");
        }
    }
}
