/**
 * Some file systems take names that differ only in case or in Unicode form for one, and such names fold to the same text.
 * The case is changed both ways, so that ẞ and ſ fold too, and that can take an accent off its letter again.
 */
export function foldName(name: string): string {
  return name.normalize('NFC').toLowerCase().toUpperCase().normalize('NFC');
}
