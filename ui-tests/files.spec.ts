// A replay costs no file and no output. tests/ has every writer, and these have the whole path.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { RAISE_ASSERT, SIMULATED_GPU, waitsFor, whenBlocking } from './support/cells.js';
import { expect, OWN_PAGE, test } from './support/fixtures.js';

const TRAINER = `import os, time, transformers
config = transformers.BertConfig(num_hidden_layers=1, num_attention_heads=2, hidden_size=8, intermediate_size=8, vocab_size=20, num_labels=3)
rows = [{"input_ids": [1, 5 + n % 3, 2], "labels": n % 3} for n in range(35)]

class WaitsInReplay(transformers.TrainerCallback):
    def on_save(self, args, state, control, **_):
        if os.environ.get("CUDA_LAUNCH_BLOCKING") and state.global_step == 30:
            print("waiting", flush=True)
            time.sleep(600)

sft_trainer = transformers.Trainer(
    transformers.BertForSequenceClassification(config),
    transformers.TrainingArguments("sft", per_device_train_batch_size=1, num_train_epochs=1, save_steps=5, save_total_limit=2, seed=os.getpid(), report_to=[], disable_tqdm=True),
    train_dataset=rows,
    callbacks=[WaitsInReplay()],
)`;

function digests(folder: string): Record<string, string> {
  const files = fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter(name => fs.statSync(path.join(folder, name)).isFile());
  const digest = (name: string) =>
    createHash('sha256')
      .update(fs.readFileSync(path.join(folder, name)))
      .digest('hex');
  return Object.fromEntries(files.map(name => [name, digest(name)]));
}

test('a Trainer’s checkpoints are as they were after a replay is stopped', async ({ lab }) => {
  test.slow();
  await lab.open([
    SIMULATED_GPU,
    TRAINER,
    'sft_trainer.train()\nprint("final accuracy 0.93")',
    'sft_trainer.predict([{"input_ids": [1, 99, 2], "labels": 0}])'
  ]);
  await lab.runAll();
  const folder = path.join(lab.server.contents, 'sft');
  expect(fs.readdirSync(folder).sort()).toEqual(['checkpoint-30', 'checkpoint-35']);
  const [trained, finished] = [digests(folder), (await lab.cells())[2]];

  await lab.button('Find the real line').click();
  await lab.planEverything();
  await lab.expectText(/That needs .*KiB of disk space/);
  await lab.button('Restart and replay').click();
  await expect(lab.cell(2).locator('.jp-CudaTriageReplayOutput')).toContainText('waiting', {
    timeout: 200_000
  });
  expect(digests(folder)).not.toMatchObject(trained);
  await lab.button('Stop').click();
  await lab.expectText('stopped at step 3 of 4', 'The kernel is half run');
  expect(digests(folder)).toMatchObject(trained);
  expect((await lab.cells())[2]).toEqual(finished);
  await lab.panel.getByText(/^Files: \d+ put back/).click();
  await expect(lab.panel.getByText('sft/checkpoint-35').first()).toBeVisible();
});

test('a crash puts the files back, but for one that the user has changed meanwhile', async ({
  lab
}) => {
  const writes = 'for name in ("crash.pt", "crash.csv"): open(name, "w").write("from the cell")';
  await lab.open([writes, whenBlocking(`${waitsFor('crash')}\nos.abort()`), RAISE_ASSERT]);
  await lab.runAll();
  const weights = lab.server.write('contents/crash.pt', 'trained');
  const labels = lab.server.write('contents/crash.csv', 'corrected');
  await lab.replayEverything();
  await expect(lab.cell(1).locator('.jp-OutputArea')).toContainText('waiting');
  fs.writeFileSync(labels, 'corrected again');
  lab.server.write('contents/crash', '');
  await lab.dialog.getByRole('button').last().click();
  await lab.expectText('signal SIGABRT', /crash\.csv was changed meanwhile/);
  const other = await lab.panel
    .getByRole('listitem')
    .filter({ hasText: 'meanwhile' })
    .locator('code')
    .last()
    .innerText();
  expect(
    [weights, labels, path.resolve(lab.server.contents, other)].map(file =>
      fs.readFileSync(file, 'utf8')
    )
  ).toEqual(['trained', 'corrected again', 'corrected']);
});

test(
  'a server that is restarted in mid-replay costs no file, and the panel says how it ended',
  OWN_PAGE,
  async ({ lab, useServer }) => {
    const server = await useServer({});
    const writes = 'open("weights.pt", "w").write("untrained")';
    await lab.open([`${writes}\n${whenBlocking(waitsFor('never'))}`, RAISE_ASSERT]);
    await lab.runAll();
    const weights = server.write('contents/weights.pt', 'trained');
    await lab.replayEverything();
    await expect(lab.cell(0).locator('.jp-OutputArea')).toContainText('waiting');
    await lab.untilLayoutIsSaved();
    const url = lab.page.url();
    await lab.page.goto('about:blank');
    await server.stop();
    await expect.poll(() => fs.readFileSync(weights, 'utf8')).toBe('trained');
    await server.start();
    await lab.page.goto(`${url.replace(/\?.*/, '')}?token=${server.token}`);
    await lab.button('See what happened').click();
    await lab.expectText('cut short at step 1 of 2', 'Reported at cell 2', 'Files: 1 put back');
  }
);

test('a kill from outside cuts a replay short, and the fault is still the one to look for', async ({
  lab
}) => {
  const kills = whenBlocking('os.system(f"kill -9 {os.getpid()}")');
  await lab.open(['device = "cuda"', kills, RAISE_ASSERT]);
  await lab.runAll();
  await lab.replayEverything();
  await lab.dialog.getByRole('button').last().click();
  await lab.expectText('cut short at step 2 of 3', 'Reported at cell 3');
  await expect(lab.button('Find the real line')).toBeEnabled();
});

test(
  'without room for the copies, the plan says so and waits for a choice',
  OWN_PAGE,
  async ({ lab, useServer }) => {
    // The other tests' plans would count this file. It is sparse, and takes no room itself.
    await useServer({});
    const writes = 'import shutil\nopen("huge.bin", "w").truncate(2 * shutil.disk_usage(".").free)';
    await lab.open([writes, RAISE_ASSERT]);
    await lab.runAll();
    await lab.button('Find the real line').click();
    await lab.planEverything();
    await lab.expectText(/Keeping your files needs .* Make room/);
    await expect(lab.button('Restart and replay')).toBeDisabled();
    await lab.panel.getByLabel('Replay anyway').check();
    await lab.button('Restart and replay').click();
    await lab.expectText('It failed at the same line.');
  }
);
