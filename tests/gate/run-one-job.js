// Stands in for the service where a test needs the runner in a process of its own.
import { localRunner } from '../../dist/gate/local-runner.js';
import { homeAt } from '../../dist/protocol/home.js';

const [home, job] = process.argv.slice(2);
console.log(JSON.stringify(await localRunner(homeAt(home))(JSON.parse(job), new AbortController().signal)));
