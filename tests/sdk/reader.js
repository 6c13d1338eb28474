/** A transcript reader that scripts/check-plugins adds to the codec template. */

import { parseJson } from "./sdk/js/codec.js";
import { makeTranscripts, numberedLines } from "./sdk/js/transcripts.js";

/** @param {string} line */
function record(line) {
  try {
    return parseJson(line);
  } catch {
    return undefined;
  }
}

export const transcripts = makeTranscripts({
  find: ({ home }) => [{ folder: `${home}/.js-codec/sessions` }],

  recognise(head) {
    const cwd = record(head.split("\n")[0])?.began_in;
    return typeof cwd === "string" ? { cwd, kinds: ["tool.pre"] } : undefined;
  },

  read(chunk) {
    const entries = [];
    let malformed = 0;
    for (const [line, text] of numberedLines(chunk)) {
      const found = record(text);
      if (found?.constructor !== Object) {
        malformed += 1;
      } else if (typeof found.ran === "string") {
        const script = { dialect: "posix", text: found.ran };
        const tool = { name: "shell", categories: ["shell"], script };
        entries.push({ line, event: { kind: "tool.pre", native: "PreToolUse", tool } });
      }
    }
    return { entries, malformed };
  },
});
