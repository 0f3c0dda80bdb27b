export const NUL_NOTE =
  'Content not shown: it holds a NUL byte. Source code can hold one and still run, so ask for it as text unless it should be binary.';

export const CONFLICT_NOTE =
  'The earlier round conflicts with the new base here. The patch goes from that conflict to how the author mended it.';

export const KEPT_NOTE =
  'The earlier round conflicts with the new base here, and the author kept it. The patch is the whole change to this file.';

export function hugeNote(bytes: number): string {
  return `Content not shown: at ${bytes} bytes it is too large to compare. Read or search each version of the file instead.`;
}
