import AxeBuilder from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { ASSERT_HEADLINE, RAISE_ASSERT, RAISE_MEMORY, raises } from './support/cells.js';
import { expect, OWN_PAGE, test } from './support/fixtures.js';
import type { Lab } from './support/lab.js';
import { untranslated, useLanguage, useMarkedLanguage } from './support/language.js';
import { tour, tourServer } from './support/tour.js';

const OURS = '.jp-CudaTriage, .jp-CudaTriageBar, .jp-CudaTriageButton-badge';
const THEMES = ['JupyterLab Light', 'JupyterLab Dark', 'JupyterLab Dark High Contrast'];
/** Names, sizes and other programs' words, which are shown as they are. */
const QUOTED =
  /^(?:\S+\.ipynb|[A-Z_\d]+(?:=\S*)?|\d+\s[MG]iB|Tensor|Linear|Scaled|float32|int64|cuda:0|cpu)$|^(?:Invalid __global__|17 bytes after)/;

/** Folds are opened for the check, so that it sees what they hold. */
async function violations(page: Page): Promise<string[]> {
  const shut = await page.locator('.jp-CudaTriage details:not([open])').elementHandles();
  const toggle = () =>
    Promise.all(shut.map(fold => fold.evaluate(node => (node as Element).toggleAttribute('open'))));
  await toggle();
  const found = await new AxeBuilder({ page }).setLegacyMode().include(OURS).analyze();
  await toggle();
  return found.violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`)
  );
}

async function useTheme(lab: Lab, theme: string): Promise<void> {
  await lab.command('apputils:change-theme', { theme });
  await expect(lab.page.locator('body')).toHaveAttribute('data-jp-theme-name', theme);
  await expect(lab.page.locator('#jupyterlab-splash')).toHaveCount(0);
}

test(
  'in each state, axe finds nothing in any theme, and the text is translated',
  OWN_PAGE,
  async ({ lab, page, useServer }) => {
    test.setTimeout(300_000);
    await useServer(tourServer(lab));
    await useMarkedLanguage(lab);
    const themes = [...THEMES];
    await tour(lab, async state => {
      for (const theme of themes) {
        await useTheme(lab, theme);
        expect.soft(await violations(page), `${state}, ${theme}`).toEqual([]);
      }
      // The next state starts in the theme that is on.
      themes.reverse();
      const english = (await untranslated(page.locator(OURS))).filter(text => !QUOTED.test(text));
      expect.soft(english, state).toEqual([]);
    });
  }
);

test('from the failure to the verdict by keyboard, with an announcement', async ({ lab, page }) => {
  await lab.open([RAISE_ASSERT]);
  await lab.cell(0).locator('.cm-content').focus();
  await page.keyboard.press('Control+Enter');
  await expect(page.locator('.jp-CudaTriage-announcer[aria-live]')).toContainText(ASSERT_HEADLINE);
  await lab.bar.waitFor();
  const tabTo = async (name: string) => {
    for (
      let left = 20;
      (await page.evaluate(() => document.activeElement?.textContent)) !== name;
      left--
    ) {
      expect(left).toBeGreaterThan(0);
      await page.keyboard.press('Tab');
    }
    await page.keyboard.press('Enter');
  };
  await tabTo('Find the real line');
  await expect(lab.button('Restart and replay')).toBeFocused();
  await page.keyboard.press('Enter');
  await lab.expectText('It failed at the same line.');
  await tabTo('Copy report');
  await tabTo('Back');
  await expect(lab.panel).toBeFocused();
});

test(
  'hostile text stays text, and the rules’ words are translated too',
  OWN_PAGE,
  async ({ lab, page, useServer }) => {
    await useServer({});
    await useLanguage(lab, {
      [ASSERT_HEADLINE]: ['Ein falscher Wert'],
      'The request was for %1.': ['%1 wurden verlangt.']
    });
    const hostile = '<img src=x onerror=alert(1)> <a href=//x>link</a> %1';
    await lab.open([RAISE_MEMORY, raises(`CUDA error: device-side assert triggered ${hostile}`)]);
    await lab.run(0);
    await lab.expectText('2.00 GiB wurden verlangt.');
    await lab.run(1);
    await lab.expectText('Ein falscher Wert', hostile);
    await expect(page.locator(OURS).locator('img, a')).toHaveCount(0);
  }
);
