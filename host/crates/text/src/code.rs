//! The code of each diagnostic. Scripts match on these words, so none may change.
//!
//! `docs/diagnostics.md` is made from the comments here, by a test that `BLESS=1` lets write it.

use std::fmt;

use serde::Serialize;

use crate::vocabulary;

vocabulary! {
    pub enum Code {
        // Reading a package
        /// The file is not one YAML mapping.
        InvalidYaml = "invalid-yaml",
        /// A rule file has no front matter between two `---` lines.
        InvalidFrontmatter = "invalid-frontmatter",
        /// A key is unknown or missing, or a value has the wrong type or is not one of those
        /// allowed. A malformed test case has this code too.
        InvalidSchema = "invalid-schema",
        /// The package's `spec` is missing or unknown.
        InvalidSpec = "invalid-spec",
        /// The package has no rule and no native hook, or they are not lists of mappings.
        InvalidPackage = "invalid-package",
        /// The name of a package or a plugin is missing or malformed.
        BadName = "bad-name",
        /// The package's `version` is missing or malformed.
        BadVersion = "bad-version",
        /// An id is malformed.
        BadId = "bad-id",
        /// An id is used twice.
        DupId = "dup-id",
        /// A file is missing.
        FileNotFound = "file-not-found",
        /// A file is over [its limit](limits.md#bounds).
        FileTooLarge = "file-too-large",
        /// The package as a whole is over [its limit](limits.md#bounds).
        PackageTooLarge = "package-too-large",
        /// A file is not UTF-8 text.
        BadEncoding = "bad-encoding",
        /// A path could lead out of the package.
        PathEscape = "path-escape",
        /// A package's file is a symbolic link. It is only a warning for a link that a copy leaves
        /// out.
        Symlink = "symlink",
        /// `defaults` cannot hold that key.
        DefaultsField = "defaults-field",
        /// A setting has the reserved key `sensitive`.
        SensitiveReserved = "sensitive-reserved",
        /// A rule in `STYLE.yaml` has no `id`.
        InlineMissingId = "inline-missing-id",
        /// A rule needs exactly one of `text` and `file`.
        FileAndText = "file-and-text",
        /// `file` names a file under `rules/`, which is a whole rule. Use `from`.
        FileIntoRules = "file-into-rules",
        /// `file` names a file that has front matter, and so is a whole rule. Use `from`.
        BodyHasFrontmatter = "body-has-frontmatter",
        /// `id`, `file` or `text` stands beside `from`.
        FromAndInline = "from-and-inline",
        /// `target` stands beside `from`.
        OverrideTarget = "override-target",
        /// A rule file holds a key of the package.
        RuleFilePkgField = "rule-file-pkg-field",
        /// Warning: no `from` loads this file under `rules/`.
        UndeclaredRuleFile = "undeclared-rule-file",
        /// A setting has no default, and needs `--set`.
        MissingSetting = "missing-setting",
        /// `--set` names no setting of the package.
        UnknownSetting = "unknown-setting",
        /// The package `requires` another version of style.
        RuntimeVersion = "runtime-version",
        /// Warning: the package `requires` another version of the harness.
        HarnessVersion = "harness-version",

        // Rules
        /// There is nothing for that action to act on at that event.
        ActionTarget = "action-target",
        /// The rule would refuse a call that has already run.
        BlockAfter = "block-after",
        /// The rule has `fail: closed` on an event that cannot be refused.
        FailClosedTarget = "fail-closed-target",
        /// `mode: replace` is only for `target: system`.
        ReplaceNonSystem = "replace-non-system",
        /// `refresh` is not between 0 and 1,000,000.
        RefreshInvalid = "refresh-invalid",
        /// `refresh` is used with `block`, `ask`, another `repeat`, `mode: replace` or
        /// `subagent.start`.
        RefreshIncompatible = "refresh-incompatible",
        /// Warning: `at` has no effect on this rule.
        AtUnused = "at-unused",
        /// Warning: `repeat` has no effect on a rule that always refuses.
        BlockRepeat = "block-repeat",
        /// Warning: `reinject_on_compact` has no effect on this rule.
        ReinjectUnused = "reinject-unused",
        /// Warning: `sources` has no effect on this rule.
        SourcesUnused = "sources-unused",
        /// Warning: `model_text` has no effect on this rule.
        ModelTextUnused = "model-text-unused",
        /// Warning: `max_blocks` has no effect on this rule.
        MaxBlocksUnused = "max-blocks-unused",
        /// Warning: the harness ends the turn before `max_blocks` stops have been refused.
        MaxBlocksUnreachable = "max-blocks-unreachable",
        /// The rule's text is empty.
        EmptyBody = "empty-body",
        /// The rule's text holds the reserved `<!-- style:`.
        MarkerInBody = "marker-in-body",
        /// `when.model` is malformed.
        BadModelGlob = "bad-model-glob",
        /// `when.provider` is malformed.
        BadProviderId = "bad-provider-id",
        /// `when.thinking_effort` is malformed.
        BadEffortExpr = "bad-effort-expr",
        /// A regex is malformed.
        BadRegex = "bad-regex",
        /// A path pattern is malformed.
        BadGlob = "bad-glob",
        /// A syntax pattern is malformed.
        BadAst = "bad-ast",
        /// A pattern is empty.
        EmptyPattern = "empty-pattern",
        /// Warning: a regex uses look-around or back-references, which are slow.
        SlowRegex = "slow-regex",
        /// Warning: a regex has `\b` inside double quotes, where YAML makes it a backspace.
        RegexBackspace = "regex-backspace",
        /// A condition reads a field that the rule's event or target does not have.
        ConditionFieldWrongEvent = "condition-field-wrong-event",
        /// Warning: `not_contains` is used on a field that many calls lack.
        NegatedOptionalField = "negated-optional-field",
        /// Warning: the rule [can fire on no harness](testing.md#rules-that-cannot-fire).
        NeverFires = "never-fires",
        /// Warning: a pattern [probably does not mean](testing.md#rules-that-cannot-fire) what its
        /// author meant.
        SuspectPattern = "suspect-pattern",
        /// A `{{` in the text is malformed.
        InvalidTemplate = "invalid-template",
        /// The text names an unknown variable or setting.
        UndeclaredVar = "undeclared-var",
        /// Warning: a variable may be missing, and has no default.
        VarNoDefault = "var-no-default",
        /// The text quotes a field that the rule's event does not have.
        EventVarUnavailable = "event-var-unavailable",
        /// The text quotes event content without the `event.` prefix.
        EventVarInTemplate = "event-var-in-template",
        /// A `warn` rule quotes event content, and so needs a `model_text`.
        EventWarnModelText = "event-warn-model-text",
        /// The rule has `target: native`. Use `native_hooks`.
        NativeFormatRemoved = "native-format-removed",
        /// A native hook names no harness.
        NativeMapping = "native-mapping",
        /// A native hook has an unknown key.
        NativeField = "native-field",
        /// The harness has no event of that name.
        NativeEvent = "native-event",
        /// A native hook's `matcher` is wrong.
        NativeMatcher = "native-matcher",
        /// A native hook's `command` is wrong.
        NativeCommand = "native-command",
        /// A native hook's `timeout` is wrong.
        NativeTimeout = "native-timeout",
        /// A rule cannot be [placed](rules.md#planning) on a harness, and may not fall back.
        InstallError = "install-error",
        /// A rule's text is over [its budget](rules.md#budgets).
        T001 = "T001",
        /// A package's guidance on one event is over its budget.
        T002 = "T002",
        /// All guidance on one event is near the most that the harness takes.
        T003 = "T003",
        /// A package's standing instructions are over their budget.
        T004 = "T004",
        /// Warning: the reason for a refusal is long.
        T005 = "T005",
        /// Warning: a text holds the id of the session or turn, which defeats prompt caching.
        T006 = "T006",
        /// Warning: guidance repeats, and the rule gives no `reason`.
        T007 = "T007",

        // Installing
        /// A git source is malformed, has an option other than `ref`, or has a password in an `ssh`
        /// or `file` URL. Or `--ref` is given for a source that is not in git.
        SourceUnsupported = "source-unsupported",
        /// Git is missing, or cannot get that repository or ref.
        FetchFailed = "fetch-failed",
        /// Two sources of one `install` have the same name.
        DuplicatePackage = "duplicate-package",
        /// Warning: the project file has a new `ref` with the old `commit`.
        PinUnchanged = "pin-unchanged",
        /// An override names no rule of its package. It is a warning if there is no such package.
        UnknownOverride = "unknown-override",
        /// There is no codec by that name. It is a warning inside a package or the project file.
        UnknownHarness = "unknown-harness",
        /// No harness was found on this machine. Name one with `--harness`.
        NoHarness = "no-harness",
        /// Warning: in a fresh clone, the project file leaves out a harness that you have.
        HarnessUnused = "harness-unused",
        /// Warning: the codec of a harness that you begin to use has something to tell you.
        HarnessCaveat = "harness-caveat",
        /// The answer to the question was not yes.
        ConfirmationDeclined = "confirmation-declined",
        /// The scope has no such package, or no rules for that harness.
        NotInstalled = "not-installed",
        /// The project file or `overrides.yaml` waits for `style sync`, or the project file is
        /// gone. For `doctor` it is an error if a listed package or codec is not approved.
        NotApproved = "not-approved",
        /// Warning: a source differs from what is in force. Run `style sync`, or `style update` for
        /// a pinned copy.
        SourceChanged = "source-changed",
        /// Warning: the checkout drops or changes a refusal, which [stays until `style
        /// sync`](teams.md#what-holds-before-a-sync).
        RefusalKept = "refusal-kept",
        /// Warning: a source is broken or gone, so its approved rules stay in force.
        LastGoodKept = "last-good-kept",
        /// A stored script or plugin is lost or altered. Run `style sync` while its source can be
        /// reached.
        CopyDamaged = "copy-damaged",
        /// This version no longer accepts an approved package. No other change is made until it is
        /// synced, updated or uninstalled.
        CopyInvalid = "copy-invalid",
        /// Warning: an earlier command was [killed](commands.md#interrupted-changes). It is an
        /// error if its journal cannot be read or removed.
        ChangeInterrupted = "change-interrupted",
        /// A harness's file does not parse, or holds something of yours where style would write.
        HarnessFileInvalid = "harness-file-invalid",
        /// `.style/project.yaml` is damaged, or from a newer version.
        ProjectFileInvalid = "project-file-invalid",
        /// `overrides.yaml` is damaged, or from a newer version.
        OverridesInvalid = "overrides-invalid",
        /// The lock is damaged, or from a newer version.
        LockUnreadable = "lock-unreadable",
        /// The project is missing, or overlaps the STYLE home or a harness's user directory. Or
        /// your hooks belong to another STYLE home.
        ProjectBindingInvalid = "project-binding-invalid",
        /// Warning: your hooks belonged to another STYLE home, whose rules will stop applying.
        HomeReplaced = "home-replaced",
        /// Warning: a shared file holds paths of this machine, and should not be committed. For
        /// `sync --check` it is an error.
        AbsoluteCommand = "absolute-command",
        /// Warning: a shared file keeps a plain `style`, which here does not reach this binary and
        /// home.
        PlainCommandKept = "plain-command-kept",

        // Health
        /// Warning: the scope has no package.
        NothingInstalled = "nothing-installed",
        /// The program that the hooks start has moved, or is not on `PATH`. Put it there, or run
        /// `style sync`.
        BinaryMissing = "binary-missing",
        /// Warning: the hooks start another copy of style, or name a file whose link would outlive
        /// an upgrade. Run that copy's `doctor`, or `style sync`.
        OtherBinary = "other-binary",
        /// A harness's file lacks some or all of style's hooks. Run `style sync`.
        WiringMissing = "wiring-missing",
        /// A hook, a shim or the standing instructions are not what the rules need. Run `style
        /// sync`.
        WiringAltered = "wiring-altered",
        /// Warning: a file has hooks of style's that no package needs. For `sync --check` it is an
        /// error.
        WiringSurplus = "wiring-surplus",
        /// Hooks are wired, but the home has no rules for them. Install again, or run `style
        /// uninstall --all`.
        WiringOrphaned = "wiring-orphaned",
        /// Warning: [the entry for all projects](teams.md#the-entry-for-all-projects) is missing or
        /// untrusted, or some sessions miss the native hooks.
        HooksPartial = "hooks-partial",
        /// Warning: style could not tell whether the harness will run the hooks.
        HooksUnverified = "hooks-unverified",
        /// [The shell that runs hooks prints](harnesses.md#a-shell-that-prints) as it starts, so
        /// guidance and notices are lost. It is an error if refusals are lost too; `style sync
        /// --trust` mends that.
        ShellPrints = "shell-prints",
        /// A session ran without the hook. It is a warning once a later session has been heard or
        /// the rules have changed. `doctor --reset-state` dismisses it.
        SessionUnguarded = "session-unguarded",
        /// The index is missing, or fails its checksums. `style sync` or the next hook call
        /// rebuilds it.
        IndexDamaged = "index-damaged",
        /// The wired command did not answer a made-up event from this home. See what `style` on
        /// `PATH` is.
        ProbeFailed = "probe-failed",
        /// Session state or the log cannot be written. Mend the permissions, make room, or run
        /// `doctor --reset-state`.
        StateUnwritable = "state-unwritable",
        /// Warning: the STYLE home is mounted `noexec`, so each call copies its codec, and a stored
        /// script runs only through its interpreter.
        HomeNoexec = "home-noexec",
        /// Warning: a [recording](health.md#record) is under way. `style record stop` ends it.
        RecordingOn = "recording-on",
        /// Warning: a rule could not be evaluated, in the last 7 days or on a scanned file. It
        /// makes a scan exit 1 if the rule has `fail: closed`, or blocks and lacks `fail: open`.
        RuleFailed = "rule-failed",
        /// Warning: a hook call has failed in the last 7 days, since the rules last changed.
        /// `doctor --reset-state` dismisses it.
        HookFailed = "hook-failed",
        /// `doctor --live` saw no call. Start a new session.
        NoLiveCall = "no-live-call",
        /// Warning: a rule is [muted](exceptions.md#mute).
        RuleMuted = "rule-muted",
        /// The harness reads the rule from a file, or user scope has the rule too. It is an error
        /// if the mute would do nothing.
        MuteIneffective = "mute-ineffective",
        /// No call has been refused in the last 24 hours.
        NothingRefused = "nothing-refused",
        /// No rule or package has that name.
        UnknownRule = "unknown-rule",

        // Testing, scanning, replaying and importing
        /// A case is a miss, a false alarm or an error.
        TestsFailed = "tests-failed",
        /// `explain` cannot read the payload.
        InvalidPayload = "invalid-payload",
        /// `explain` cannot read the file of `--facts`.
        InvalidFacts = "invalid-facts",
        /// Warning: a scan could not read a file or directory. It makes the scan exit 1 as
        /// `rule-failed` does.
        FileSkipped = "file-skipped",
        /// Warning: a rule needs what a scan lacks: a model, a session, a tool's input, or
        /// `--run-checks`.
        RuleUndecided = "rule-undecided",
        /// Warning: none of the rules is about a new file, so a scan has nothing to do.
        NoFileRules = "no-file-rules",
        /// `scan --changed` is run outside git.
        NotARepository = "not-a-repository",
        /// `--base` names nothing that shares history with `HEAD`.
        BadBase = "bad-base",
        /// Warning: nothing was found to replay.
        NoTranscripts = "no-transcripts",
        /// A file is missing, empty, not UTF-8, or no kind of transcript. It is a warning for a
        /// file that was found in a directory.
        NotReplayable = "not-replayable",
        /// A transcript could not be read to its end. What was read still counts.
        ReplayFailed = "replay-failed",
        /// With `--verify`, a reply is not the recorded one.
        ReplyDiffers = "reply-differs",
        /// With `--verify`, there was no recording, or no reply could be compared.
        NothingVerified = "nothing-verified",
        /// Every rule was left out of an import.
        NothingImported = "nothing-imported",

        // Plugins and codecs
        /// A condition or a hook names a plugin that the package does not declare.
        UnknownPlugin = "unknown-plugin",
        /// The component does not have the pinned `sha256`.
        PluginDigest = "plugin-digest",
        /// The predicate objects to its `with`.
        PluginWith = "plugin-with",
        /// The plugin could not be loaded, or was stopped while it checked its `with`.
        PluginFailed = "plugin-failed",
        /// Warning: the plugin uses files or state, and `allow` grants it none.
        PluginUngranted = "plugin-ungranted",
        /// The sources beside a component have changed since it was built. It is an error for
        /// the two `test` commands, and otherwise a warning.
        PluginStale = "plugin-stale",
        /// The file is not WebAssembly.
        PluginNotWasm = "plugin-not-wasm",
        /// The file is a core module, not a component.
        PluginCoreModule = "plugin-core-module",
        /// The component is cut short.
        PluginTruncated = "plugin-truncated",
        /// The component is malformed.
        PluginDamaged = "plugin-damaged",
        /// The component is no codec, predicate or hook, or not the kind that is needed there.
        PluginWrongWorld = "plugin-wrong-world",
        /// The component was built for a version of `style:plugin` that this style does not know.
        PluginInterfaceVersion = "plugin-interface-version",
        /// The component imports what style does not offer. All may import `log` and WASI 0.2, and
        /// predicates and hooks also `files` and `state`.
        PluginImport = "plugin-import",
        /// `plugin.toml` is missing or wrong.
        PluginProjectInvalid = "plugin-project-invalid",
        /// The compiler, or Rust's WebAssembly target, is not installed. The message says how to
        /// get it.
        ToolchainMissing = "toolchain-missing",
        /// The toolchain has failed. Its own output says why.
        BuildFailed = "build-failed",
        /// A codec does not load.
        CodecFailed = "codec-failed",
        /// The codec's id or an alias is a name of another codec.
        CodecNameTaken = "codec-name-taken",
        /// `plugin remove` names a bundled codec, or none.
        CodecNotAdded = "codec-not-added",
        /// There is no project, the file is outside it, or the codec is bundled or has another id
        /// than its pin.
        CodecNotPinned = "codec-not-pinned",
        /// Warning: hooks that need the codec stay wired.
        CodecInUse = "codec-in-use",
        /// A scenario lacks a part, or a part cannot be read.
        InvalidScenario = "invalid-scenario",
        /// A level of the conformance kit has failed.
        ConformanceFailed = "conformance-failed",

        // The gated loop
        /// Git is missing, or the project is not in a repository, or is ignored by it.
        GitRequired = "git-required",
        /// There is no project, no `loop.yaml`, or no wiring.
        LoopNotSetUp = "loop-not-set-up",
        /// `loop.yaml` cannot be used. It and the plan may each hold 256 KiB.
        LoopConfigInvalid = "loop-config-invalid",
        /// Warning: `verify` is empty.
        NoTargets = "no-targets",
        /// The command needs a task, and there is none.
        NoTask = "no-task",
        /// The command needs there to be no task.
        TaskInProgress = "task-in-progress",
        /// The task is not waiting for that command.
        WrongState = "wrong-state",
        /// The plan is not the one that you were shown.
        PlanChanged = "plan-changed",
        /// Another process has held the task for 20 seconds, most likely to verify a step.
        TaskBusy = "task-busy",
        /// The task's file cannot be read, or is gone.
        TaskDamaged = "task-damaged",
        /// The plan has no step of that name.
        UnknownStep = "unknown-step",
        /// The task has no snapshot of that name.
        UnknownSnapshot = "unknown-snapshot",
        /// `loop.yaml` has no target of that name.
        UnknownTarget = "unknown-target",
        /// The label is empty, over 64 bytes or in use, or would name a step.
        BadLabel = "bad-label",

        // Any command
        /// The command would overwrite a file. Nothing is overwritten.
        AlreadyExists = "already-exists",
        /// Anything else, such as a file that cannot be written.
        Failed = "failed",
    }
}

/// One of our codes, or one that a codec has made up for a finding of its own.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(untagged)]
pub enum AnyCode {
    Host(Code),
    Codec(String),
}

impl From<Code> for AnyCode {
    fn from(code: Code) -> Self {
        Self::Host(code)
    }
}

impl PartialEq<Code> for AnyCode {
    fn eq(&self, other: &Code) -> bool {
        *self == Self::Host(*other)
    }
}

impl fmt::Display for AnyCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host(code) => code.fmt(f),
            Self::Codec(word) => f.pad(word),
        }
    }
}
