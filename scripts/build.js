// Bundles src/ into dist/, and writes the manifest that lets oclif load one command without the others.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Plugin } from '@oclif/core';
import { bundle } from './bundle.js';
import { bundleCard } from './card.js';
import { formatNotices } from './notices.js';
import { root } from './project.js';
import { checkoutOrigin, stamp } from './stamp.js';

rmSync(join(root, 'dist'), { recursive: true, force: true });
const modules = [...(await bundle()), ...(await bundleCard())];
writeFileSync(join(root, 'dist/THIRD-PARTY-NOTICES.txt'), formatNotices(modules));

const plugin = new Plugin({ root, type: 'core', ignoreManifest: true, errorOnManifestCreate: true });
await plugin.load();
const commands = Object.entries(plugin.manifest.commands).sort(([a], [b]) => (a < b ? -1 : 1));
writeFileSync(
  join(root, 'oclif.manifest.json'),
  JSON.stringify({ ...plugin.manifest, commands: Object.fromEntries(commands) }),
);
stamp(root, checkoutOrigin());
