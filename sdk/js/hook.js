/** A native hook. The plugin's module exports `handler = hook(...)`. */

import { answering } from "./boundary.js";
import { completeReply } from "./reply.js";
import { checked } from "./shape.js";

export { parseJson } from "./text.js";

/** @import * as Handler from "style:plugin/handler@1.0.0" */
/** @typedef {Handler.Call} Call */
/** @typedef {import("./reply.js").Reply} Reply */

/**
 * @param {(call: Call) => Reply} handle
 *   The reply goes to the harness as it is. What it throws is shown to the user.
 * @returns {typeof Handler}
 */
export function hook(handle) {
  const shape = { stdout: "string", stderr: "string", exitCode: "number" };
  return {
    handle: (call) => answering(() => completeReply(checked("a hook", handle(call), shape))),
  };
}
