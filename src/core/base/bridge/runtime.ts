import type { Actor } from '../audit/actor.js';
import { AuditLog } from '../audit/log.js';
import type { Config } from '../config/schema.js';
import type { Home } from '../home.js';
import { Database } from '../store/database.js';

/** The settings that a supervisor needs. It gets them at its start, so a config broken later cannot harm its job. */
export type RuntimeSettings = {
  audit: Config['audit'];
  /** These travel in an environment variable, so `posts` stands in for the secret `url`. `origin` is the page's. */
  notify: Omit<Config['notify'], 'url'> & { posts: boolean; origin?: string };
};

/** A process's access to a home: its database and its audit log. The database opens on first use. */
export class Runtime {
  readonly audit: AuditLog;
  /** Whom the audit log names for the decisions that the owner's commands make in this process. */
  owner: Actor = { by: 'owner', via: 'cli' };

  /** `client` is a signed-in remote client, which sees only what it made. Null is the owner, who sees everything. */
  constructor(
    readonly home: Home,
    readonly settings: () => RuntimeSettings,
    readonly client: string | null = null,
    private readonly connection: { database?: Database } = {},
  ) {
    this.audit = new AuditLog(
      home,
      client,
      () => settings().audit,
      (work) => this.db.unlessLocked(work),
    );
  }

  get db(): Database {
    this.connection.database ??= this.openDatabase();
    return this.connection.database;
  }

  /** A supervisor keeps using a database that is deleted, so that its job still ends by its deadline. */
  protected openDatabase(): Database {
    return Database.open(this.home);
  }
}
