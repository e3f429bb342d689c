// Tells by a name whether a setting or a file holds a secret. Names are judged by whole words, so that `tokenizer.ts`
// and `max_tokens` pass.

const SECRET_WORD =
  /^(keys?|tokens|auth|oauth|authorization|bearer|cookies?|private|pass|pat|dsn|webhook)$|(apikey|token|secrets?|passwords?|passwd|passphrase|credentials?)$/;

/** In a name with one of these words, `tokens` is a count and not a secret, as in `max_tokens`. */
const AMOUNT_WORD = /^(max|min|budget|limit|count|threshold|reserve|context|output)$/;

/** Shell-style patterns. They hide a file, or a folder with all that it holds, from every reader. */
export const PROTECTED_NAMES: string[] = [
  ...['.env*', '.dev.vars*', '*.tfstate', '*.tfstate.*', '.secrets', 'credentials*.json', 'service-account*.json'],
  ...['*.pem', '*.key', '*.p8', '*.p12', '*.pfx', '*.crt', '*.cer', '*.jks', '*.keystore', '*.ppk', '*.kdbx'],
  ...['id_rsa*', 'id_dsa*', 'id_ecdsa*', 'id_ed25519*', 'authorized_keys*'],
  ...['.git-credentials', '.npmrc', '.netrc', '_netrc', '.pypirc', '.pgpass', '.my.cnf', '.htpasswd', '.s3cfg'],
  ...['terraform.tfvars', 'terraform.tfvars.json', '*.auto.tfvars', '*.auto.tfvars.json'],
  ...['.aws', '.azure', '.kube', '.dockercfg'],
  // Where the agents keep their logins.
  ...['auth.json*', 'auth.lock', 'mcp-tokens', 'webhook_subscriptions.json', 'bws_cache.json'],
];

/** Hidden like the others, but the owner cannot exempt them: writing there would let a client run programs or sign in. */
export const ALWAYS_PROTECTED_NAMES: string[] = ['.ssh', '.gnupg', '.git', 'bridge-config.json*'];

/** These also match at the end of a longer word, since a Windows drive opens `githubToken.txt` as `githubtoken.txt`. */
const SECRET_FILE_WORD =
  /(?:(?:token|secrets?|credentials?|oauth|cookies?|private|passwords?|passwd)(?:keys?)?|api.?keys?|kubeconfig)(?![a-z])/;

/** Files that can hold secrets: data formats, and names with no extension. `password-form.tsx` is only source code. */
const DATA_FILE =
  /^\.?[^.]*$|\.(json|ya?ml|toml|ini|cfg|conf|env|properties|tfvars|txt|csv|xml|db|sqlite|pickle|token|secrets?|kubeconfig)(\.bak.*|~)?$/;

const ENV_FILE = /\.env(\.(local|dev|development|staging|prod|production|old|bak.*)|~)?$/;

/** A file such as `secrets.example.yaml` holds placeholders, and is meant to be committed. */
const TEMPLATE = /(^|[._-])(example|sample|template)\.[a-z]+$/;

/** Source code is kept in folders of these names too, so only the data files in them count as secret. */
const SECRET_FOLDER = /(^|\/)(secrets|credentials|\.config\/(gh|gcloud))\/|(^|\/)\.docker\/config\.json$/;

/** An example of each kind of path that `SECRET_FOLDER` makes secret, as seen from inside its first folder. */
export const SECRET_BY_FOLDER: string[] = ['data.json', 'gh/data.json', 'config.json'];

export function isSecretSetting(name: string): boolean {
  const words = wordsOf(name);
  const isAmount = words.some((word) => AMOUNT_WORD.test(word));
  return words.some((word) => SECRET_WORD.test(word) && !(isAmount && word === 'tokens'));
}

/** Whether a file holds secrets, judged by its path in lower case and by its name as it is spelled. */
export function isSecretFile(foldedPath: string, spelledName: string): boolean {
  const name = foldedPath.slice(foldedPath.lastIndexOf('/') + 1);
  if (TEMPLATE.test(name)) return false;
  if (ENV_FILE.test(name)) return true;
  if (!DATA_FILE.test(name)) return false;
  return SECRET_FOLDER.test(foldedPath) || SECRET_FILE_WORD.test(`${name} ${wordsOf(spelledName).join(' ')}`);
}

/** The lower-case words of a name in snake, kebab or camel case. */
export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
}
