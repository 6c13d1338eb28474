/** UTF-8 and JSON, for an engine that has no `TextDecoder` and does not guard its stack. */

const CHUNK_BYTES = 8192;
const MAX_DEPTH = 100;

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
  const text = fromLatin1(chunks.join(""));
  return text.startsWith("\ufeff") ? text.slice(1) : text;
}

/** @param {string} latin1 One character for each byte. */
function fromLatin1(latin1) {
  const strictly = (/** @type {string} */ part) => decodeURIComponent(escape(part));
  try {
    return strictly(latin1);
  } catch {
    return latin1.replace(BEYOND_ASCII, (one) => (one.length > 1 ? strictly(one) : "\ufffd"));
  }
}

/**
 * Whatever is nested more than 100 deep becomes `null`, so that the rest can still be read.
 * @param {Uint8Array | string} json
 * @returns {any}
 */
export function parseJson(json) {
  return JSON.parse(withoutDepths(typeof json === "string" ? json : decodeText(json)));
}

/** @param {string} json */
function withoutDepths(json) {
  const kept = [];
  let [depth, from] = [0, 0];
  for (let at = 0; at < json.length; at++) {
    const mark = json[at];
    if (mark === '"') {
      at = endOfString(json, at);
    } else if ((mark === "[" || mark === "{") && depth++ === MAX_DEPTH) {
      kept.push(json.slice(from, at), "null");
      from = json.length;
    } else if ((mark === "]" || mark === "}") && --depth === MAX_DEPTH) {
      from = at + 1;
    }
  }
  return kept.join("") + json.slice(from);
}

/**
 * @param {string} json
 * @param {number} start
 */
function endOfString(json, start) {
  for (let end = json.indexOf('"', start + 1); end >= 0; end = json.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (json[end - backslashes - 1] === "\\") {
      backslashes++;
    }
    if (backslashes % 2 === 0) {
      return end;
    }
  }
  return json.length;
}
