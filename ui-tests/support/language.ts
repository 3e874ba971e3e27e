import type { Locator } from '@playwright/test';
import { collectMessages } from '../../scripts/messages.js';
import type { Lab } from './lab.js';

// Playwright ignores these two when it matches text, so the English names still find everything.
const [OPEN, CLOSE] = ['\u200b', '\u00ad'];

/** Has the page load a language pack with these translations. */
export async function useLanguage(
  { server, page }: Lab,
  words: Record<string, string[]>
): Promise<void> {
  server.write(
    'config/lab/user-settings/@jupyterlab/translation-extension/plugin.jupyterlab-settings',
    '{"locale": "de_DE"}'
  );
  const domain = 'jupyterlab_cuda_triage';
  const header = { domain, language: 'de-DE', plural_forms: 'nplurals=2; plural=(n != 1);' };
  const data = { [domain]: { '': header, ...words } };
  await page.route(/api\/translations\/de_DE/, route => route.fulfill({ json: { data } }));
}

/** A language in which each message of the translators' template is itself, invisibly marked. */
export function useMarkedLanguage(lab: Lab): Promise<void> {
  const entries = collectMessages()
    .getMessages()
    .map(({ text, textPlural }) => [
      text,
      [text, textPlural].filter(Boolean).map(form => OPEN + form + CLOSE)
    ]);
  return useLanguage(lab, Object.fromEntries(entries));
}

/** In the marked language, the runs of text outside any message. Code and the kernel's English do not count. */
export function untranslated(parts: Locator): Promise<string[]> {
  return parts.evaluateAll(
    (nodes, marks) => {
      const found: string[] = [];
      const asWritten = 'code, pre, textarea, span[lang=en]';
      let depth = 0;
      for (const node of nodes) {
        const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
        while (walker.nextNode()) {
          const { parentElement, textContent } = walker.currentNode;
          for (const piece of textContent!.split(new RegExp(`([${marks.join('')}])`))) {
            depth += Number(piece === marks[0]) - Number(piece === marks[1]);
            if (!depth && /[a-z]/i.test(piece) && !parentElement!.closest(asWritten)) {
              found.push(piece.trim());
            }
          }
        }
      }
      return found;
    },
    [OPEN, CLOSE]
  );
}
