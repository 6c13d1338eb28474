export default function (pi) {
  // Context that waits for the next result which the model will read.
  const pending = [];
  const message = (texts) => ({ customType: "style", content: texts.join("\n\n"), display: false });
  const tell = (ctx, text) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : console.error(text));
  const describe = (event, ctx) => ({
    event,
    cwd: ctx.cwd,
    model: ctx.model?.id,
    provider: ctx.model?.provider,
    thinking: pi.getThinkingLevel(),
    sessionId: ctx.sessionManager.getSessionId(),
  });
  const run = async (event, ctx, payload = JSON.stringify(describe(event, ctx))) => {
    const reply = await runHooks(event.type, payload, ctx.cwd, event.toolName);
    for (const notice of reply.notices) tell(ctx, notice);
    return reply;
  };
  const begin = async (event, ctx) => {
    const { context } = await run(event, ctx);
    if (context.length) pi.sendMessage(message(context));
  };

  pi.on("session_start", ({ type, reason }, ctx) => {
    const hasHistory = ctx.sessionManager.getBranch().some((entry) => entry.type === "message");
    return begin({ type, reason, hasHistory }, ctx);
  });
  pi.on("session_compact", ({ type }, ctx) => begin({ type }, ctx));
  for (const name of ["session_before_compact", "session_shutdown"]) {
    pi.on(name, async ({ type, reason }, ctx) => {
      await run({ type, reason }, ctx);
    });
  }

  pi.on("input", async ({ type, text, source, streamingBehavior }, ctx) => {
    const { deny, context } = await run({ type, text, source }, ctx);
    if (deny) {
      tell(ctx, deny);
      return { action: "handled" };
    }
    const texts = [...pending.splice(0), ...context];
    const deliverAs = streamingBehavior ?? "nextTurn";
    if (texts.length) pi.sendMessage(message(texts), { deliverAs });
  });

  pi.on("tool_call", async (event, ctx) => {
    const call = sharedRecord("before", event.input, describe(event, ctx));
    const { deny, context, input } = await run(event, ctx, call.payload);
    if (deny) return { block: true, reason: deny };
    Object.assign(event.input, input);
    pending.push(...context);
  });

  pi.on("tool_result", async (event, ctx) => {
    const call = sharedRecord("after", event.input, describe(event, ctx));
    const { context, result } = await run(event, ctx, call.payload);
    const { content, details, structuredContent } = result ?? call.result ?? event;
    call.result = { content, details, structuredContent };
    pending.push(...context);
    // What a script's call returns goes to the script.
    if (!event.parentToolCallId) call.context.push(...pending.splice(0));
    const added = call.context.map((text) => ({ type: "text", text }));
    return { ...call.result, content: [...content, ...added] };
  });

  pi.on("agent_before_settle", async ({ type, outcome, entries }, ctx) => {
    const { deny } = await run({ type, outcome }, ctx);
    if (!deny) return;
    const refusal = { type: "custom_message", ...message([deny]) };
    return { entries: [...entries, refusal], continue: true };
  });
}
