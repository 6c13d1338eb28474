/**
 * A small private store that lasts for one session.
 * It needs the package's `allow.state`, and "state" in `uses`, in plugin.toml.
 */

import * as state from "style:plugin/state@1.0.0";

/** @param {string} key */
export function get(key) {
  return state.get(key) ?? undefined;
}

/**
 * @param {string} key
 * @param {string} value
 */
export function set(key, value) {
  state.set(key, value.toWellFormed());
}

/** @param {string} key */
export function remove(key) {
  state.set(key, undefined);
}
