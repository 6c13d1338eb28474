export const Style = async ({ client, directory }) => {
  const loadedAt = Date.now();
  const sessions = new Map();

  const run = async (event, payload, tool) => {
    const reply = await runHooks(event, payload, directory, tool);
    for (const message of reply.notices) {
      client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
      client.app.log({ body: { service: "style", level: "warn", message } }).catch(() => {});
    }
    return reply;
  };
  const describe = (event, { facts }, fields) => ({ event, directory, session: facts, ...fields });
  const send = (event, session, fields) =>
    run(event, JSON.stringify(describe(event, session, fields)));

  // A subagent is a session of its own. `pending` is context that waits for a prompt or a result.
  const load = async (id) => {
    const { data: info } = await client.session.get({ path: { id } }).catch(() => ({}));
    const root = info?.parentID ? (await sessionOf(info.parentID)).facts.root : id;
    const facts = { id, root, agent: info?.agent, isResumed: info?.time.created < loadedAt };
    return { facts, pending: [], calls: new Set() };
  };
  const sessionOf = (id) => sessions.get(id) ?? sessions.set(id, load(id)).get(id);

  const onIdle = async (session) => {
    const last = session.prompt;
    // There is none if the user has cut the turn short.
    if (!last) return;
    session.prompt = undefined;
    const { deny } = await send("session.idle", session);
    if (!deny) return;
    const parts = [{ type: "text", text: deny, synthetic: true }];
    const body = { agent: last.agent, model: last.model, parts };
    await client.session.promptAsync({ path: { id: session.facts.id }, body });
  };

  return {
    "chat.message": async (input, output) => {
      const session = await sessionOf(input.sessionID);
      const { id: messageID, agent, model, sessionID } = output.message;
      Object.assign(session.facts, { agent, model });
      if (!session.hasBegun) {
        session.hasBegun = true;
        const start = session.facts.root === sessionID ? "session.created" : "session.child";
        session.pending.push(...(await send(start, session)).context);
      }
      const prompt = sharedRecord("before", output, describe("chat.message", session, { output }));
      const { deny, context } = await run("chat.message", prompt.payload);
      if (deny) throw new Error(deny);
      session.prompt = output.message;
      const text = [...session.pending.splice(0), ...context].join("\n\n");
      const id = `${output.parts.at(-1)?.id ?? `prt_${messageID}`}z`;
      const part = { id, sessionID, messageID, type: "text", text, synthetic: true };
      if (text) output.parts.push(part);
    },

    "tool.execute.before": async (input, output) => {
      const [event, session] = ["tool.execute.before", await sessionOf(input.sessionID)];
      const call = sharedRecord("before", output, describe(event, session, { input, output }));
      const reply = await run(event, call.payload, input.tool);
      if (reply.deny) throw new Error(reply.deny);
      Object.assign(output.args, reply.input);
      session.pending.push(...reply.context);
      session.calls.add(input.callID);
    },

    "tool.execute.after": async (input, output) => {
      const [event, session] = ["tool.execute.after", await sessionOf(input.sessionID)];
      session.calls.delete(input.callID);
      if (!output) return;
      const call = sharedRecord("after", output, describe(event, session, { input, output }));
      const { context, result } = await run(event, call.payload, input.tool);
      call.result = result ?? call.result ?? { ...output };
      call.context.push(...session.pending.splice(0), ...context);
      Object.assign(output, call.result);
      // An MCP tool's result is a list.
      const added = call.context.map((text) => ({ type: "text", text }));
      if (Array.isArray(output.content)) output.content = [...output.content, ...added];
      else output.output = [output.output, ...call.context].join("\n\n");
    },

    // OpenCode does not wait for these.
    event: async ({ event: { type, properties } }) => {
      const session = await sessions.get(properties?.sessionID ?? properties?.part?.sessionID);
      if (!session) return;
      const part = properties.part;
      const hasFailed = part?.state?.status === "error" && session.calls.delete(part.callID);
      if (hasFailed || type === "session.compacted") {
        session.pending.push(...(await send(type, session, { properties })).context);
      } else if (type === "session.error" && properties.error?.name === "MessageAbortedError") {
        session.prompt = undefined;
      } else if (type === "session.idle") {
        await onIdle(session).catch(() => {});
      }
    },
  };
};
