import { expect, test } from 'vitest';
import { generatedKinds } from '../../../src/git/reading/generated-files.js';

const attributes = [
  '# *.ts linguist-generated',
  '*.snap linguist-generated',
  '/api/** text linguist-generated=true',
  'api/by-hand.ts -linguist-generated',
  'Cargo.lock linguist-generated=false',
];

test.each([
  ['as git writes them', attributes.join('\n')],
  ['saved on Windows', `\ufeff${attributes.slice(1).join('\r\n')}\r\n`],
])('files are told by their names and by attributes %s', (_, text) => {
  const kinds = {
    'web/package-lock.json': 'lock',
    'go.sum': 'lock',
    'app.min.js': 'generated',
    'deep/.hidden/a.snap': 'generated',
    'api/v1/client.ts': 'generated',
    'api/by-hand.ts': null,
    'src/api/client.ts': null,
    'Cargo.lock': null,
    'src/lock.json': null,
  };
  const kindOf = generatedKinds(text);
  expect(Object.fromEntries(Object.keys(kinds).map((path) => [path, kindOf(path)]))).toEqual(kinds);
});
