import { execFileSync } from 'node:child_process';
import { createHash, createPrivateKey, sign } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, it, vi } from 'vitest';
import { locateHome } from '../../src/core/base/home.js';
import { parseSshSignatures } from '../../src/release/ssh/signatures.js';
import { TrustStore } from '../../src/release/trust/store.js';
import { runCli } from '../support/cli.js';
import { Gpg } from '../support/gpg.js';
import { describeNeeding } from '../support/needs.js';
import {
  expectBroken,
  expectUntrusted,
  expectVerified,
  GIT_AND_GPG,
  Project,
  saved,
  sha256,
  TAG,
} from '../support/release.js';
import { scratch } from '../support/scratch.js';

const keygen = (args: string[], input = '') => execFileSync('ssh-keygen', args, { input, stdio: 'pipe' }).toString();

function createKey(...type: string[]) {
  const file = join(scratch(), 'key');
  keygen(['-q', '-t', ...type, '-N', '', '-C', 'Maintainer at home', '-f', file]);
  const text = readFileSync(`${file}.pub`, 'utf8').trim();
  const sign = (data: string, namespace = 'file') => keygen(['-Y', 'sign', '-f', file, '-n', namespace], data);
  return { file, text, sign, fingerprint: keygen(['-l', '-f', file]).split(' ')[1] };
}

