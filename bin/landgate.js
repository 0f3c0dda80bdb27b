#!/usr/bin/env node
// Node starts one CommonJS file in half the time of a graph of ES modules. Commands that only call the service have a small one.
const isQuick = require('../dist/cli/quick-commands.json').includes(process.argv[2]);
require(isQuick ? '../dist/cli/quick.cjs' : '../dist/cli/whole.cjs');
