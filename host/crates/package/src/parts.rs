//! Reads every part of a package, and merges each rule's keys by precedence.

use style_engine::harness::Catalog;
use style_text::diagnostic::Code;

use super::entries::EntryReader;
use super::plugins::Declared;
use super::report::Report;
use super::{
    Context, Files, Header, NativeHook, Overrides, Rule, Settings, front_matter, header, native,
    plugins, rule,
};

pub(super) struct Parts {
    pub header: Header,
    pub rules: Vec<Rule>,
    pub native_hooks: Vec<NativeHook>,
    pub plugins: Vec<Declared>,
}

pub(super) fn read(
    files: &mut Files,
    settings: &Settings,
    overrides: &Overrides,
    catalog: &dyn Catalog,
    report: &mut Report,
) -> Option<Parts> {
    let (start, map, body) = report.ok(front_matter::read_main(files))?;
    let header = header::read(&map, &start, settings, catalog, report);
    let plugins = plugins::read(map.get("plugins"), files, catalog, report);
    let context =
        Context { header: &header, catalog, plugins: &plugins, is_approved: files.is_approved };
    let defaults = header::defaults(&map, report);
    let mut reader = EntryReader::new(files, report);
    let (drafts, native_entries) = match body {
        Some(body) => (reader.single_file(&map, body, &header).into_iter().collect(), Vec::new()),
        None => reader.manifest(&map, &start),
    };

    let mut rules = Vec::new();
    for mut draft in drafts {
        reader.enter(&draft.id, &draft.span);
        let own_side = draft.keys.get("at").cloned();
        draft.keys = defaults.under(&draft.keys);
        if let Some(changes) = overrides.get(&draft.id) {
            draft.keys = changes.laid_over(&draft);
        }
        let rule = rule::read(&draft, &context, reader.report);
        if let Some((rule, at)) = rule.as_ref().zip(own_side) {
            rule::report_unused_side(rule, &at, reader.report);
        }
        rules.extend(rule);
    }
    let mut native_hooks = Vec::new();
    for (keys, span) in native_entries {
        reader.report.rule = None;
        let (id, span) = reader.id_of(keys, span, Code::BadId);
        reader.enter(&id, &span);
        native_hooks.push(native::read(id, keys, span, &context, reader.report));
    }
    Some(Parts { header, rules, native_hooks, plugins })
}
