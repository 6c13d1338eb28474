/** An event as a codec gives it. Its fields are documented in wit/types.wit. */

/**
 * @import * as Types from "style:plugin/types@1.0.0"
 * @import { Needs } from "./boundary.js"
 */

/**
 * @typedef {Needs<Types.FileOperation, "kind" | "path">} FileOperation
 * @typedef {Needs<Omit<Types.ToolCall, "files">, "name" | "categories">
 *   & {files?: FileOperation[]}} ToolCall
 * @typedef {Needs<Omit<Types.Event, "tool">, "kind" | "native"> & {tool?: ToolCall}} Event
 */

/** @param {Event} event */
export function completeEvent(event) {
  const tool = event.tool && { input: "{}", files: [], ...event.tool };
  return { contextLost: false, ...event, tool };
}
