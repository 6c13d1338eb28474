/** Values as they cross between the host and a plugin. */

import { log } from "./log.js";

/**
 * A record of which only the keys `K` must be given.
 * @template T
 * @template {keyof T} K
 * @typedef {Pick<T, K> & Partial<T>} Needs
 */

/**
 * The engine spells an absent option as `null`, where the generated types say `undefined`.
 * @template T
 * @param {T} value
 * @returns {T}
 */
export function fromHost(value) {
  return mapLeaves(value, (leaf) => leaf ?? undefined, {});
}

/**
 * Gives each record its extension list, and mends strings that the host would refuse.
 * @param {unknown} value
 * @returns {any}
 */
export function toHost(value) {
  const mend = (/** @type {unknown} */ leaf) =>
    typeof leaf === "string" ? leaf.toWellFormed() : leaf;
  return mapLeaves(value, mend, { extensions: [] });
}

/**
 * @param {any} value
 * @param {(leaf: unknown) => unknown} change
 * @param {object} defaults
 * @returns {any}
 */
function mapLeaves(value, change, defaults) {
  if (value === null || typeof value !== "object" || value instanceof Uint8Array) {
    return change(value);
  }
  if (Array.isArray(value)) {
    return value.map((item) => mapLeaves(item, change, defaults));
  }
  const members = Object.entries({ ...defaults, ...value });
  return Object.fromEntries(members.map(([key, item]) => [key, mapLeaves(item, change, defaults)]));
}

/**
 * The message of whatever was thrown. A `TypeError` or the like is a bug, so its stack is logged.
 * @param {unknown} error
 */
export function explain(error) {
  if (error instanceof TypeError || error instanceof ReferenceError) {
    log(error.stack?.trimEnd());
    return String(error);
  }
  return (error instanceof Error ? error.message : String(error)).toWellFormed();
}

/**
 * Runs a plugin's function whose error, in the contract, is a string.
 * @param {() => unknown} body
 */
export function answering(body) {
  try {
    return toHost(body());
  } catch (error) {
    throw explain(error);
  }
}
