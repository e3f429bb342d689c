import { isObject, type JsonObject } from '../../base/text/json.js';
import type { Registry } from './registries.js';

type Format = { parse(text: string): unknown; stringify(settings: JsonObject): string };

/** The parsers for TOML and YAML load only for an owner who has such a file. */
export async function loadFormat(name: Registry['format']): Promise<Format> {
  if (name === 'toml') return import('smol-toml');
  if (name === 'yaml') return import('yaml');
  return name === 'ini' ? { parse: parseIni, stringify: formatIni } : { parse: parseYarnrc, stringify: formatYarnrc };
}

/** What npm, pip and Go have in common. As for pip, a value in a section goes on in the indented lines after it. */
function parseIni(text: string): JsonObject {
  const settings: JsonObject = Object.create(null);
  let section = settings;
  let last: { key: string; indent: number } | undefined;
  for (const line of text.split(/\r?\n/).filter((line) => !/^\s*([#;]|$)/.test(line))) {
    const [content, indent] = [line.replace(/\s[#;].*/, '').trim(), line.search(/\S/)];
    const heading = /^\[(.+)\]$/.exec(content)?.[1];
    const [, key, value] = (section === settings ? /^(.+?)\s*=\s*(.*)/ : /^(.+?)\s*[=:]\s*(.*)/).exec(content) ?? [];
    if (last && section !== settings && indent > last.indent) {
      section[last.key] = `${section[last.key]} ${content}`.trim();
    } else if (heading) {
      section = Object.create(null);
      settings[heading] = section;
      last = undefined;
    } else if (key) {
      section[key] = value?.replace(/^(["'])(.*)\1$/, '$2');
      last = { key, indent };
    }
  }
  return settings;
}

function formatIni(settings: JsonObject): string {
  const format = ([key, value]: [string, unknown]): string =>
    isObject(value) ? `[${key}]\n${formatIni(value)}` : `${key}=${value}\n`;
  return Object.entries(settings).map(format).join('');
}

function parseYarnrc(text: string): JsonObject {
  const lines = text.matchAll(/^"?([^\s"#]+)"?[ \t]+"?([^\s"]+)/gm);
  return Object.fromEntries([...lines].map(([, key, value]) => [key, value]));
}

function formatYarnrc(settings: JsonObject): string {
  const format = ([key, value]: [string, unknown]): string =>
    `"${key}" ${value === 'true' || value === 'false' ? value : JSON.stringify(value)}\n`;
  return Object.entries(settings).map(format).join('');
}
