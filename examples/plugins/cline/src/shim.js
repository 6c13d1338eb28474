// Written by style, to run the hooks in style.json. Do not edit.

import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const HOOK_FILE = fileURLToPath(new URL("style.json", import.meta.url));

// After 3 s Cline gives up on a hook and lets the call run, so the shim answers first.
const DEADLINE_MS = 2700;
const TOO_SLOW = "style could not judge this call in the 3 seconds that Cline allows.";

let session = {};

function entries(event) {
  try {
    return JSON.parse(readFileSync(HOOK_FILE, "utf8")).hooks?.[event] ?? [];
  } catch (error) {
    // The file goes away when a package is uninstalled during a session.
    if (error.code === "ENOENT") return [];
    throw error;
  }
}

function parse(stdout) {
  try {
    return JSON.parse(stdout) ?? {};
  } catch {
    return {};
  }
}

function run(command, payload, deadline) {
  return new Promise((resolve) => {
    const child = spawn("sh", ["-c", command], { cwd: session.cwd });
    const timer = setTimeout(() => {
      child.kill();
      resolve({ skip: true, reason: TOO_SLOW });
    }, deadline - Date.now());
    const finish = (reply) => {
      clearTimeout(timer);
      resolve(reply);
    };
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    child.on("error", (error) => finish({ skip: true, reason: `style: ${error.message}` }));
    child.on("close", (code) =>
      finish(code === 2 ? { skip: true, reason: output.stderr.trim() } : parse(output.stdout)),
    );
    // A command may exit without reading its input.
    child.stdin.on("error", () => {}).end(payload);
  });
}

/** Runs the commands of each event in turn, and merges their replies. */
async function fire(events, snapshot, details) {
  const deadline = Date.now() + DEADLINE_MS;
  const agentId = snapshot.parentAgentId ? snapshot.agentId : undefined;
  const replies = [];
  for (const event of events) {
    const payload = JSON.stringify({
      event,
      ...session,
      runId: snapshot.runId,
      agentId,
      ...details,
    });
    for (const { command } of entries(event)) replies.push(await run(command, payload, deadline));
  }
  const context = replies.flatMap((reply) => reply.appendContext ?? []).join("\n\n");
  // An empty member would overwrite the context of another plugin.
  return { ...replies.find((reply) => reply.skip), ...(context && { appendContext: context }) };
}

const call = ({ toolCall, input }) => ({ id: toolCall.toolCallId, tool: toolCall.toolName, input });

export default {
  // Cline keeps one plugin of each name, and the user's copy must load beside a project's.
  name: `style:${HOOK_FILE}`,
  manifest: { capabilities: ["hooks"] },
  setup(_api, context) {
    session = { sessionId: context.session?.sessionId, cwd: context.cwd ?? process.cwd() };
  },
  hooks: {
    beforeRun({ snapshot }) {
      if (snapshot.parentAgentId) return;
      const { messages } = snapshot;
      const prompt = (messages.at(-1)?.content ?? []).flatMap((part) => part.text ?? []).join("\n");
      const isNew = !messages.some(({ role }) => role === "assistant");
      return fire(isNew ? ["sessionStart", "beforeRun"] : ["beforeRun"], snapshot, { prompt });
    },
    beforeTool: (hook) => fire(["beforeTool"], hook.snapshot, call(hook)),
    afterTool(hook) {
      // Cline also reports a call that was refused, and so never ran.
      if (hook.result.isError) return;
      return fire(["afterTool"], hook.snapshot, { ...call(hook), output: hook.result.output });
    },
  },
};
