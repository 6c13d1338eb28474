/**
 * The files that the package's `allow.read` names, by their paths from the project's root.
 * Asking for any other path stops the plugin. It needs "files" in `uses`, in plugin.toml.
 */

import * as files from "style:plugin/files@1.0.0";
import { decodeText } from "./text.js";

/** @param {string} path */
export function read(path) {
  return files.read(path) ?? undefined;
}

/**
 * The file as text, without a byte order mark; `undefined` if there is no such file.
 * @param {string} path
 */
export function readText(path) {
  const bytes = read(path);
  return bytes && decodeText(bytes);
}

/**
 * The names in a directory, sorted; `undefined` if there is no such directory.
 * @param {string} path
 */
export function listNames(path) {
  return files.listNames(path) ?? undefined;
}
