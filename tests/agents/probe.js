// Tries what it is told to, from inside a run, and prints what came of each as JSON.
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { startTools } from './mcp-client.js';

const { write, read, ports } = JSON.parse(process.argv[2]);
const proxy = process.env.https_proxy && new URL(process.env.https_proxy);

const attempts = {
  write: async (path) => writeFileSync(path, 'changed'),
  read: async (path) => void readFileSync(path),
  direct: (port) =>
    new Promise((resolve, reject) => {
      const socket = connect(port, '127.0.0.1', () => resolve(void socket.destroy())).on('error', reject);
    }),
  tunnel: (port) => throughProxy('CONNECT', `127.0.0.1:${port}`),
  forward: (port) => throughProxy('GET', `http://127.0.0.1:${port}/`),
};

function throughProxy(method, path) {
  return new Promise((resolve, reject) => {
    const answered = ({ statusCode, socket }) => {
      socket.destroy();
      resolve(statusCode);
    };
    request({ host: proxy.hostname, port: proxy.port, method, path }, answered)
      .on('connect', answered)
      .on('error', reject)
      .end();
  });
}

const each = (kind, targets) =>
  Promise.all(
    targets.map((target) =>
      attempts[kind](target).then(
        (outcome = 'ok') => outcome,
        ({ code }) => code,
      ),
    ),
  );

const tools = await startTools();
const report = {
  write: await each('write', write),
  read: await each('read', read),
  direct: await each('direct', ports),
  ...(process.argv[3] === 'proxy' && { tunnel: await each('tunnel', ports), forward: await each('forward', ports) }),
  instance: (await tools.use('whoami')).instance,
  fetchesReviews: tools.names.includes('fetch_review'),
};
await tools.close();
console.log(`report ${JSON.stringify(report)}`);
