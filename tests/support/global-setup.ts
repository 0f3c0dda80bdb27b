import { buildQuickly } from '../../scripts/build-quickly.js';

/** Builds dist/ for the tests to import, and to run the real CLI from. */
export default buildQuickly;
