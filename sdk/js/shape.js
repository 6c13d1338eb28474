/** A mistyped answer would crash the engine, or be coerced, with no word of what was wrong. */

/**
 * Throws unless each member of the answer is absent, or has the type that `shape` gives it.
 * @template {object} Answer
 * @param {string} who
 * @param {Answer} answer
 * @param {Record<string, string>} shape
 * @returns {Answer}
 */
export function checked(who, answer, shape) {
  const wanted = `${who} must return {${Object.keys(shape).join(", ")}}`;
  if (answer instanceof Promise) {
    throw new Error(`${wanted}, and cannot be async`);
  }
  if (answer === null || typeof answer !== "object") {
    throw new Error(`${wanted}, not ${answer}`);
  }
  for (const [key, value] of Object.entries(answer)) {
    const found = typeof value;
    if (key !== "extensions" && !(key in shape)) {
      throw new Error(`${wanted}, with no \`${key}\``);
    }
    if (key in shape && value !== undefined && value !== null && found !== shape[key]) {
      throw new Error(`\`${key}\` must be of type ${shape[key]}, not ${found}`);
    }
  }
  return answer;
}
