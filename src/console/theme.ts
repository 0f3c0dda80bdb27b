import { SavedStore, Store } from './store.js';

const systemDark = matchMedia('(prefers-color-scheme: dark)');
const system = new Store<'light' | 'dark'>(systemDark.matches ? 'dark' : 'light');
systemDark.addEventListener('change', () => system.set(systemDark.matches ? 'dark' : 'light'));

const chosen = new SavedStore<'light' | 'dark' | null>('theme', null);

export function useTheme(): 'light' | 'dark' {
  const fallback = system.use();
  return chosen.use() ?? fallback;
}

/** Switching back to the system's theme follows the system again. */
export function toggleTheme(): void {
  const other = (chosen.value ?? system.value) === 'dark' ? 'light' : 'dark';
  chosen.set(other === system.value ? null : other);
}
