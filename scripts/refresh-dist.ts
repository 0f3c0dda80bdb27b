import { buildQuickly } from './build-quickly.js';

buildQuickly();
