/** Holds when a command runs a script that package.json does not have. */

import { readText } from "./sdk/js/files.js";
import { onlyKeys, predicate } from "./sdk/js/predicate.js";

export const condition = predicate({
  parse: (given) => onlyKeys(given),

  evaluate({ commands }) {
    const wanted = commands.flatMap(scriptOf);
    if (wanted.length === 0) {
      return { holds: false };
    }
    const manifest = readText("package.json");
    // After a `cd`, it may be another package.json that counts.
    if (manifest === undefined || commands.some(([program]) => program === "cd")) {
      return { holds: undefined };
    }
    const scripts = Object.keys(JSON.parse(manifest).scripts ?? {});
    const holds = wanted.some((name) => !scripts.includes(name));
    return { holds, message: scripts.join(", ") || "none" };
  },
});

/**
 * Options can choose another package or excuse a missing script, so a call with any is let off.
 * @param {string[]} words
 */
function scriptOf([program, subcommand, ...rest]) {
  const own = rest.includes("--") ? rest.slice(0, rest.indexOf("--")) : rest;
  const isPlain = own.every((word) => !word.startsWith("-"));
  const isRun = ["npm", "pnpm"].includes(program) && ["run", "run-script"].includes(subcommand);
  return isRun && isPlain ? own.slice(0, 1) : [];
}
