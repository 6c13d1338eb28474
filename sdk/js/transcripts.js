/**
 * A codec's reader of past sessions. The plugin's module exports `transcripts`.
 * The records' fields are documented in wit/codec.wit.
 */

import { fromHost, toHost } from "./boundary.js";
import { completeEvent } from "./event.js";

/**
 * @import * as Contract from "style:plugin/transcripts@1.0.0"
 * @import { Site } from "style:plugin/types@1.0.0"
 * @import { Needs } from "./boundary.js"
 * @import { Event } from "./event.js"
 */

/**
 * @typedef {Omit<Contract.Chunk, "firstLine"> & {firstLine: number}} Chunk
 * @typedef {{line: number, time?: string, event: Event}} Moment
 * @typedef {Partial<Omit<Contract.Batch, "entries">> & {entries: Moment[]}} Batch
 */

/**
 * The chunk's lines that are not blank, each after its number in the file.
 * @param {Chunk} chunk
 * @returns {[number, string][]}
 */
export function numberedLines({ lines, firstLine }) {
  return lines.split("\n").flatMap((line, at) => (line.trim() ? [[firstLine + at, line]] : []));
}

/**
 * None of the three may throw: `read` counts a line that it cannot read, and goes on.
 * @param {object} parts
 * @param {(site: Site) => Needs<Contract.Place, "folder">[]} parts.find
 * @param {(head: string) => Needs<Contract.Identity, "kinds"> | undefined} parts.recognise
 * @param {(chunk: Chunk) => Batch} parts.read
 * @returns {typeof Contract}
 */
export function makeTranscripts({ find, recognise, read }) {
  return {
    find: (site) =>
      toHost(find(fromHost(site)).map((place) => ({ prefix: "", suffix: ".jsonl", ...place }))),
    recognise(head) {
      const identity = recognise(head);
      return toHost(identity && { blindSpots: [], ...identity });
    },
    read(chunk) {
      const batch = read({ ...fromHost(chunk), firstLine: Number(chunk.firstLine) });
      const entries = batch.entries.map(completeMoment);
      return toHost({ malformed: 0, unknown: 0, unseenCalls: 0, ...batch, entries });
    },
  };
}

/**
 * The engine traps on a plain number where the contract has 64 bits.
 * @param {Moment} moment
 */
function completeMoment({ line, time, event }) {
  return { line: BigInt(line), time, event: completeEvent(event) };
}
