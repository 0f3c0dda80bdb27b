import { bundleCommandLine } from './bundling/command-line.js';
import { bundleConsole } from './bundling/console.js';

bundleConsole();
await bundleCommandLine();
