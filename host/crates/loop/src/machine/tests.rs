//! Random histories, watched by an observer that knows only what was shown and what was said.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use style_text::Vocabulary;

use super::*;
use crate::plan::Risk;

#[derive(Debug, Clone)]
enum Event {
    /// Someone, by any route, changes the plan file.
    Rewrite(PlanFile),
    Input(TaskInput),
}

fn plan(ids: &str) -> PlanFile {
    let steps = ids.chars().map(|id| PlanStep {
        step_id: id.to_ascii_lowercase().into(),
        action: format!("do {id}"),
        verification: Vec::new(),
        rollback: "undo".into(),
        risk_level: Risk::Low,
        expected_output: "done".into(),
        files: None,
    });
    Ok(Plan { hash: ids.into(), steps: steps.collect() })
}

fn said(verbs: &[Verb]) -> impl Strategy<Value = Event> + use<> {
    (prop::bool::weighted(0.7), select(verbs.to_vec())).prop_map(|(from_user, verb)| {
        Event::Input(TaskInput::Prompt { from_user, command: Some(UserCommand::new(verb, "")) })
    })
}

fn script() -> impl Strategy<Value = String> {
    select(vec!["push".to_owned(), "publish".to_owned()])
}

fn event() -> impl Strategy<Value = Event> {
    let plan_files =
        ["abc", "abcd", "Abc", "xyz", "cba"].map(plan).into_iter().chain([Err(vec![])]);
    let request = (script(), select(RequestStatus::ALL));
    let request = request
        .prop_map(|(script, status)| TaskInput::RequestsCommand(CommandRequest { script, status }));
    let chat = any::<bool>().prop_map(|from_user| TaskInput::Prompt { from_user, command: None });
    prop_oneof![
        2 => select(plan_files.collect::<Vec<_>>()).prop_map(Event::Rewrite),
        8 => said(&[Verb::ApprovePlan, Verb::ApproveNext, Verb::ApproveCommand]),
        2 => said(Verb::ALL),
        8 => Just(Event::Input(TaskInput::Stop)),
        6 => any::<bool>().prop_map(|passed| Event::Input(TaskInput::Verified { passed })),
        2 => request.prop_map(Event::Input),
        2 => script().prop_map(|script| Event::Input(TaskInput::RunsCommand(script))),
        1 => chat.prop_map(Event::Input),
    ]
}

#[derive(Default)]
struct Observer {
    shown: Option<String>,
    approved: Option<String>,
    /// How many more steps the user has let the agent finish.
    steps_allowed: u32,
    commands_allowed: u32,
    stop_refusals: u32,
}

impl Observer {
    fn watch(&mut self, before: &Progress, plan_file: &PlanFile, input: &TaskInput) -> Progress {
        let (after, transition) = advance(before, plan_file, input);
        let on_disk = plan_file.as_ref().ok().map(|plan| plan.hash.clone());
        match input {
            TaskInput::Prompt { from_user: false, .. } => assert_eq!(&after, before),
            TaskInput::Prompt { command, .. } => self.apply_prompt(command.as_ref(), &on_disk),
            _ => assert!(after.state != TaskState::Running || before.state == TaskState::Running),
        }
        match transition {
            Transition::Presented { .. } => (self.shown, self.approved) = (on_disk.clone(), None),
            Transition::Finished => assert_eq!(std::mem::take(&mut self.steps_allowed), 1),
            Transition::Used => assert_eq!(std::mem::take(&mut self.commands_allowed), 1),
            Transition::Failed { refuses_stop } | Transition::Rejected { refuses_stop, .. } => {
                self.stop_refusals += u32::from(refuses_stop);
            }
            _ => {}
        }
        if after.in_effect(plan_file).state == TaskState::Running {
            assert!(self.approved.is_some() && self.approved == on_disk, "{after:?}");
            assert_eq!(self.steps_allowed, 1);
            assert!(after.step().is_some());
        }
        let kept = before.finished.min(after.finished);
        assert_eq!(before.steps()[..kept], after.steps()[..kept]);
        assert!(!before.state.is_over() || after == *before);
        if after.state != before.state {
            self.stop_refusals = self.stop_refusals.min(after.refused_stops);
        }
        assert!(self.stop_refusals <= MAX_STOP_REFUSALS);
        after
    }

    fn apply_prompt(&mut self, command: Option<&UserCommand>, on_disk: &Option<String>) {
        self.stop_refusals = 0;
        match command.map(|command| command.verb) {
            Some(Verb::ApprovePlan) if self.shown == *on_disk => {
                self.approved = on_disk.clone();
                self.steps_allowed = 1;
            }
            Some(Verb::ApproveNext | Verb::ReviseStep) => self.steps_allowed = 1,
            Some(Verb::ApproveCommand) => self.commands_allowed = 1,
            Some(Verb::RevisePlan | Verb::CancelTask) => (self.shown, self.approved) = (None, None),
            _ => {}
        }
    }
}

#[test]
fn nothing_runs_without_the_users_approval_of_that_very_plan() {
    let reached = std::cell::RefCell::new(BTreeSet::new());
    let config = Config { cases: 1500, failure_persistence: None, ..Config::default() };
    let seeded = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let histories = prop::collection::vec(event(), 0..80);
    let outcome = TestRunner::new_with_rng(config, seeded).run(&histories, |history| {
        let (mut progress, mut plan_file) = (Progress::default(), plan("abc"));
        let mut observer = Observer::default();
        for event in history {
            match event {
                Event::Rewrite(new) => plan_file = new,
                Event::Input(input) => progress = observer.watch(&progress, &plan_file, &input),
            }
            reached.borrow_mut().insert(progress.state);
        }
        Ok(())
    });
    outcome.unwrap();
    // A machine that never moved would hold the property too.
    assert_eq!(Vec::from_iter(reached.take()), TaskState::ALL);
}
