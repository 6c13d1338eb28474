//! Random histories, watched by an observer that knows only what was shown and what was said.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use style_text::Vocabulary;

use super::*;
use crate::plan::Risk;

#[derive(Debug, Clone)]
enum Happening {
    /// Someone, by any route, changes the plan file.
    Rewrite(Draft),
    Input(Input),
}

fn plan(ids: &str) -> Draft {
    let step = |id: char| PlanStep {
        step_id: id.to_ascii_lowercase().into(),
        action: format!("do {id}"),
        verification: Vec::new(),
        rollback: "undo".into(),
        risk_level: Risk::Low,
        expected_output: "done".into(),
        files: None,
    };
    Ok(Plan { hash: ids.into(), steps: ids.chars().map(step).collect() })
}

fn happening() -> impl Strategy<Value = Happening> {
    let drafts = ["abc", "abcd", "Abc", "xyz", "cba"].map(plan).into_iter().chain([Err(vec![])]);
    let said = |verbs: &[Verb]| {
        (prop::bool::weighted(0.7), select(verbs.to_vec())).prop_map(|(from_user, verb)| {
            Happening::Input(Input::Prompt { from_user, order: Some(UserCommand::new(verb, "")) })
        })
    };
    let script = || select(vec!["push".to_owned(), "publish".to_owned()]);
    let request = (script(), select(Standing::ALL));
    let request = request.prop_map(|(script, standing)| Input::Wants(Request { script, standing }));
    let chat = any::<bool>().prop_map(|from_user| Input::Prompt { from_user, order: None });
    prop_oneof![
        2 => select(drafts.collect::<Vec<_>>()).prop_map(Happening::Rewrite),
        8 => said(&[Verb::ApprovePlan, Verb::ApproveNext, Verb::ApproveCommand]),
        2 => said(Verb::ALL),
        8 => Just(Happening::Input(Input::Stop)),
        6 => any::<bool>().prop_map(|passed| Happening::Input(Input::Verified { passed })),
        2 => request.prop_map(Happening::Input),
        2 => script().prop_map(|script| Happening::Input(Input::Uses(script))),
        1 => chat.prop_map(Happening::Input),
    ]
}

#[derive(Default)]
struct Observer {
    shown: Option<String>,
    approved: Option<String>,
    /// How many more steps the user has let the agent finish.
    steps_allowed: u32,
    commands_allowed: u32,
    send_backs: u32,
}

impl Observer {
    fn watch(&mut self, before: &Progress, draft: &Draft, input: &Input) -> Progress {
        let (after, moved) = advance(before, draft, input);
        let on_disk = draft.as_ref().ok().map(|plan| plan.hash.clone());
        match input {
            Input::Prompt { from_user: false, .. } => assert_eq!(&after, before),
            Input::Prompt { order, .. } => self.hear(order.as_ref(), &on_disk),
            _ => assert!(after.state != State::Running || before.state == State::Running),
        }
        match moved {
            Move::Presented { .. } => (self.shown, self.approved) = (on_disk.clone(), None),
            Move::Finished => assert_eq!(std::mem::take(&mut self.steps_allowed), 1),
            Move::Used => assert_eq!(std::mem::take(&mut self.commands_allowed), 1),
            Move::Failed { sends_back } | Move::Rejected { sends_back, .. } => {
                self.send_backs += u32::from(sends_back);
            }
            _ => {}
        }
        if after.in_effect(draft).state == State::Running {
            assert!(self.approved.is_some() && self.approved == on_disk, "{after:?}");
            assert_eq!(self.steps_allowed, 1);
            assert!(after.step().is_some());
        }
        let kept = before.finished.min(after.finished);
        assert_eq!(before.steps()[..kept], after.steps()[..kept]);
        assert!(!before.state.is_over() || after == *before);
        if after.state != before.state {
            self.send_backs = self.send_backs.min(after.sent_back);
        }
        assert!(self.send_backs <= MOST_SEND_BACKS);
        after
    }

    fn hear(&mut self, order: Option<&UserCommand>, on_disk: &Option<String>) {
        self.send_backs = 0;
        match order.map(|order| order.verb) {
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
    let histories = prop::collection::vec(happening(), 0..80);
    let outcome = TestRunner::new_with_rng(config, seeded).run(&histories, |history| {
        let (mut progress, mut draft) = (Progress::default(), plan("abc"));
        let mut observer = Observer::default();
        for happening in history {
            match happening {
                Happening::Rewrite(new) => draft = new,
                Happening::Input(input) => progress = observer.watch(&progress, &draft, &input),
            }
            reached.borrow_mut().insert(progress.state);
        }
        Ok(())
    });
    outcome.unwrap();
    // A machine that never moved would hold the property too.
    assert_eq!(Vec::from_iter(reached.take()), State::ALL);
}
