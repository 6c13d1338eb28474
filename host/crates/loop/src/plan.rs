//! `.style/plan.json`: the steps that the agent proposes.

use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use style_engine::{PathSet, PathSetError};
use style_sys::disk;
use style_text::{Vocabulary, decode_text, excerpt, list, suggest, vocabulary};

use crate::PLAN_FILE;
use crate::config::{ALL_TARGETS, LoopConfig};

pub(crate) const MIN_STEPS: usize = 3;
pub(crate) const MAX_STEPS: usize = 7;
const MAX_BYTES: u64 = 256 << 10;
const MAX_GLOBS: usize = 200;
const LIKE_FILES: [&str; 5] = ["file", "fiel", "path", "glob", "write"];

vocabulary! {
    pub enum Risk {
        Low = "low",
        Medium = "medium",
        High = "high",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlanStep {
    pub step_id: String,
    pub action: String,
    pub verification: Vec<String>,
    pub rollback: String,
    pub risk_level: Risk,
    pub expected_output: String,
    /// With none, the step may write anywhere.
    pub files: Option<Vec<String>>,
}

/// A valid plan, as the user was shown it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub hash: String,
    pub steps: Vec<PlanStep>,
}

/// The plan file as it is now, or all that is wrong with it.
pub(crate) type PlanFile = Result<Plan, Vec<String>>;

pub(crate) fn read(root: &Path, config: &LoopConfig) -> PlanFile {
    let mut bytes = Vec::new();
    let file = disk::open_regular(&root.join(PLAN_FILE));
    let read = file.and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    let problem = match read {
        Ok(size) if size as u64 <= MAX_BYTES => return parse(&bytes, config),
        Ok(_) => format!("the file is larger than {} KiB", MAX_BYTES >> 10),
        Err(error) if error.kind() == io::ErrorKind::NotFound => "the file does not exist".into(),
        Err(error) => format!("the file cannot be read: {error}"),
    };
    Err(vec![problem])
}

fn parse(bytes: &[u8], config: &LoopConfig) -> PlanFile {
    let text = decode_text(bytes).map_err(|why| vec![why.to_string()])?;
    let json: Value =
        serde_json::from_str(&text).map_err(|error| vec![format!("it is not JSON: {error}")])?;
    let Some(items) = json["steps"].as_array() else {
        return Err(vec!["it must be an object with a list `steps`".into()]);
    };
    let mut problems = Vec::new();
    if !(MIN_STEPS..=MAX_STEPS).contains(&items.len()) {
        let count = items.len();
        problems.push(format!("it needs {MIN_STEPS} to {MAX_STEPS} steps, and has {count}"));
    }
    let mut steps: Vec<PlanStep> = Vec::new();
    for (number, item) in (1..=MAX_STEPS).zip(items) {
        let Some(members) = item.as_object() else {
            problems.push(format!("step {number}: it must be an object"));
            continue;
        };
        let mut reader = StepReader { members, problems: Vec::new() };
        let step = reader.step(config, &steps);
        steps.extend(step);
        problems.extend(reader.problems.iter().map(|problem| format!("step {number}: {problem}")));
    }
    let hash = format!("{:x}", Sha256::digest(bytes));
    if problems.is_empty() { Ok(Plan { hash, steps }) } else { Err(problems) }
}

/// A method that returns `None` has noted why.
struct StepReader<'a> {
    members: &'a Map<String, Value>,
    problems: Vec<String>,
}

impl StepReader<'_> {
    fn step(&mut self, config: &LoopConfig, earlier: &[PlanStep]) -> Option<PlanStep> {
        // Models like to add notes, which do no harm. But a misnamed `files` would lift the limit.
        if !self.members.contains_key("files")
            && let Some(key) = self.members.keys().find(|key| may_mean_files(key))
        {
            self.problems.push(format!("unknown key {}; did you mean `files`?", excerpt(key)));
        }
        let step_id = self.id(earlier);
        let action = self.text("action");
        let verification = self.targets(config);
        let rollback = self.text("rollback");
        let risks = format!("one of {}", list(Risk::words()));
        let risk_level =
            self.member("risk_level", &risks, |value| Risk::from_word(value.as_str()?));
        let expected_output = self.text("expected_output");
        let files = match self.members.get("files") {
            None | Some(Value::Null) => None,
            Some(_) => Some(self.globs()?),
        };
        Some(PlanStep {
            step_id: step_id?,
            action: action?,
            verification: verification?,
            rollback: rollback?,
            risk_level: risk_level?,
            expected_output: expected_output?,
            files,
        })
    }

    fn id(&mut self, earlier: &[PlanStep]) -> Option<String> {
        let id = self.member("step_id", "a string or a whole number", |value| {
            text_of(value).or_else(|| Some(value.as_u64()?.to_string()))
        })?;
        if earlier.iter().any(|step| step.step_id == id) {
            self.problems.push(format!("an earlier step has the same `step_id`, {}", excerpt(&id)));
        }
        Some(id)
    }

    fn targets(&mut self, config: &LoopConfig) -> Option<Vec<String>> {
        let names = self.texts("verification", "a list of target names")?;
        let known = config.target_names();
        for name in names.iter().filter(|name| *name != ALL_TARGETS) {
            if !known.contains(&name.as_str()) {
                let hint = suggest(name, &known);
                self.problems
                    .push(format!("unknown verification target {}; {hint}", excerpt(name)));
            }
        }
        Some(names)
    }

    fn globs(&mut self) -> Option<Vec<String>> {
        let globs = self.texts("files", "a list of globs")?;
        if globs.len() > MAX_GLOBS {
            self.problems.push(format!("`files` has more than {MAX_GLOBS} globs"));
            return None;
        }
        for glob in &globs {
            if let Err(why) = PathSet::default().push(glob) {
                self.problems.push(format!("{} in `files` is not a glob: {why}", excerpt(glob)));
            }
        }
        Some(globs)
    }

    fn text(&mut self, key: &str) -> Option<String> {
        self.member(key, "a string that is not empty", text_of)
    }

    fn texts(&mut self, key: &str, expected: &str) -> Option<Vec<String>> {
        self.member(key, expected, |value| value.as_array()?.iter().map(text_of).collect())
    }

    fn member<T>(
        &mut self,
        key: &str,
        expected: &str,
        read: impl FnOnce(&Value) -> Option<T>,
    ) -> Option<T> {
        let Some(value) = self.members.get(key) else {
            self.problems.push(format!("`{key}` is missing; it must be {expected}"));
            return None;
        };
        let read = read(value);
        if read.is_none() {
            self.problems.push(format!("`{key}` must be {expected}"));
        }
        read
    }
}

