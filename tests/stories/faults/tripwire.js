// Loaded into a real service with `node --import`. Once a landing is asked for, it counts the service's lasting writes,
// and kills the process just before the one that KILL_BEFORE numbers. The service itself has no such switch.
import { Socket } from 'node:net';
import Database from 'better-sqlite3';

let writes = 0;
let armed = false;

function beforeWrite() {
  if (armed && ++writes === Number(process.env.KILL_BEFORE)) process.kill(process.pid, 'SIGKILL');
}

const statement = Object.getPrototypeOf(new Database(':memory:').prepare('SELECT 1'));
for (const method of ['run', 'get', 'all']) {
  const original = statement[method];
  statement[method] = function (...values) {
    const changes = /^\s*(INSERT|UPDATE|DELETE)/.test(this.source);
    armed ||= this.source.startsWith('INSERT INTO landings');
    if (this.source === 'COMMIT' || (changes && !this.database.inTransaction)) beforeWrite();
    return original.apply(this, values);
  };
}

const write = Reflect.get(Socket.prototype, 'write');
Socket.prototype.write = function (chunk, ...rest) {
  if (typeof chunk === 'string' && chunk.includes('update refs/heads/')) beforeWrite();
  return write.call(this, chunk, ...rest);
};
