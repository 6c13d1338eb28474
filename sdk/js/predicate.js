/** A custom condition. The plugin's module exports `condition = predicate({...})`. */

import { answering, fromHost } from "./boundary.js";
import { checked } from "./shape.js";

/** @import * as Condition from "style:plugin/condition@1.0.0" */
/** @typedef {Condition.Query} Query */

/**
 * `holds` is `undefined` if the event lacks what it takes to tell.
 * @typedef {Partial<Condition.Answer>} Answer
 */

/**
 * @template Arguments
 * @param {object} parts
 * @param {(given: Record<string, unknown>) => Arguments} parts.parse
 *   Reads the condition's `with`, and throws if it is wrong.
 * @param {(query: Query, parsed: Arguments) => Answer} parts.evaluate
 *   To throw is a failure of the rule, which the rule's `fail` decides on.
 * @returns {typeof Condition}
 */
export function predicate({ parse, evaluate }) {
  return {
    check: (given) => answering(() => void parse(JSON.parse(given))),
    evaluate: (query) =>
      answering(() => {
        const answer = evaluate(fromHost(query), parse(JSON.parse(query.arguments)));
        return checked("evaluate", answer, { holds: "boolean", message: "string" });
      }),
  };
}

/**
 * Throws on any key of `given` but these, so that `style validate` catches a misspelt one.
 * @param {Record<string, unknown>} given
 * @param {string[]} known
 */
export function onlyKeys(given, ...known) {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw new Error(`unknown key \`${unknown}\`; expected: ${known.join(", ") || "none"}`);
  }
}

/**
 * One of `query.commands`, as a `command` condition reads it.
 * @typedef {object} Command
 * @property {string[]} words
 * @property {string} program
 * @property {string | null} directory
 * @property {string[][]} via
 * @property {number[]} unknown
 * @property {boolean} runs
 */

/**
 * Throws on a host that is too old to say.
 * @param {Query} query
 * @returns {Command[]}
 */
export function commandDetails(query) {
  const found = query.extensions.find(([name]) => name === "commands");
  if (found === undefined) {
    throw new Error("this version of style gives no details of commands");
  }
  return JSON.parse(found[1]);
}