fn may_mean_files(key: &str) -> bool {
    let key = key.to_lowercase();
    LIKE_FILES.iter().any(|part| key.contains(part))
}

fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(String::from)
}

impl PlanStep {
    /// Every path that this step may not write. `None` if there is no such path.
    pub(crate) fn paths_out_of_scope(&self) -> Result<Option<PathSet>, PathSetError> {
        let Some(globs) = &self.files else { return Ok(None) };
        let mut outside = PathSet::default();
        outside.push("//")?;
        // As in `paths`, exclusions alone leave the rest of the project in.
        if !globs.is_empty() && globs.iter().all(|glob| glob.starts_with('!')) {
            outside.push("!/")?;
        }
        for glob in globs {
            match glob.strip_prefix('!') {
                Some(excluded) => outside.push(excluded)?,
                None => outside.push(&format!("!{glob}"))?,
            }
        }
        Ok(Some(outside))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use style_engine::Roots;

    use super::*;

    fn plan(steps: usize) -> Value {
        let steps = (1..=steps).map(|number| json!({
    "step_id": format!("s{number}"), "action": "Write", "verification": ["unit"],
    "rollback": "Delete", "risk_level": "low", "expected_output": "A file", "files": ["a"],
}));
        json!({"steps": steps.collect::<Value>()})
    }

    fn with(key: &str, value: Value) -> String {
        let mut plan = plan(3);
        plan["steps"][1][key] = value;
        plan.to_string()
    }

    fn read_text(text: &str) -> PlanFile {
        let dir = tempfile::tempdir().unwrap();
        disk::store(&dir.path().join(PLAN_FILE), text.as_bytes()).unwrap();
        read(dir.path(), &LoopConfig::of_task("verify: {unit: make}").unwrap())
    }

    #[test]
    fn an_invalid_plan_has_its_problems_named() {
        for (text, problem) in [
            (plan(2).to_string(), "3 to 7 steps, and has 2"),
            (plan(8).to_string(), "and has 8"),
            ("{\"steps\": [".into(), "not JSON"),
            ("[]".into(), "a list `steps`"),
            ("[".repeat(1000), "not JSON"),
            (" ".repeat(300_000), "larger than 256 KiB"),
            (json!({"steps": [1, {}, {}]}).to_string(), "step 3: `expected_output` is missing"),
            (with("step_id", "s1".into()), "step 2: an earlier step has the same"),
            (with("action", " ".into()), "`action` must be"),
            (with("risk_level", "none".into()), "one of low, medium, high"),
            (with("verification", "unit".into()), "a list of target names"),
            (with("verification", json!(["unti"])), "did you mean `unit`?"),
            (plan(3).to_string().replace("\"files\"", "\"file\""), "did you mean `files`?"),
            (plan(3).to_string().replace("\"files\"", "\"paths\""), "did you mean `files`?"),
            (with("files", json!(["../x"])), "is not a glob"),
        ] {
            let problems = read_text(&text).unwrap_err().join("\n");
            assert!(problems.contains(problem), "{problem:?} is not in:\n{problems}");
        }
    }

    #[test]
    fn a_steps_files_leave_all_else_out_of_scope() {
        let roots = Roots { project: vec!["/p".into()], ..Roots::default() };
        for (files, expected) in [
            (json!([]), [true, true, true]),
            (json!(["src/**"]), [false, true, true]),
            (json!(["!src/**"]), [true, false, true]),
            (json!(["src/**", "//tmp/"]), [false, true, false]),
        ] {
            let plan = read_text(&with("files", files.clone())).unwrap();
            let outside = plan.steps[1].paths_out_of_scope().unwrap().unwrap();
            let paths = ["/p/src/a.rs", "/p/notes", "/tmp/a"].map(Path::new);
            assert_eq!(
                paths.map(|path| outside.contains(path, false, &roots)),
                expected,
                "{files}"
            );
        }
    }
}
