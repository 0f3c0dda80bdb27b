#!/usr/bin/env node
// Node starts one CommonJS file in half the time of a graph of ES modules. Commands that only call the service have small ones.
const quick = new Map(require('../dist/cli/quick-commands.json'));
require(`../dist/cli/${quick.get(process.argv[2]) ?? 'whole.cjs'}`);