describeNeeding({ ...GIT_AND_GPG, 'ssh-keygen': 'openssh-client' }, 'SSH signatures', () => {
  const BINARY = 'tool-1.0.0.exe';
  const SUMS = `${sha256('MZ')}  ${BINARY}\n`;
  let gpg: Gpg;
  let pgp: string;
  let key;
  let other;
  let project: Project;
  beforeAll(() => {
    gpg = new Gpg();
    pgp = gpg.createKey();
    [key, other] = [createKey('ed25519'), createKey('ed25519')];
    project = taggedBy(key.file);
  });

  function taggedBy(file: string, day = '2022-06-01') {
    const made = new Project(gpg, pgp);
    const env = { GIT_COMMITTER_DATE: `${day}T12:00:00Z` };
    made.git(['-c', 'gpg.format=ssh', 'tag', '--local-user', file, '--message=Release', TAG], '', env);
    return made;
  }
  const pinning = (signer, text = signer.text) => ({ keyFiles: [saved(text)], fingerprints: [signer.fingerprint] });
  const verifyWith = (text: string) => project.verifyTag(pinning(key, text));
  const verifyFiles = (files, options = pinning(key)) =>
    project.verify({ ...options, assets: scratch({ [BINARY]: 'MZ', ...files }) });

  it.each([[['ed25519']], [['ecdsa']], [['rsa', '-b', '2048']]])('verifies a tag by a key of %j', async (type) => {
    const signer = createKey(...type);
    const tagged = taggedBy(signer.file);
    const report = await tagged.verifyTag(pinning(signer));
    expectVerified(report);
    expect(report.signer).toMatchObject({
      fingerprint: signer.fingerprint,
      name: 'Maintainer at home',
      signed_at: '2022-06-01T12:00:00.000Z',
    });
    tagged.editTag((text) => text.replace('Release', 'Relaxed'));
    expectBroken(await tagged.verifyTag(pinning(signer)), 'signer', /does not match what it signs/);
  });

  it('trusts only the stated key of an allowed-signers file, however it was saved', async () => {
    const file = `\uFEFF# Signers\r\n\r\nb@example.org ${other.text}\r\n"ทีม a"\tnamespaces="git,file" ${key.text}\r\n`;
    expectVerified(await verifyWith(file));
    expectUntrusted(await project.verifyTag(pinning(other, file)), 'signer', `names ${key.fingerprint} as its signer`);
  });

  it("keeps to a key's limits, as of the tag's date", async () => {
    const limited = (...options) => verifyWith(options.map((option) => `a ${option} ${key.text}\n`).join(''));
    for (const option of ['namespaces="file"', 'valid-before="20220601"', 'valid-after="202206011201"']) {
      expectUntrusted(await limited(option), 'signer', `Its limits: ${option}.`);
    }
    expectVerified(await limited('valid-after="20220101",valid-before="20220602"'), /expired on 2022-06-02/);
    expectVerified(await limited('namespaces="file"', 'namespaces="g*"'));
    expectBroken(await taggedBy(key.file, '2099-01-01').verifyTag(pinning(key)), 'signer', /in the future/);
  });

  it('refuses a weak key, a certificate, and an authority as a signer', async () => {
    const weak = createKey('rsa', '-b', '1024');
    expectUntrusted(await taggedBy(weak.file).verifyTag(pinning(weak)), 'signer', /ssh-rsa 1024, which is too weak/);
    const holder = createKey('ed25519');
    keygen(['-s', key.file, '-I', 'a', '-n', 'a', `${holder.file}.pub`]);
    expectUntrusted(await taggedBy(`${holder.file}-cert.pub`).verifyTag(pinning(key)), 'signer', /certificate/);
    await expect(verifyWith(`a cert-authority ${key.text}\nb ${other.text}`)).rejects.toThrow(/not in the key file/);
  });

  it('refuses an RSA signature over SHA-1, which ssh-keygen cannot be asked to make', async () => {
    const rsa = createKey('rsa', '-b', '2048', '-m', 'PEM');
    const fields = (...values) =>
      Buffer.concat(
        values.flatMap((value) => [Buffer.from([0, 0, value.length >> 8, value.length]), Buffer.from(value)]),
      );
    const signedWith = async (type: string, digest: string) => {
      const tagged = await new Project(gpg, pgp).craftTag((text) => {
        const header = fields('git', '', 'sha512');
        const data = Buffer.concat([Buffer.from('SSHSIG'), header, fields(createHash('sha512').update(text).digest())]);
        const proof = fields(fields(type, sign(digest, data, createPrivateKey(readFileSync(rsa.file)))));
        const blob = fields(Buffer.from(rsa.text.split(' ')[1], 'base64'));
        const whole = Buffer.concat([Buffer.from('SSHSIG\0\0\0\x01'), blob, header, proof]);
        return `-----BEGIN SSH SIGNATURE-----\n${whole.toString('base64')}\n-----END SSH SIGNATURE-----\n`;
      });
      return tagged.verifyTag(pinning(rsa));
    };
    expectVerified(await signedWith('rsa-sha2-256', 'sha256'));
    expectBroken(await signedWith('ssh-rsa', 'sha1'), 'signer', /unsupported RSA signature algorithm/);
  });

  it.each([
    [/line 2, there is no public key/, () => `${key.text}\nprose`],
    [/option is unknown/, () => `a valid-until="20200101" ${key.text}`],
    [/no name before them/, () => `valid-before="20200101" ${key.text}`],
    [/not of the type/, () => key.text.replace('ssh-ed25519', 'ssh-dss')],
    [/is a private SSH key/, () => readFileSync(key.file, 'utf8')],
  ])('refuses a key file: %s', async (words, make) => {
    await expect(verifyWith(make())).rejects.toMatchObject({ code: 'usage', message: expect.stringMatching(words) });
  });

  it('refuses a tag with trailing text, two signatures, or the signature of a file', async () => {
    const crafted = async (sign) => (await new Project(gpg, pgp).craftTag(sign)).verifyTag(pinning(key));
    expectVerified(await crafted((text) => key.sign(text, 'git')));
    expectBroken(await crafted((text) => `${key.sign(text, 'git')}More\n`), 'tag', /unsigned text/);
    expectBroken(await crafted((text) => key.sign(text, 'git').repeat(2)), 'signer', /does not match/);
    expectBroken(await crafted((text) => key.sign(text)), 'signer', /namespace file, not git/);
  });

  it('binds checksums and single downloads', async () => {
    const signed = { SHA256SUMS: SUMS, 'SHA256SUMS.sig': key.sign(SUMS).replaceAll('\n', '\r\n') };
    expectVerified(await verifyFiles(signed));
    expectBroken(await verifyFiles({ ...signed, SHA256SUMS: `${SUMS}\n` }), 'checksums', /does not match/);
    expectBroken(await verifyFiles({ ...signed, 'SHA256SUMS.sig': key.sign(SUMS, 'git') }), 'checksums', /namespace/);
    expectUntrusted(await verifyFiles({ ...signed, 'SHA256SUMS.sig': other.sign(SUMS) }), 'checksums', /0 trusted/);
    expectUntrusted(
      await verifyFiles(signed, pinning(key, `a namespaces="git" ${key.text}`)),
      'checksums',
      /0 trusted/,
    );
    expectVerified(await verifyFiles({ [`${BINARY}.sig`]: key.sign('MZ') }), /belong to/);
    expectBroken(await verifyFiles({ [`${BINARY}.sig`]: key.sign('ZM') }), 'checksums', /does not match/);
  });

  it('counts SSH and OpenPGP signers together', async () => {
    const options = {
      keyFiles: [saved(key.text), saved(gpg.export(pgp))],
      fingerprints: [key.fingerprint, pgp],
      threshold: 2,
    };
    const files = { SHA256SUMS: SUMS, 'SHA256SUMS.sig': key.sign(SUMS).repeat(2) };
    expectUntrusted(await verifyFiles(files, options), 'checksums', /1 trusted key, and needs 2/);
    expectVerified(await verifyFiles({ ...files, 'SHA256SUMS.asc': gpg.sign([pgp], SUMS) }, options));
  });

  it('keeps a key with its limits, retires it and forgets it', async () => {
    const home = locateHome(scratch());
    const store = TrustStore.inHome(home);
    const stored = { home, keyFiles: [], fingerprints: [] };
    const bridge = (...args) => runCli(['release', ...args, '--home', home.root]);
    expect((await bridge('trust', 'add', `${key.file}.pub`, '--fingerprint', key.fingerprint)).stdout).toContain(
      key.fingerprint,
    );
    expect((await bridge('verify', TAG, '--repo', project.repo, '--strict')).exitCode).toBe(0);

    await store.add(saved(`a valid-before="20200101" ${key.text}`), [key.fingerprint]);
    const { file, keys } = await store.add(`${key.file}.pub`, [key.fingerprint]);
    expect(keys).toMatchObject([{ status: 'expired', expires_at: '2020-01-01T00:00:00.000Z' }]);
    expectUntrusted(await project.verifyTag(stored), 'signer', /Its limits/);
    // Versions that know no SSH keys read this list alone.
    const text = readFileSync(file, 'utf8');
    expect(JSON.parse(text).signers).toEqual([]);
    writeFileSync(file, text.replace(key.fingerprint, other.fingerprint));
    await expect(store.list()).rejects.toThrow('no key in ssh_signers[0] that matches');
    writeFileSync(file, text);

    expect((await store.remove(key.fingerprint)).keys).toEqual([]);
    await store.add(`${key.file}.pub`, [key.fingerprint]);
    await store.retire(key.fingerprint);
    expectVerified(await project.verifyTag(stored), /was retired/);
    writeFileSync(file, readFileSync(file, 'utf8').replace(/("retired_at": ")\d+/, '$12021'));
    expectUntrusted(await project.verifyTag(stored), 'signer', /signed after that/);
  });

  it("keeps the owner's limits on a key that the installed copy lists too", async () => {
    const installed = scratch({ 'manifests/release-signers.json': '{"signers":[]}' });
    await TrustStore.inCheckout(installed).add(saved(`a namespaces="git" ${key.text}`), [key.fingerprint]);
    const home = locateHome(scratch());
    await TrustStore.inHome(home).add(saved(`a valid-before="20200101" ${key.text}`), [key.fingerprint]);
    vi.resetModules();
    vi.doMock('../../src/core/base/installation.js', async (real) => ({ ...(await real()), INSTALL_ROOT: installed }));
    const { loadPins } = await import('../../src/release/trust/pins.js');
    const limitsIn = async (where) =>
      (await loadPins({ home: where, repo: project.repo })).map(({ key }) => key.limits);
    expect(await limitsIn(locateHome(scratch()))).toEqual([['namespaces="git"']]);
    expect(await limitsIn(home)).toEqual([['valid-before="20200101"']]);
  });

  it('never crashes on a damaged signature', () => {
    const whole = Buffer.from(key.sign('x'));
    const property = fc.property(fc.nat(whole.length - 2), fc.nat(255), (at, byte) => {
      expect(() => parseSshSignatures(whole.subarray(0, at), 'x')).toThrow(/cannot be used/);
      try {
        parseSshSignatures(whole.with(at, byte), 'x');
      } catch (error) {
        expect(error.code).toBe('evidence_broken');
      }
    });
    fc.assert(property, { seed: 4 });
  });
});
