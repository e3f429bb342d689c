import { mkdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { locateHome } from '../../src/core/base/home.js';
import { locateDraft } from '../../src/core/workspace/drafts/layout.js';
import { saveItem } from '../../src/owner/auth/stored-items.js';
import { lossesUnder } from '../../src/release/upgrade/losses.js';
import { oauthHome } from '../mcp/oauth/support.js';
import { scratch } from '../support/scratch.js';

it('warns of what 0.1.0 cannot use, only where the home has it', () => {
  const { bridge } = oauthHome();
  const saveToken = (kind) => saveItem(bridge, { kind, id: 'token', payload: {}, seconds: 60 });
  // As 0.1.0 itself stores one.
  saveToken('');
  expect(lossesUnder(bridge.home, '0.1.0')).toEqual([]);
  expect(lossesUnder(locateHome(scratch()), '0.1.0')).toEqual([]);

  saveToken('RefreshToken');
  mkdirSync(locateDraft(bridge.home, 'job_1').folder, { recursive: true });
  expect(lossesUnder(bridge.home, '0.1.0')).toEqual([
    expect.stringContaining('Connect those OAuth clients again'),
    expect.stringContaining('cannot run, show or apply drafts'),
  ]);
  expect(lossesUnder(bridge.home, '0.2.0')).toEqual([]);
});
