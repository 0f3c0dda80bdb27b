import { Store } from './store.js';

/** A component that uses it is drawn again each second. */
export const clock = new Store(Date.now());

setInterval(() => document.hidden || clock.set(Date.now()), 1000);
