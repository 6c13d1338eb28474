/** Holds when a shell call runs more than `most` commands. */

import { onlyKeys, predicate } from "./sdk/js/predicate.js";

export const condition = predicate({
  parse(given) {
    onlyKeys(given, "most");
    const { most = 3 } = given;
    if (typeof most !== "number" || !Number.isInteger(most) || most < 1) {
      throw new Error("`most` must be a whole number, at least 1");
    }
    return { most };
  },

  evaluate({ event, commands }, { most }) {
    if (!event.tool?.script) {
      return { holds: undefined };
    }
    return { holds: commands.length > most, message: `${commands.length} commands` };
  },
});
