import { bundleConsole } from './bundling/console.js';
import { bundleQuickCommands } from './bundling/quick-commands.js';

bundleConsole();
await bundleQuickCommands();
