import gt from 'semver/functions/gt.js';
import valid from 'semver/functions/valid.js';
import { digString } from '../../core/base/text/json.js';
import { blocked, type Checkout, type Outcome, passed, warned } from './checkout.js';

/** Checks that npm accepts the version, that the lockfile and tag agree with it, and that no release has used it. */
export async function checkVersion(checkout: Checkout, tag: string): Promise<Outcome> {
  const { version, repository } = checkout;
  if (valid(version) !== version) return blocked(`package.json has version ${version}, which is not like 1.2.0.`);
  const locked = digString(checkout.readJson('package-lock.json'), 'version');
  if (locked !== version) return blocked(`package.json has version ${version}, but package-lock.json has ${locked}.`);
  if (tag !== `v${version}`)
    return blocked(`package.json has version ${version}, so the tag must be v${version}, not ${tag}.`);

  const existing = await repository.findTag(tag);
  if (existing) {
    const [tagged, head] = (await repository.text(['rev-parse', `${existing}^{}`, 'HEAD'])).split('\n');
    if (tagged === head) return warned(`This commit is tagged ${tag} already.`);
    return blocked(`${tag} is taken by commit ${tagged}. Raise the version.`);
  }
  const tags = (await repository.text(['tag', '--list', '--no-column', 'v*'])).split('\n');
  const newer = tags.find((name) => valid(name) && gt(name, version));
  return newer
    ? warned(`${tag} is older than ${newer}.`)
    : passed(`Version ${version} agrees with ${tag}, which is unused.`);
}
