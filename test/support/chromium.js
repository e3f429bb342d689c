// Debian's Chromium, kept from contacting anything but loopback.
import { chromium } from 'playwright-core';
import which from 'which';
import { PROXY_HOST } from './https-proxy.js';

/** For `describeNeeding`. */
export const CHROMIUM = { chromium: 'chromium' };

export const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };

const OFFLINE = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-proxy-server',
  // Every other name fails unresolved, so not even a redirect can lead outside.
  `--host-resolver-rules=MAP ${PROXY_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost`,
];

/** A playwright `Browser`. Share one in a test file, and close it. */
export function launchChromium() {
  return chromium.launch({ executablePath: which.sync('chromium'), args: OFFLINE, timeout: 120_000 });
}
