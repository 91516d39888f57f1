import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path: string) => readFileSync(new URL(path, import.meta.url), 'utf8');

test("the extension has the engine's version", () => {
  const version = /^version = "(.+)"/m.exec(read('../../Cargo.toml'))?.[1];
  expect(JSON.parse(read('../package.json')).version).toBe(version);
});

test('the lock file names no registry', () => {
  expect(read('../../package-lock.json')).not.toMatch(/"resolved": "http/);
});
