import { PersonalStores } from '../store.js';
import { useViewer } from '../viewer.js';

/** By the title of the form, and then by the name of the field. */
const stores = new PersonalStores<Record<string, Record<string, string>>>('notes', {});

interface KeptNotes {
  keep: (event: Event) => void;
  restore: (form: Element) => void;
  forget: () => void;
}

/** What the viewer typed in a form's text areas, for a form that is closed before it is sent or cancelled. */
export function useKeptNotes(title: string): KeptNotes {
  const store = stores.of(useViewer().instance);
  return {
    keep({ target }) {
      if (!(target instanceof HTMLTextAreaElement)) return;
      store.set({ ...store.value, [title]: { ...store.value[title], [target.name]: target.value } });
    },
    restore(form) {
      for (const field of form.querySelectorAll('textarea'))
        field.value = store.value[title]?.[field.name] ?? field.value;
    },
    forget() {
      const { [title]: _forgotten, ...others } = store.value;
      store.set(others);
    },
  };
}
