/** Tells the user which tool the agent has used. */

import { hook, parseJson } from "./sdk/js/hook.js";

export const handler = hook((call) => {
  const tool = parseJson(call.payload).tool_name;
  if (!tool) {
    return {};
  }
  return { stdout: JSON.stringify({ systemMessage: `${call.harness} used ${tool}` }) };
});
