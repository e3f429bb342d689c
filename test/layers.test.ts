// Imports run one way. Biome forbids cycles between files; this keeps the folders in order.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from './support/cli.js';

/** From the top down. A file belongs to the first layer that matches, and may import its own and those below. */
const LAYERS = [
  /^[^/]+$|^(commands|cli|reference)\//,
  /^(mcp|release)\//,
  /^core\/(registry\.ts|(?!(agents|jobs|config|store|audit|policy|process|text|files|http)\/)[^/]+\/)/,
  /^core\/agents\//,
  /^core\/jobs\//,
  /^core\//,
];

const layerOf = (file) => LAYERS.findIndex((pattern) => pattern.test(file));

const sources = readdirSync(join(ROOT, 'src'), { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => ({ file, text: readFileSync(join(ROOT, 'src', file), 'utf8') }));

const imports = sources.flatMap(({ file, text }) =>
  [...text.matchAll(/(?:from |import\()'([^']+)'/g)].map(([, name]) => ({ file, name })),
);

it('imports nothing from a layer above', () => {
  const own = imports.filter(({ name }) => name.startsWith('.'));
  const target = ({ file, name }) => join(dirname(file), name).replace(/\.js$/, '.ts');
  expect(own.length).toBeGreaterThan(500);
  expect(own.filter((entry) => layerOf(target(entry)) < layerOf(entry.file))).toEqual([]);
});

it('keeps oclif and MCP out of the core', () => {
  const foreign = imports.filter(({ name }) => /^@(oclif|modelcontextprotocol)\//.test(name));
  expect(foreign.filter(({ file }) => file.startsWith('core/'))).toEqual([]);
});

it('keeps the SQL for the jobs tables in the jobs folder and the migrations', () => {
  // `selectJobs` takes a piece of SQL, so a call of it counts too.
  const sql = /\b(FROM|JOIN|INTO|UPDATE|TABLE|ON)\s+(\w+\.)?(jobs|approvals)\b|\b(job_texts|job_counts|selectJobs)\b/;
  const holders = sources.filter(({ text }) => sql.test(text)).map(({ file }) => file);
  expect(holders).toContain('core/jobs/lifecycle.ts');
  expect(holders.filter((file) => !/^core\/(jobs|store\/migrations)\//.test(file))).toEqual([]);
});

it('starts processes in one folder only', () => {
  const starters = imports.filter(({ name }) => ['node:child_process', 'execa'].includes(name));
  expect(starters.filter(({ file }) => !file.startsWith('core/process/'))).toEqual([]);
});

it("searches PATH unguarded only to tell what the owner's shell would find", () => {
  const searchers = imports.filter(({ name }) => name === 'which').map(({ file }) => file);
  expect(searchers.sort()).toEqual(['core/setup/command-link.ts', 'core/setup/doctor/machine.ts']);
});
