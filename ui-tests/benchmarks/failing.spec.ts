// What the extension costs once something fails.
import { median } from 'simple-statistics';
import { RAISE_ASSERT, RAISE_MEMORY, raises } from '../support/cells.js';
import { RESTART, type Lab } from '../support/lab.js';
import { NO_SERVER_EXTENSION } from '../support/server.js';
import { check, compare, test, whenQuiet } from './pair.js';

const FRAME_MS = 1000 / 60;

/** Runs a cell. Gives the milliseconds from its error message to the paint of `text` in `within`. */
async function timeToPaint(lab: Lab, cell: number, within: string, text: string): Promise<number> {
  await lab.command('notebook:clear-all-cell-outputs');
  await lab.select(cell);
  return lab.page.evaluate(
    ([selector, wanted]) =>
      new Promise<number>(resolve => {
        const kernel = jupyterapp.shell.currentWidget.sessionContext.session!.kernel!;
        let start = 0;
        const onMessage = (_: unknown, { msg }: { msg: { header: { msg_type: string } } }) =>
          (start ||= msg.header.msg_type === 'error' ? performance.now() : 0);
        const look = () => {
          if (start && document.querySelector(selector)?.textContent?.includes(wanted)) {
            kernel.anyMessage.disconnect(onMessage);
            setTimeout(() => resolve(performance.now() - start));
          } else {
            requestAnimationFrame(look);
          }
        };
        kernel.anyMessage.connect(onMessage);
        look();
        void jupyterapp.commands.execute('notebook:run-cell');
      }),
    [within, text] as const
  );
}

/** Until the new process has run a cell. */
function timePlainRestart({ page }: Lab): Promise<number> {
  return page.evaluate(async () => {
    const { sessionContext } = jupyterapp.shell.currentWidget;
    const start = performance.now();
    await sessionContext.restartKernel();
    await sessionContext.session!.kernel!.requestExecute({ code: 'pass' }).done;
    return performance.now() - start;
  });
}

test('from the error to the headline', async ({ lab, stock, useServer }) => {
  await useServer({});
  // Neither is sticky, so each replaces the other's headline.
  const notebook = [RAISE_MEMORY, raises('No CUDA GPUs are available')];
  const headline = (cell: number) =>
    timeToPaint(lab, cell, '.jp-CudaTriage h3', cell ? 'GPU is' : 'ran out of memory');
  await lab.open(notebook);
  await stock.open(notebook);
  const firstUse = await headline(0);
  for (const panel of ['open', 'shut']) {
    const [ours, theirs]: [number[], number[]] = [[], []];
    for (let round = 1; round <= 32; round++) {
      if (panel === 'shut') {
        await lab.closePanel();
      }
      ours.push(await whenQuiet(() => headline(round % 2)));
      theirs.push(
        await whenQuiet(() =>
          timeToPaint(stock, round % 2, '.jp-OutputArea-output', 'RuntimeError')
        )
      );
    }
    const traceback = median(theirs);
    check(
      `Headline to traceback (${traceback.toFixed(0)} ms), with the panel ${panel}`,
      median(ours) / traceback,
      Math.max(2, 1 + FRAME_MS / traceback)
    );
  }
  const restart = await timePlainRestart(stock);
  check(`First headline (${firstUse.toFixed(0)} ms) to a plain restart`, firstUse / restart, 1);
});

/** The kernel has run one cell, which leaves nothing to keep. */
async function timeRestart(lab: Lab, keep = true): Promise<number> {
  await lab.run(0);
  await lab.expectBlocking('off');
  await lab.panel.getByRole('checkbox', { name: 'Keep my variables' }).first().setChecked(keep);
  // From the click until the panel has read the variable back from the new process.
  const time = await lab.button(RESTART).evaluate(async (button: HTMLElement) => {
    const panel = button.closest('.jp-CudaTriage')!;
    const start = performance.now();
    button.click();
    await new Promise(resolve =>
      new MutationObserver((_, observer) => {
        if (panel.textContent.includes('Blocking mode: on')) {
          resolve(observer.disconnect());
        }
      }).observe(panel, { subtree: true, childList: true, characterData: true })
    );
    return performance.now() - start;
  });
  await lab.expectBlocking('on');
  await lab.button('Turn off debug mode').click();
  await lab.answer('Restart now');
  await lab.expectBlocking('off');
  return time;
}

async function compareRestarts(name: string, lab: Lab, stock: Lab, atMost: number): Promise<void> {
  await lab.open([RAISE_ASSERT]);
  await stock.open([RAISE_ASSERT]);
  await compare(
    name,
    atMost,
    () => timeRestart(lab),
    async () => {
      await stock.run(0);
      const time = await timePlainRestart(stock);
      // Both sides restart twice in a round.
      await timePlainRestart(stock);
      return time;
    }
  );
}

test('the restart', async ({ lab, stock, useServer }) => {
  await useServer({});
  await compareRestarts('Restart with variables', lab, stock, 1.1);
});

// This fallback waits out a gateway's stale sockets on purpose, so its cost is only reported.
test('the restart without the server extension', async ({ lab, stock, useServer }) => {
  await useServer({ args: NO_SERVER_EXTENSION });
  await compareRestarts('The same without the server extension', lab, stock, Infinity);
});

test('the restart with nothing to keep', async ({ lab, useServer }) => {
  await useServer({});
  await lab.open([RAISE_ASSERT]);
  await compare(
    'With "Keep my variables" to without it',
    1.1,
    () => timeRestart(lab),
    () => timeRestart(lab, false)
  );
});
