import type { Bridge } from '../../core/base/bridge/bridge.js';
import { hermesFiles } from '../../core/base/config/hermes-files.js';
import { BridgeError } from '../../core/base/errors.js';
import { redactSecrets } from '../../core/base/text/redact.js';
import { Access } from './access.js';
import type { Settings } from './gate.js';
import { hermesRoot, listProfiles, type Profile, ProfileError, parseProfileName } from './profiles.js';
import { secretMask } from './secrets.js';

export type ProfilePair = { source_profile: string; target_profile: string };

/** A Hermes installation as one call may see it. It is made anew for each call, since settings and files change. */
export class Operator {
  readonly settings: Settings;
  readonly root: string;
  readonly allowedProfiles: Profile[];
  /** Hides the secrets that any profile's files hold, wherever they turn up. */
  readonly mask: (text: string) => string;
  private readonly profiles: Profile[];
  private compiledAccess?: Access;

  constructor(readonly bridge: Bridge) {
    const files = hermesFiles(bridge.home, bridge.config);
    this.profiles = listProfiles(files);
    this.settings = bridge.config.operator;
    this.root = hermesRoot(files);
    this.allowedProfiles = this.profiles.filter(({ name }) => this.allows(name));
    this.mask = secretMask(bridge.config, this.profiles);
  }

  get access(): Access {
    this.compiledAccess ??= new Access(this.bridge, this.profiles, this.allowedProfiles);
    return this.compiledAccess;
  }

  profile(written: string): Profile {
    const name = parseProfileName(written);
    if (!this.allows(name)) {
      const action = "The owner can add it to operator.allowed_profiles in the bridge's config.";
      throw new BridgeError('policy_denied', `The profile ${name} is not allowed.`, action);
    }
    const found = this.allowedProfiles.find((profile) => profile.name === name);
    if (found) return found;
    const action = 'hermes_operator_status shows where Hermes is looked for; hermes_env in the config changes that.';
    throw new ProfileError('not_found', `Hermes has no profile named ${name}.`, action);
  }

  pair({ source_profile, target_profile }: ProfilePair): [source: Profile, target: Profile] {
    const [source, target] = [this.profile(source_profile), this.profile(target_profile)];
    if (source !== target) return [source, target];
    throw new BridgeError('invalid_argument', 'Source and target are the same profile.', 'Name two profiles.');
  }

  /** Like `mask`, but also hides anything shaped like a credential. Use it on the output of a program or a model. */
  scrub(text: string): string {
    return redactSecrets(this.mask(text));
  }

  private allows(name: string): boolean {
    return this.settings.allowed_profiles.some((allowed) => allowed === '*' || allowed === name);
  }
}
