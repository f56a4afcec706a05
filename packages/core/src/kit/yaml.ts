import { parseYaml as parse, type YamlDocument } from '../yaml/parse.js';

/**
 * The documents of a YAML or JSON text, less the empty ones, for a plugin that reads a file of its
 * own. Throws `invalid-yaml`, with one diagnostic. No source line is quoted, as it may be secret.
 */
export function parseYaml(name: string, text: string): YamlDocument[] {
  return parse(name, text);
}
