import { buildQuickly } from './build-quickly.js';

await buildQuickly();
