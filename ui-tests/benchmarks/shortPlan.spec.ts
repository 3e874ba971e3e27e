// How much sooner the real line comes when the replay starts from the kept variables.
import { SIMULATED_GPU, training } from '../support/cells.js';
import { check, test, whenQuiet } from './pair.js';

const NOTEBOOK = [
  `import time, numpy as np, pandas as pd\n${SIMULATED_GPU}`,
  [
    '# A sleep stands in for the work of preprocessing.',
    'time.sleep(60)',
    'frame = pd.DataFrame(np.random.default_rng(0).random((2_000_000, 4), dtype="float32"))',
    'features, labels = torch.tensor(frame.values), torch.arange(len(frame)) % 3 + 1',
    'train_ds = torch.utils.data.TensorDataset(features, labels)'
  ].join('\n'),
  training()
];

test('the real line, by the short plan and by the full one', async ({ lab, useServer }) => {
  await useServer({});
  const timeToLine = async (keep: boolean) => {
    await lab.open(NOTEBOOK);
    await lab.runAll();
    return whenQuiet(async () => {
      const start = performance.now();
      await lab.button('Find the real line').click();
      await lab.panel.getByRole('checkbox', { name: 'Keep my variables' }).setChecked(keep);
      await lab.button('Restart and replay').click();
      await lab.panel
        .getByText('The error moved to its real line.', { exact: true })
        .waitFor({ timeout: 200_000 });
      return performance.now() - start;
    });
  };
  const [short, full] = [await timeToLine(true), await timeToLine(false)];
  const seconds = (time: number) => `${(time / 1000).toFixed(1)} s`;
  check(`Short plan (${seconds(short)}) to the full one (${seconds(full)})`, short / full, 1 / 5);
});
