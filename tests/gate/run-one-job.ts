// Stands in for the service where a test needs the runner in a process of its own.
import { localRunner } from '../../src/gate/local-runner.js';
import { homeAt } from '../../src/protocol/home.js';

const [home, job] = process.argv.slice(2);
console.log(JSON.stringify(await localRunner(homeAt(home))(JSON.parse(job), new AbortController().signal)));
