import fs from 'node:fs';
import path from 'node:path';

/** @param {string} folder */
const manifestIn = folder => JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));

/** @param {string} folder */
function licenceIn(folder) {
  const { name, version } = manifestIn(folder);
  const file = fs.readdirSync(folder).find(each => /^licen[cs]e/i.test(each));
  // A few packages have the text only at the end of their README.
  const text = file
    ? fs.readFileSync(path.join(folder, file), 'utf8')
    : fs.readFileSync(path.join(folder, 'README.md'), 'utf8').match(/^.*\bCopyright\b[^]*/m)?.[0];
  if (!text) {
    throw new Error(`${name} is bundled, but the text of its licence was not found.`);
  }
  return `${name} ${version}\n\n${text.trim().replaceAll('*/', '* /')}`;
}

/** A comment with our licence, and that of each package in a bundle. @param {string[]} moduleIds */
export function licencesOf(moduleIds) {
  const packages = moduleIds.flatMap(
    id => id.replaceAll('\\', '/').match(/^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []
  );
  return `/*!\n${['.', ...new Set(packages.sort())].map(licenceIn).join('\n\n---\n\n')}\n*/`;
}
