// The flags that `release verify` and `upgrade` share.
import { Flags } from '@oclif/core';
import { repeatable } from './flags.js';

export const verifyFlags = {
  repo: Flags.string({ default: '.', helpValue: 'DIR', summary: 'A clone that has the tag.' }),
  key: Flags.string({
    ...repeatable,
    helpValue: 'FILE',
    summary: 'OpenPGP or SSH public keys, or an allowed-signers file. Default: those of `bridge release trust`.',
  }),
  fingerprint: Flags.string({
    ...repeatable,
    helpValue: 'FPR',
    summary: 'The full fingerprint of a key to trust: hex, or SHA256:… for SSH.',
  }),
  threshold: Flags.integer({
    min: 1,
    dependsOn: ['assets'],
    helpValue: 'N',
    summary: 'Demand that N distinct trusted keys signed each download, or its checksum.',
  }),
  rebuild: Flags.boolean({
    dependsOn: ['assets'],
    summary: "Build this project's package from the tag and compare. Runs the tag's code, once all else has passed.",
  }),
  strict: Flags.boolean({ summary: 'Fail on any warning.' }),
};
