export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Returns undefined if the text is not JSON. */
export function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Returns undefined if the text is not a JSON object. */
export function parseObject(json: string): Record<string, unknown> | undefined {
  const value = parseJson(json);
  return isMap(value) ? value : undefined;
}

/** Code that walks a value, `JSON.stringify` included, overflows the stack at a few thousand levels. */
export const MAX_JSON_NESTING = 100;
