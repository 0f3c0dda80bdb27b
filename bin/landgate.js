#!/usr/bin/env node
// Node starts one CommonJS file in half the time of a graph of ES modules, so commands that only call the service have one.
if (require('../dist/cli/quick-commands.json').includes(process.argv[2])) require('../dist/cli/quick.cjs');
else void import('../dist/cli/main.js');
