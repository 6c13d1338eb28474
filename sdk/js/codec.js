/**
 * A codec. The plugin's module exports `wire` and `harness`, and may export `cases`.
 * The records' fields are documented in wit/types.wit and wit/codec.wit.
 */

import { answering, explain, fromHost, toHost } from "./boundary.js";
import { completeEvent } from "./event.js";
import { completeReply } from "./reply.js";

export { parseJson } from "./text.js";

/**
 * @import * as Cases from "style:plugin/cases@1.0.0"
 * @import * as Harness from "style:plugin/harness@1.0.0"
 * @import * as Types from "style:plugin/types@1.0.0"
 * @import * as Wire from "style:plugin/wire@1.0.0"
 * @import { Needs } from "./boundary.js"
 * @import { Reply } from "./reply.js"
 */

/**
 * @typedef {import("./event.js").FileOperation} FileOperation
 * @typedef {import("./event.js").ToolCall} ToolCall
 * @typedef {import("./event.js").Event} Event
 * @typedef {Needs<Harness.NativeEvent, "name" | "kind" | "capabilities">} NativeEvent
 * @typedef {Needs<Omit<Harness.Manifest, "events" | "access">, "id" | "title" | "program">
 *   & {events: NativeEvent[], access: Needs<Harness.Access, "config">}} Manifest
 * @typedef {Needs<Omit<Harness.Layout, "hookFiles">, "userDir">
 *   & {hookFiles: Needs<Harness.HookFile, "path">[]}} Layout
 */

/**
 * The call that is to run in place of the model's, for an event with the capability `rewrite`.
 * `input` is the call's whole input with that script, as JSON text.
 * @param {Wire.Verdict} verdict
 * @returns {{script: string, input: string} | undefined}
 */
export function rewritten(verdict) {
  const { script, input } = Object.fromEntries(verdict.extensions);
  return script === undefined || input === undefined ? undefined : { script, input };
}

/**
 * What the model is to read in place of a tool's output, for the capability `redact`.
 * `payload` is the payload, with the same things hidden in each of its strings.
 * @param {Wire.Verdict} verdict
 * @returns {{output: string, payload: string} | undefined}
 */
export function redacted(verdict) {
  const { output, payload } = Object.fromEntries(verdict.extensions);
  return output === undefined || payload === undefined ? undefined : { output, payload };
}

/** A payload that cannot be decoded. Given the event's name, the host can fail closed. */
export class Unreadable extends Error {
  /**
   * @param {string} message
   * @param {string} [native]
   */
  constructor(message, native) {
    super(message);
    this.native = native;
  }
}

/**
 * @param {object} parts
 * @param {(payload: Uint8Array, native?: string, memory?: string) =>
 *   {event: Event, replyHint?: string}} parts.decode
 * @param {(native: string, replyHint: string, verdict: Wire.Verdict, memory?: string) =>
 *   {reply: Reply, memory?: string}} parts.encode
 * @returns {typeof Wire}
 */
export function makeWire({ decode, encode }) {
  return {
    decode(...given) {
      try {
        const { event, replyHint = "" } = decode(...fromHost(given));
        return toHost({ event: completeEvent(event), replyHint });
      } catch (error) {
        const native = error instanceof Unreadable ? error.native : undefined;
        throw toHost({ message: explain(error), native });
      }
    },
    encode(...given) {
      const { reply, memory } = encode(...fromHost(given));
      return toHost({ reply: completeReply(reply), memory });
    },
  };
}

/**
 * @param {object} parts
 * @param {Manifest} parts.manifest
 * @param {(site: Types.Site) => Layout} parts.locate
 * @param {typeof Harness.spell} parts.spell
 * @param {typeof Harness.inquire} [parts.inquire] Without it, no question has any finding.
 * @returns {typeof Harness}
 */
export function makeHarness({ manifest, locate, spell, inquire }) {
  return {
    describe: () => toHost(completeManifest(manifest)),
    locate: (site) => toHost(completeLayout(locate(fromHost(site)))),
    spell: (hook) => toHost(spell(fromHost(hook))),
    inquire: (...given) => toHost(inquire?.(...fromHost(given)) ?? { tag: "done", val: [] }),
  };
}

/**
 * @param {(made: Cases.Case) => Needs<Cases.Made, "payload">} makePayload
 *   Throws for a case that the harness has no payload for.
 * @returns {typeof Cases}
 */
export function makeCases(makePayload) {
  return { makePayload: (made) => answering(() => makePayload(fromHost(made))) };
}

/**
 * @param {Manifest} manifest
 * @returns {Harness.Manifest}
 */
function completeManifest({ events, access, ...rest }) {
  return {
    aliases: [],
    variables: [],
    toolCategories: [],
    toolNames: [],
    inputKeys: [],
    efforts: [],
    contextCap: 10_000,
    contextUnit: "bytes",
    hasInstructions: false,
    hasReplacement: false,
    remembers: false,
    transcriptLagMs: 0,
    extensions: [],
    ...rest,
    events: events.map((event) => ({ facts: [], takesMatcher: false, extensions: [], ...event })),
    access: { reads: [], runs: [], extensions: [], ...access },
  };
}

/**
 * @param {Layout} layout
 * @returns {Harness.Layout}
 */
function completeLayout({ hookFiles, ...rest }) {
  const files = hookFiles.map((file) => ({ shared: true, tolerates: [], extensions: [], ...file }));
  return { otherConfig: [], trust: [], extensions: [], ...rest, hookFiles: files };
}
