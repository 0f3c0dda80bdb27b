import { buildQuickly } from '../../scripts/build-quickly.js';

/** Builds dist/ for the tests that run the real CLI. */
export default buildQuickly;
