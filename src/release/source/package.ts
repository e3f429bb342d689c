import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { extract } from 'tar';
import { BridgeError } from '../../core/base/errors.js';
import { dig, parseJson } from '../../core/base/text/json.js';
import { basicEnvironment, type Environment, inheritedEnvironment } from '../../core/os/environment.js';
import { readArchive } from '../archive/read.js';
import { withScratchFolder } from '../files.js';
import { exportTag } from '../git/export.js';
import { PROJECT_NAME } from '../project.js';
import { runStep } from './steps.js';
import type { TaggedSource } from './tagged-source.js';

/** The npm settings that a build inherits. None is a token, and the lockfile's hashes still check each package. */
const NPM_SETTINGS = ['registry', 'cache', 'cafile', 'strict-ssl', 'proxy', 'https-proxy', 'noproxy', 'offline'];
const NETWORK_VARIABLE = /^((https?|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;

export async function requireThisProject(source: TaggedSource): Promise<void> {
  if ((await source.readIdentity()).name === PROJECT_NAME) return;
  const message = `${source.tag.name} is not a tag of ${PROJECT_NAME}, and no other project's code is ever run.`;
  throw new BridgeError('usage', message, 'Other projects can be verified, but not built.');
}

/** Writes the tag's npm package to `file`. The tag's own script does the work, in a scratch home with no credentials. */
export async function buildPackage(source: TaggedSource, file: string): Promise<void> {
  await requireThisProject(source);
  await withScratchFolder(async (scratch) => {
    const cwd = await checkOut(source, scratch);
    const env = scrubbedEnvironment(scratch);
    const install = ['ci', '--ignore-scripts', '--include=dev', '--prefer-offline', '--no-audit', '--no-fund'];
    await runStep('Installing the build tools', 'npm', install, {
      cwd,
      env: { ...env, ...(await npmAccess(scratch)) },
    });
    const script = ['scripts/package.js', source.tag.name, source.tag.commit, file];
    await runStep(`Building ${source.tag.name}`, process.execPath, script, { cwd, env });
  });
}

/** Unpacks the tag, after comparing the export with the tree, so that a tampered clone cannot get its code run. */
async function checkOut(source: TaggedSource, scratch: string): Promise<string> {
  const [file, cwd] = [join(scratch, 'source.tar'), join(scratch, 'source')];
  await exportTag(source.repository, source.tag, [{ file, format: 'tar' }]);
  await source.verifyCopy("The clone's content", (await readArchive(file, source.format)).listing);
  mkdirSync(cwd);
  await extract({ file, cwd, strict: true, preserveOwner: false });
  return cwd;
}

function scrubbedEnvironment(scratch: string): Environment {
  const home = join(scratch, 'home');
  mkdirSync(home);
  const PATH = `${dirname(process.execPath)}:${basicEnvironment().PATH ?? ''}`;
  return { PATH, HOME: home, TMPDIR: home, TZ: 'UTC', LC_ALL: 'C', npm_config_update_notifier: 'false' };
}

async function npmAccess(cwd: string): Promise<Environment> {
  const env = inheritedEnvironment();
  const config = parseJson(
    String(await runStep('Asking npm for its settings', 'npm', ['config', 'list', '--json'], { cwd, env })),
  );
  const settings = NPM_SETTINGS.map((name) => [
    `npm_config_${name.replaceAll('-', '_')}`,
    String(dig(config, name) ?? ''),
  ]);
  const variables = Object.entries(env).filter(([name]) => NETWORK_VARIABLE.test(name));
  return Object.fromEntries([...variables, ...settings].filter(([, value]) => value));
}
