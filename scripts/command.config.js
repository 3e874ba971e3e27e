// Makes one file of the command. Node takes longer to load its many modules than to read most logs.
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { build, defineConfig } from 'rolldown';
import { licencesOf } from './licences.js';

/** @type {import('rolldown').Plugin} */
const phrasesWorkedOut = {
  name: 'phrases-worked-out',
  load: {
    filter: { id: /patternPhrases\.js$/ },
    async handler(file) {
      const { patternPhrases } = await import(pathToFileURL(file).href);
      return `export const patternPhrases = () => ${JSON.stringify(patternPhrases())};`;
    }
  }
};

/** Only input that is not plain UTF-8 needs these libraries. Each is listed with what we use. */
const RARELY_USED = {
  'encoding-sniffer/sniffer': 'getEncoding',
  'file-type': 'fileTypeFromBuffer'
};
/** @type {string[]} */
const embedded = [];

/**
 * Embeds those libraries as strings. As code, Node would parse them at every start, for 10 ms.
 * @type {import('rolldown').Plugin}
 */
const compiledOnUse = {
  name: 'compiled-on-use',
  resolveId: id => (Object.hasOwn(RARELY_USED, id) ? `\0on-use:${id}` : null),
  async load(id) {
    const [, library] = id.split('\0on-use:');
    if (!library) {
      return null;
    }
    const name = RARELY_USED[library];
    const entry = `export { ${name} } from '${library}';`;
    const { output } = await build({
      input: 'entry',
      platform: 'node',
      plugins: [
        {
          name: 'entry',
          resolveId: each => (each === 'entry' ? each : null),
          load: each => (each === 'entry' ? entry : null)
        }
      ],
      // The sniffer's tables of Asian encodings register themselves on import, and are never used.
      treeshake: { moduleSideEffects: [{ test: /@exodus/, sideEffects: false }] },
      write: false,
      output: { format: 'cjs', codeSplitting: false, minify: true }
    });
    embedded.push(...output[0].moduleIds);
    return `const { createRequire } = process.getBuiltinModule('node:module');
      const library = {};
      new Function('exports', 'require', ${JSON.stringify(output[0].code)})(library, createRequire(import.meta.url));
      export const { ${name} } = library;`;
  }
};

const { version } = JSON.parse(fs.readFileSync('package.json', 'utf8'));

export default defineConfig({
  input: 'lib/cli.js',
  platform: 'node',
  plugins: [phrasesWorkedOut, compiledOnUse],
  transform: { define: { PACKAGE_VERSION: JSON.stringify(version) } },
  logLevel: 'warn',
  output: {
    file: 'lib/cli.js',
    codeSplitting: false,
    minify: true,
    postFooter: ({ moduleIds }) => licencesOf([...moduleIds, ...embedded])
  }
});
