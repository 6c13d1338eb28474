/** What a hook process hands back to its harness. */

/** @import * as Types from "style:plugin/types@1.0.0" */

/**
 * `{}` is silent, which harnesses take as having no objection.
 * @typedef {Partial<Types.Reply>} Reply
 */

/**
 * @param {Reply} reply
 * @returns {Types.Reply}
 */
export function completeReply({ stdout, stderr, exitCode }) {
  return { stdout: stdout ?? "", stderr: stderr ?? "", exitCode: exitCode ?? 0 };
}
