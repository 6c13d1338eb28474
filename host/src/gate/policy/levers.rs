//! The levers that would move the gate, or take it away. No state lets the agent touch them.
//!
//! What the shell analysis follows is judged by its structure. What it cannot follow, such as an
//! interpreter's program, is searched for the levers' names.

use std::path::Path;

use super::read_only::{call_of, has_unseen_effects, is_one_of, is_unknown};
use super::{Call, Check, Latitude, from_the_top, matches_any, path_set};
use crate::engine::{Access, fold};
use crate::gate::OWN_FILES;
use crate::gate::plan::PLAN_FILE;
use crate::gate::verb::Verb;
use crate::shell::{Command, Invocation, Word};
use crate::text::excerpt;

/// The commands of ours that leave the home and the wiring alone.
const HARMLESS: &str = "completions,count,doctor,explain,help,import,init,list,log,plan,replay,\
    scan,schema,stats,test,validate,loop diff,loop help,loop history,loop status,loop verify,\
    plugin build,plugin inspect,plugin list,plugin new,plugin test";
const OUR_VALUE_FLAGS: [&str; 2] = ["--project", "--style-home"];
const LOOP_LEVERS: [&str; 5] = ["approve", "revise", "cancel", "rollback", "start"];
const OTHER_LEVERS: [&str; 3] = ["mute", "uninstall", "hook"];

/// These only handle text, or start a command that is judged for itself.
const PASSIVE: &str = "apply_patch awk bash cat cd command cp cut dash diff echo env find git grep \
    head jq ls mkdir mv nohup printf rg sed sh sort tail tee test time timeout tr wc xargs zsh";
const SHELLS: &str = ". source sh bash dash ksh zsh fish";
/// These run text from their input or from a file, now or later.
const INTERPRETERS: &str = "at batch bun crontab deno expect lua node osascript perl php pwsh \
    python ruby screen ssh tmux tsx";

impl Call<'_> {
    pub(super) fn keeps_off_the_levers(&self, latitude: Latitude) -> Check {
        if self.is_in("schedule") && !matches!(latitude, Latitude::Bystander(_)) {
            return Err("a scheduled prompt would pass for the user's".into());
        }
        if ["task", "message", "mcp"].iter().any(|category| self.is_in(category)) {
            // Parsed, so that an escape hides nothing.
            let parsed = serde_json::from_str::<serde_json::Value>(&self.tool.input);
            let input = parsed.map_or(self.tool.input.clone(), |value| value.to_string());
            no_verb_in(&input)?;
            if self.is_in("mcp") && !self.config.allows_tool(&self.tool.name) {
                self.no_lever_in(&input)?;
            }
        }
        self.writes_no_lever(matches!(latitude, Latitude::Plan))?;
        for command in self.commands() {
            self.check_command(command)?;
        }
        match &self.touches.uncertain {
            Some(doubt) if doubt.is_limit => Err(format!("it cannot be checked, as {}", doubt.why)),
            Some(_) => no_verb_in(self.script()).and_then(|()| self.no_lever_in(self.script())),
            None => Ok(()),
        }
    }

    fn writes_no_lever(&self, may_write_plan: bool) -> Check {
        if self.writes().next().is_none() {
            return Ok(());
        }
        let patterns = (OWN_FILES.map(|path| format!("/{path}")).into_iter())
            .chain(["/.git/refs/style/", "@style-home/", "@harness-config"].map(String::from))
            .chain(std::env::current_exe().ok().as_deref().map(from_the_top));
        let written = self.writes_to(&path_set(patterns)?)?;
        match written.iter().find(|file| !(may_write_plan && self.is_the_plan(file))) {
            None => Ok(()),
            Some(file) if self.is_the_plan(file) => {
                Err(format!("{PLAN_FILE} may change only after the user says REVISE_PLAN"))
            }
            Some(file) => Err(format!("only the user may change {}", excerpt(&self.name_of(file)))),
        }
    }

    fn check_command(&self, command: &Command) -> Check {
        let words = Vec::from_iter(command.words().iter().map(Word::text));
        if command.program() == "style" {
            return check_ours(command);
        }
        if self.agents.contains(command.program().split('@').next().unwrap_or_default()) {
            self.check_agent(command)?;
        }
        if let Some(program) = self.program_on_disk(command) {
            no_command_of_ours_in(&program)?;
            if tokens(&program).any(|token| self.agents.contains(token)) {
                no_verb_in(&program)?;
            }
        }
        if self.sweeps_us_away(command) {
            return Err(users_own(&command.render()));
        }
        let is_passive = is_one_of(PASSIVE, command) || matches_any(&self.config.allow, command)?;
        if is_passive && !has_unseen_effects(command) {
            return Ok(());
        }
        // Our binary under another name.
        if words.windows(2).any(|pair| pair[0] == "loop" && LOOP_LEVERS.contains(&pair[1])) {
            return Err(users_own(&command.render()));
        }
        let own_words = words.join(" ");
        let is_fed = self.script().contains(['|', '<']);
        no_verb_in(&own_words)?;
        self.no_lever_in(&own_words)?;
        if is_fed {
            no_verb_in(self.script())?;
        }
        if is_fed && is_interpreter(command) { self.no_lever_in(self.script()) } else { Ok(()) }
    }

    /// Whether it removes the binary, the snapshots or the ignored hook files, naming no path.
    fn sweeps_us_away(&self, command: &Command) -> bool {
        let sweeps = |words, flags| {
            call_of(command, words).is_some_and(|call| {
                let is_all = call.operands().iter().all(|it| matches!(it.text(), "." | "push"));
                is_all && call.has_flag(flags) && !call.has_flag("-n|--dry-run")
            })
        };
        let names_us =
            |call: Invocation| call.operands().iter().any(|it| it.text().starts_with("style"));
        sweeps("git clean", "-x|-X")
            || sweeps("git stash", "-a|--all")
            || call_of(command, "cargo uninstall").is_some_and(names_us)
            || (call_of(command, "git update-ref").is_some()
                && self.script().contains("refs/style"))
    }

    /// Another agent takes its prompt for the user's, so we must see all that it is told.
    fn check_agent(&self, agent: &Command) -> Check {
        no_verb_in(self.script())?;
        let read = self.touches.files.iter().filter(|file| file.access.contains(&Access::Read));
        for text in read.filter_map(|file| self.world.disk().read(&file.path)) {
            no_verb_in(&text)?;
        }
        let is_fed = self.script().contains(['|', '<']);
        let is_fed_an_expansion =
            self.script().contains("<<") && self.script().contains(['$', '`']);
        let is_plain = |command: &Command| {
            let starts_it = command.words().iter().any(|word| word == &agent.words()[0]);
            let spells_out = !command.words().iter().any(|word| word.text().contains('\\'));
            starts_it || (is_one_of("cat cd echo", command) && spells_out)
        };
        let earlier = self.commands().take_while(|command| !std::ptr::eq(*command, agent));
        for command in earlier.filter(|_| is_fed).chain([agent]) {
            no_verb_in(&command.render())?;
            if is_fed_an_expansion || !is_plain(command) || command.words().iter().any(is_unknown) {
                return Err(format!(
                    "what `{}` would be told cannot be seen; give its prompt as a plain argument",
                    agent.program()
                ));
            }
        }
        Ok(())
    }

    /// The text of the script that this command runs, if that is already in a file.
    fn program_on_disk(&self, command: &Command) -> Option<String> {
        let (program, arguments) = command.words().split_first()?;
        let file = match is_interpreter(command) || is_one_of(SHELLS, command) {
            true => arguments.iter().find(|word| !word.text().starts_with('-'))?,
            false => Some(program).filter(|word| word.text().contains('/'))?,
        };
        self.world.disk().read(&fold(self.cwd, file.text())).filter(|text| !text.contains('\0'))
    }

    fn no_lever_in(&self, text: &str) -> Check {
        no_command_of_ours_in(text)?;
        let roots = self.world.roots();
        let files = roots.style_home.iter().chain(&roots.harness_config).map(|path| {
            let in_home = || roots.home.iter().find_map(|home| path.strip_prefix(home).ok());
            roots.in_project(path).or_else(in_home).unwrap_or(path)
        });
        let fixed = [".style", "$STYLE_HOME", "${STYLE_HOME", "'STYLE_HOME'", "\"STYLE_HOME\""];
        let mut names = files.filter_map(Path::to_str).chain(fixed);
        match names.find(|name| stands_alone_in(name, text)) {
            Some(name) => {
                Err(format!("it could change {}, which only the user may", excerpt(name)))
            }
            None => Ok(()),
        }
    }
}

