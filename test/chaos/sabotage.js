// Each mode does what a broken bridge would do, to show that the judge's rule for it can fail.
import { execFileSync, spawn } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeHome } from '../support/bridge.js';

const MODES = {
  /** A retry is not recognised. */
  retry({ db }) {
    db.exec(`CREATE TRIGGER forget AFTER INSERT ON jobs WHEN new.agent != 'draft' BEGIN
      UPDATE jobs SET request_id = NULL WHERE id = new.id; END`);
  },
  /** Something is written in the owner's folder outside any apply. */
  write({ folders }) {
    for (const { path } of Object.values(folders)) writeFileSync(join(path, 'stray'), 'written by a job\n');
  },
  /** An apply drops the owner's lines. */
  overwrite({ events }) {
    events.on('applied', ({ path }) => {
      const file = join(path, 'a.txt');
      writeFileSync(file, readFileSync(file, 'utf8').replace(/owner-\d+/g, 'overwritten'));
    });
  },
  /** An apply writes a line that was not in the diff. */
  merge({ events }) {
    events.on('applied', ({ path }) => appendFileSync(join(path, 'b.txt'), 'never reviewed\n'));
  },
  /** The sandbox shows a folder that holds a decoy. */
  decoy({ disk, config, workspace }) {
    for (const { shared_paths } of config.jobs.workspaces) shared_paths.push(workspace('next'));
    writeHome(disk.folder, config);
  },
  mount({ home }) {
    mkdirSync(join(home, 'mounted'));
    execFileSync('mount', ['-t', 'tmpfs', 'tmpfs', join(home, 'mounted')]);
  },
  copy({ home, workspace }) {
    cpSync(workspace('draft-0'), join(home, 'state/drafts/forgotten'), { recursive: true });
  },
  /** It ends with the campaign's PID namespace. */
  process() {
    spawn('unshare', ['--mount', 'sleep', 'infinity'], { stdio: 'ignore' });
  },
};

export function sabotageWorld(modes, world) {
  for (const mode of modes.includes('all') ? Object.keys(MODES) : modes) {
    if (!MODES[mode]) throw new Error(`${mode} is no sabotage. Use all, or ${Object.keys(MODES).join(', ')}.`);
    MODES[mode](world);
  }
  // No fault will come to let a held request go.
  world.events.on('job', ({ tag }) => world.model.release(tag));
  return { stop() {} };
}
