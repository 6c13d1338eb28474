/** Notes for the plugin's author and user. They never reach the harness. */

import { write } from "style:plugin/log@1.0.0";

/** @param {unknown[]} values */
export function log(...values) {
  const show = (/** @type {unknown} */ value) =>
    typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value) : String(value);
  write(values.map(show).join(" ").toWellFormed());
}

// The engine has no console of its own.
Object.assign(globalThis, { console: { log, debug: log, info: log, warn: log, error: log } });