fn check_ours(command: &Command) -> Check {
    let value_flags = OUR_VALUE_FLAGS.map(String::from);
    let call = |subcommand: &str| {
        let words = ["style"].into_iter().chain(subcommand.split_whitespace());
        command.invocation(&Vec::from_iter(words.map(String::from)), &value_flags)
    };
    let only_asks = call("").is_some_and(|call| {
        call.has_flag("-h|--help|-V|--version")
            && call.operands().first().is_none_or(|it| it.text() != "hook")
    });
    let harmless = HARMLESS.split(',').find_map(call);
    match only_asks || harmless.is_some_and(|call| !call.has_flag("--reset-state")) {
        true => Ok(()),
        false => Err(users_own(&command.render())),
    }
}

fn is_interpreter(command: &Command) -> bool {
    let name = command.program().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    INTERPRETERS.split_whitespace().any(|known| known == name)
}

fn no_verb_in(text: &str) -> Check {
    let verb = Verb::mentioned_in(text);
    verb.map_or(Ok(()), |verb| Err(format!("it passes on {verb}, which only the user may say")))
}

fn no_command_of_ours_in(text: &str) -> Check {
    let tokens = Vec::from_iter(tokens(text).skip_while(|token| *token != "style"));
    let is_lever = |pair: &&[&str]| match pair[0] {
        "loop" => LOOP_LEVERS.contains(&pair[1]),
        "style" => OTHER_LEVERS.contains(&pair[1]),
        _ => false,
    };
    tokens.windows(2).find(is_lever).map_or(Ok(()), |pair| Err(users_own(&pair.join(" "))))
}

/// The words of a program in any language, without its quotes, commas and directories.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_name(c)).filter(|token| !token.is_empty())
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "_-".contains(c)
}

/// `.style` does in `rm .style/x`, and not in `node.style`, `f().style` or `.stylelintrc`.
fn stands_alone_in(name: &str, text: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        !text[..at].ends_with(|c| is_in_name(c) || ")]?".contains(c))
            && !text[at + name.len()..].starts_with(|c| is_in_name(c) || c == '.')
    })
}

fn users_own(command: &str) -> String {
    format!("only the user may run {}", excerpt(command))
}
