/** UTF-8, for an engine that has no `TextDecoder`. */

const CHUNK_BYTES = 8192;

/** One well-formed character beyond ASCII, or else one stray byte. */
const BEYOND_ASCII = new RegExp(
  [
    "[\xc2-\xdf][\x80-\xbf]",
    "(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]",
    "(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}",
    "[\x80-\xff]",
  ].join("|"),
  "g",
);

/**
 * The text without a byte order mark. Invalid bytes become U+FFFD.
 * @param {Uint8Array} bytes
 */
export function decodeText(bytes) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    chunks.push(Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + CHUNK_BYTES)));
  }
  const text = chunks
    .join("")
    .replace(BEYOND_ASCII, (one) => (one.length > 1 ? decodeURIComponent(escape(one)) : "\ufffd"));
  return text.startsWith("\ufeff") ? text.slice(1) : text;
}

/**
 * @param {Uint8Array} bytes
 * @returns {any}
 */
export function parseJson(bytes) {
  return JSON.parse(decodeText(bytes));
}
