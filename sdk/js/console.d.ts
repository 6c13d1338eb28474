/** What log.js gives the engine. All of it goes to the plugin's log. */
declare const console: Record<
  "log" | "debug" | "info" | "warn" | "error",
  (...values: unknown[]) => void
>;
