import fs from 'node:fs';
import path from 'node:path';
import { RAISE_ASSERT } from '../support/cells.js';
import { expect } from '../support/fixtures.js';
import { freePort } from '../support/server.js';
import { run, test } from './installing.js';

test('Jupyter Kernel Gateway', async ({ lab, useServer, installer }) => {
  const gateway = await useServer({
    python: installer.environment(['jupyter_kernel_gateway', 'ipykernel']),
    command: ({ url, token }) => ({
      args: [
        ...['-m', 'kernel_gateway', '--KernelGatewayApp.ip=127.0.0.1'],
        `--KernelGatewayApp.port=${new URL(url).port}`,
        `--KernelGatewayApp.auth_token=${token}`,
        '--JupyterWebsocketPersonality.list_kernels=True'
      ],
      route: 'api'
    })
  });
  await useServer({
    args: [
      `--gateway-url=${gateway.url.slice(0, -1)}`,
      `--GatewayClient.auth_token=${gateway.token}`
    ]
  });
  await lab.open([`kept = [7]\nopen("remote.pt", "w").write("untrained")\n${RAISE_ASSERT}`]);
  await lab.expectMainJob();
  await lab.expectText('this tab sets it right after each restart');
  expect(await lab.evaluate('kept')).toBe('[7]');
  const weights = gateway.write('contents/remote.pt', 'trained');
  await lab.replay();
  await lab.expectText('It failed at the same line.', 'Files: 1 put back');
  expect(fs.readFileSync(weights, 'utf8')).toBe('trained');
  await lab.replay('Replay on the CPU');
  await lab.expectText('What was tried (3)');
  await expect(lab.button('Copy report')).toHaveClass(/jp-mod-main/);
  await lab.panel.getByText('Other ways to look').click();
  await lab.replay('Replay with the kernel log');
  await lab.expectText('That needs the server extension');
  await lab.command('cuda-triage:show-gpus');
  await lab.expectText('Unknown: this kernel runs on another machine');
});

test('JupyterHub, under its prefix', async ({ lab, useServer, installer, page }) => {
  const python = installer.environment([
    'jupyterhub',
    'jupyterlab',
    installer.distribution('.whl')
  ]);
  const proxy = path.join(installer.folder, 'proxy');
  run('npm', ['install', '--prefix', proxy, 'configurable-http-proxy@4']);
  const [hubPort, proxyPort] = [await freePort(), await freePort()];
  const hub = await useServer({
    python,
    command: server => {
      const config = `
c.JupyterHub.bind_url = "${server.url}site/"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:${hubPort}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:${proxyPort}"
c.ConfigurableHTTPProxy.command = ["${proxy}/node_modules/.bin/configurable-http-proxy"]
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = "${server.token}"
c.Authenticator.allow_all = True
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = "${server.contents}"
c.Spawner.cmd = ["${path.dirname(python)}/jupyterhub-singleuser"]
c.Spawner.args = ["--allow-root", "--LabApp.expose_app_in_browser=True"]
c.Spawner.env_keep = ["PATH", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "CUDA_VISIBLE_DEVICES"]
c.Spawner.http_timeout = 120`;
      const args = ['-m', 'jupyterhub', '-f', server.write('hub.py', config)];
      return { args, route: 'site/hub/health' };
    }
  });
  lab.file = lab.write([RAISE_ASSERT]);
  await page.goto(`${hub.url}site/hub/user-redirect/lab/tree/${lab.file}`);
  await page.getByLabel('Username').fill('test-account');
  await page.getByLabel('Password').fill(hub.token);
  await page.keyboard.press('Enter');
  await page.waitForURL(/site\/user\/test-account\/lab/);
  await lab.ready();
  await lab.expectMainJob();
  expect(await lab.launchValue()).toBe("'1'");
  const route = `${hub.url}site/user/test-account/cuda-triage/kernels/${await lab.kernelId()}/mode`;
  expect((await fetch(route, { redirect: 'manual' })).status).toBe(403);
});
