const LABEL_LENGTH = 200;
/** Leaves room for a number within the 64 characters of a name. */
const STEM_LENGTH = 48;

/** The label of a token that was made for a checkout. */
export function checkoutLabel(path: string): string {
  return path.slice(-LABEL_LENGTH);
}

/** An instance's name from a folder's: `app-1`, then `app-1-2`. It has no dots, since it also names git branches. */
export function freeName(folder: string, taken: string[]): string {
  const words = folder.match(/[A-Za-z0-9]+/g) ?? ['agent'];
  const stem = words.join('-').slice(0, STEM_LENGTH);
  const names = new Set(taken.map((name) => name.toLowerCase()));
  let name = stem;
  for (let n = 2; names.has(name.toLowerCase()); n++) name = `${stem}-${n}`;
  return name;
}
