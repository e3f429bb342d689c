// Reading, setting and removing one value in the text of Hermes's `.env` or `config.yaml`.
import { isMap } from 'yaml';
import { parseHermesYaml, withEnvValue, withYamlValue } from '../../../core/agents/hermes/edit-settings.js';
import { envValues } from '../../../core/agents/hermes/sources.js';
import { dig } from '../../../core/base/text/json.js';

type Format = {
  get(text: string, name: string): unknown;
  set(text: string, name: string, value: unknown): string;
  remove(text: string, name: string): string;
};

const env: Format = {
  get: (text, name) => envValues(text)[name],
  set: (text, name, value) => withEnvValue(text, name, String(value)),
  remove: (text, name) => text.replace(new RegExp(`^[ \\t]*(?:export[ \\t]+)?${name}[ \\t]*=.*(?:\\r?\\n)?`, 'gm'), ''),
};

/** A name is a section and a key, joined by a dot. */
const yaml: Format = {
  get: (text, name) => dig(parseHermesYaml(text, 'config.yaml').toJS(), ...name.split('.')),
  set: (text, name, value) => withYamlValue(text, name.split('.'), value),
  remove(text, name) {
    const document = parseHermesYaml(text, 'config.yaml');
    const [section, key] = name.split('.');
    const settings = document.get(section);
    if (!isMap(settings)) return text;
    settings.delete(key);
    if (settings.items.length === 0) document.delete(section);
    const edited = document.toString({ lineWidth: 0, flowCollectionPadding: false });
    return text.includes('\r\n') ? edited.replace(/\r?\n/g, '\r\n') : edited;
  },
};

export const HERMES_FORMATS: Record<'env' | 'yaml', Format> = { env, yaml };
