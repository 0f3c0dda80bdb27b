export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * Lays a JSON merge patch (RFC 7396) over an object: objects merge, and any other value replaces. A null removes its
 * key, unless it is kept because the result is itself a patch.
 */
export function mergePatch(target: unknown, patch: JsonObject, nulls: 'remove' | 'keep' = 'remove'): JsonObject {
  const merged = new Map(Object.entries(isJsonObject(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null && nulls === 'remove') merged.delete(key);
    else if (value !== undefined)
      merged.set(key, isJsonObject(value) ? mergePatch(merged.get(key), value, nulls) : value);
  }
  return Object.fromEntries(merged);
}
