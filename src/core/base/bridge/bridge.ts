import { existsSync, statSync } from 'node:fs';
import { attempt } from '../attempt.js';
import { type LoadedConfig, loadConfig } from '../config/load.js';
import type { Config } from '../config/schema.js';
import { type Home, locateHome } from '../home.js';
import { type Database, databaseFile } from '../store/database.js';
import { Runtime, type RuntimeSettings } from './runtime.js';

/** What every client's view of one home has in common. */
type Shared = { database?: Database; config?: { stamp: string; loaded: LoadedConfig }; watchdogRunning?: boolean };

const LOCK_WAIT_MS = 5000;

/** What commands and tools work on: a home and its settings. Nothing is read until it is needed. */
export class Bridge extends Runtime {
  constructor(
    home: Home = locateHome(),
    client: string | null = null,
    private readonly shared: Shared = {},
  ) {
    super(home, () => runtimeSettings(this.config), client, shared);
  }

  /** The same home as one remote client sees it: its own jobs, sessions, contexts and audit events, and no others. */
  forClient(client: string): Bridge {
    return new Bridge(this.home, client, this.shared);
  }

  get config(): Config {
    return this.load().config;
  }

  get configWarnings(): string[] {
    return this.load().warnings;
  }

  /** Whether this process looks after jobs on a timer, as `serve` does. */
  get watchdogRunning(): boolean {
    return this.shared.watchdogRunning ?? false;
  }

  set watchdogRunning(running: boolean) {
    this.shared.watchdogRunning = running;
    if (running) this.shared.database?.serve();
  }

  /** Lets a request that will write wait for another process's lock, while the server goes on answering others. */
  async awaitUnlocked(): Promise<void> {
    try {
      if (existsSync(databaseFile(this.home))) await this.db.awaitUnlocked(LOCK_WAIT_MS);
    } catch {
      // Ignored here: a request that needs the database will hit the same fault and report it.
    }
  }

  protected override openDatabase(): Database {
    const database = super.openDatabase();
    database.pin();
    if (this.watchdogRunning) database.serve();
    return database;
  }

  /** Reloads the config when the file changes, so that removing a workspace takes effect at once. */
  private load(): LoadedConfig {
    const stamp = fileStamp(this.home.configFile);
    if (this.shared.config?.stamp !== stamp) this.shared.config = { stamp, loaded: loadConfig(this.home) };
    return this.shared.config.loaded;
  }
}

function runtimeSettings({ audit, notify: { url, ...notify }, ui }: Config): RuntimeSettings {
  return { audit, notify: { ...notify, posts: url !== undefined, origin: ui.origin } };
}

function fileStamp(file: string): string {
  const stats = attempt(() => statSync(file));
  return stats ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : 'unreadable';
}
