/** The parts of the JavaScript SDK that need no component. scripts/check-plugins runs this. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { checked } from "./sdk/js/shape.js";
import { decodeText, parseJson } from "./sdk/js/text.js";

test("sound text is kept, across chunks", () => {
  const text = "%41 é☕😀".repeat(3000);
  assert.equal(decodeText(Buffer.from(`\ufeff${text}`)), text);
});

test("stray bytes are replaced, and their neighbours kept", () => {
  const bytes = Buffer.concat([Buffer.from("é"), Buffer.from([0xff, 0xc3]), Buffer.from("a😀")]);
  assert.equal(decodeText(bytes), "é\ufffd\ufffda😀");
});

test("depths are dropped, and the rest is kept", () => {
  const nested = (depth, core) => "[".repeat(depth) + core + "]".repeat(depth);
  const brackets = `\\"${"[".repeat(200)}\\`;
  const parsed = parseJson(Buffer.from(`[${JSON.stringify(brackets)}, ${nested(5000, "")}, 1]`));
  assert.deepEqual(parsed, [brackets, JSON.parse(nested(99, "null")), 1]);
});

test("a mistyped answer is named", () => {
  const check = (answer) => checked("evaluate", answer, { holds: "boolean" });
  assert.deepEqual(check({ holds: undefined }), { holds: undefined });
  assert.throws(() => check(true), /evaluate must return \{holds\}, not true/);
  assert.throws(() => check({ hold: true }), /with no `hold`/);
  assert.throws(() => check({ holds: "a".match(/a/) }), /must be of type boolean, not object/);
  assert.throws(() => check(Promise.resolve({})), /cannot be async/);
});
