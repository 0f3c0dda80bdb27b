import { PersonalStores } from '../store.js';
import { useViewer } from '../viewer.js';

/** By the name of the form, and then by the name of the field. */
const stores = new PersonalStores<Record<string, Record<string, string>>>('notes', {});

interface KeptNotes {
  keep: (event: Event) => void;
  restore: (form: Element) => void;
  forget: () => void;
}

/** What the viewer typed in a form's text areas, until the form is sent, or cancelled with no refusal on it. */
export function useKeptNotes(name: string): KeptNotes {
  const store = stores.of(useViewer().instance);
  return {
    keep({ target }) {
      if (!(target instanceof HTMLTextAreaElement)) return;
      store.set({ ...store.value, [name]: { ...store.value[name], [target.name]: target.value } });
    },
    restore(form) {
      for (const field of form.querySelectorAll('textarea'))
        field.value = store.value[name]?.[field.name] ?? field.value;
    },
    forget() {
      const { [name]: _forgotten, ...others } = store.value;
      store.set(others);
    },
  };
}
