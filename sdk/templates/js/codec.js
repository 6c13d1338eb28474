/** A codec for a made-up harness. wit/codec.wit documents every function and field. */

import { makeCases, makeHarness, makeWire, parseJson, Unreadable } from "./sdk/js/codec.js";

const ID = "PLUGIN_NAME";

/** The harness's name for an event, its kind, and what a reply to it can do. */
const EVENTS = [
  ["SessionStart", "session.start", "add-context system-message"],
  ["UserPromptSubmit", "prompt.submitted", "add-context deny system-message"],
  ["PreToolUse", "tool.pre", "add-context ask deny system-message"],
  ["PostToolUse", "tool.post", "add-context system-message"],
  ["Stop", "stop", "deny system-message"],
].map(([name, kind, can]) => ({ name, kind, capabilities: can.split(" ") }));

export const harness = makeHarness({
  manifest: {
    id: ID,
    title: ID,
    program: ID,
    events: EVENTS,
    access: { config: [`~/.${ID}`, `./.${ID}`] },
    toolCategories: ["shell", "file.read", "file.write"],
    toolNames: ["shell", "read", "write"],
  },

  locate: ({ home, project }) => ({
    userDir: `${home}/.${ID}`,
    hookFiles: [{ path: `${project ?? home}/.${ID}/hooks.json` }],
  }),

  spell: ({ native, command, timeoutSeconds }) => ({
    listPath: ["hooks", native],
    json: JSON.stringify({ command, timeout: timeoutSeconds }),
  }),
});

/** @param {unknown} value */
const asText = (value) => (typeof value === "string" ? value : undefined);

export const wire = makeWire({
  decode(bytes, wiredFor) {
    const payload = parseJson(bytes);
    const native = asText(payload?.hook_event_name) || wiredFor;
    if (!native || payload?.constructor !== Object) {
      throw new Unreadable("it is not an object that names its event");
    }
    const kind = EVENTS.find(({ name }) => name === native)?.kind ?? "other";
    const prompt = asText(payload.prompt);
    const event = {
      kind,
      native,
      sessionId: asText(payload.session_id),
      cwd: asText(payload.cwd),
      source: asText(payload.source),
      prompt: prompt === undefined ? undefined : { text: prompt, fromUser: true },
      tool: kind.startsWith("tool.") ? toolCall(payload, native) : undefined,
    };
    return { event };
  },

  encode(_native, _hint, verdict) {
    const { reason, context, notice } = verdict;
    // A pass says nothing: an approval would skip the harness's own permission check.
    const decision = verdict.decision === "pass" ? undefined : verdict.decision;
    const said = JSON.stringify({ decision, reason, context, notice });
    return { reply: { stdout: said === "{}" ? "" : said } };
  },
});

/**
 * A call that cannot be read is an error, since no rule could see what it does.
 * @param {any} payload
 * @param {string} native
 * @returns {import("./sdk/js/codec.js").ToolCall}
 */
function toolCall(payload, native) {
  /** @type {(members: any, key: string) => string} */
  const text = (members, key) => {
    if (typeof members[key] !== "string") {
      throw new Unreadable(`\`${key}\` is not a string`, native);
    }
    return members[key];
  };
  const name = text(payload, "tool_name");
  const given = payload.tool_input ?? {};
  const call = { name, input: JSON.stringify(given), output: asText(payload.tool_response) };
  if (name === "shell") {
    const script = { dialect: "posix", text: text(given, "command") };
    return { ...call, categories: ["shell"], script };
  }
  if (name === "read" || name === "write") {
    const content = name === "write" ? text(given, "content") : undefined;
    const files = [{ kind: name, path: text(given, "path"), text: content }];
    return { ...call, categories: [`file.${name}`], files };
  }
  return { ...call, categories: ["other"] };
}

/** The reverse of `decode`, for `style explain`, `style test` and `style plugin test`. */
export const cases = makeCases(({ kind, native, cwd, subject, text, output }) => {
  /** @param {object} given */
  const call = (given) => ({ tool_name: kind, tool_input: given, tool_response: output });
  /** @type {Record<string, [string, object]>} */
  const shapes = {
    shell: ["PreToolUse", call({ command: subject })],
    read: ["PreToolUse", call({ path: subject })],
    write: ["PreToolUse", call({ path: subject, content: text })],
    prompt: ["UserPromptSubmit", { prompt: subject }],
    stop: ["Stop", {}],
    event: ["SessionStart", { source: "startup" }],
  };
  if (!Object.hasOwn(shapes, kind)) {
    throw new Error(`there is no payload for the case \`${kind}\``);
  }
  const [first, members] = shapes[kind];
  const common = { hook_event_name: native ?? first, session_id: "session-1", cwd };
  return { payload: JSON.stringify({ ...common, ...members }) };
});
