/** The parts of the JavaScript SDK that need no component. scripts/check-plugins runs this. */

import assert from "node:assert/strict";
import { test } from "node:test";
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
