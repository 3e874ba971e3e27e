import { spawn, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { expect } from '@playwright/test';
import { python, root } from '../../scripts/setup.js';

export interface ServerOptions {
  args?: string[];
  env?: Record<string, string>;
  /** The Python module to run, and the interpreter to run it with. */
  module?: string;
  python?: string;
  /** For a program that is no Jupyter server: all of its arguments, and a route that it answers. */
  command?: (server: Server) => { args: string[]; route: string };
}

export const NO_SERVER_EXTENSION = [
  "--ServerApp.jpserver_extensions={'jupyterlab_cuda_triage': False, 'jupyterlab': True}"
];

let blocksTried = 0;

/** The first port of a block that no running server has. tests/own_ports.py says why. */
export async function freePort(): Promise<number> {
  const worker = Number(process.env.TEST_PARALLEL_INDEX ?? 0) % 3;
  for (;;) {
    const port = 26_000 + (worker * 20 + (blocksTried++ % 20)) * 100;
    const probe = net.createServer().listen(port, '127.0.0.1');
    if (await once(probe, 'listening').catch(() => null)) {
      await new Promise(resolve => probe.close(resolve));
      return port;
    }
  }
}

/** A real Jupyter server on loopback, with folders of its own. It sees no GPU. */
export class Server {
  readonly token = randomUUID();
  readonly folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cuda-triage-'));
  readonly contents = path.join(this.folder, 'contents');
  url = '';
  private process: ChildProcess | undefined;

  constructor(private readonly options: ServerOptions = {}) {
    fs.mkdirSync(this.contents);
    this.write(
      'config/lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings',
      '{"fetchNews": "false", "checkForUpdates": false}'
    );
  }

  write(file: string, content: string | Buffer): string {
    const target = path.join(this.folder, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, content);
    return target;
  }

  async start(): Promise<this> {
    const { env } = this.options;
    this.url ||= `http://127.0.0.1:${await freePort()}/`;
    this.write(
      'config/jupyter_server_config.py',
      `import runpy\nrunpy.run_path(${JSON.stringify(path.join(root, 'tests/own_ports.py'))})["keep_kernels_after"](${new URL(this.url).port})`
    );
    const command = this.options.command?.(this) ?? { args: this.serverArgs(), route: 'api' };
    const log = fs.openSync(path.join(this.folder, 'server.log'), 'a');
    this.process = spawn(this.options.python ?? python, command.args, {
      cwd: this.contents,
      stdio: ['ignore', log, log],
      env: {
        ...process.env,
        CUDA_LAUNCH_BLOCKING: undefined,
        CUDA_VISIBLE_DEVICES: '',
        OMP_NUM_THREADS: '1',
        PYTHONPATH: [path.join(root, 'examples'), path.join(root, 'tests')].join(path.delimiter),
        JUPYTER_CONFIG_DIR: path.join(this.folder, 'config'),
        JUPYTER_DATA_DIR: path.join(this.folder, 'data'),
        IPYTHONDIR: path.join(this.folder, 'ipython'),
        CUDA_TRIAGE_RECORDS: path.join(this.folder, 'records'),
        ...env
      }
    });
    await expect
      .poll(
        () =>
          this.call('GET', command.route).then(
            r => r.ok,
            () => false
          ),
        { timeout: 60_000, intervals: [100] }
      )
      .toBe(true);
    return this;
  }

  private serverArgs(): string[] {
    const { args = [], module = 'jupyterlab' } = this.options;
    return [
      ...['-m', module, '--no-browser', '--allow-root', '--ip=127.0.0.1'],
      `--port=${new URL(this.url).port}`,
      '--ServerApp.port_retries=0',
      // A kernel that dies in its first seconds would get new ports, which JupyterLab can miss.
      '--KernelRestarter.random_ports_until_alive=False',
      `--IdentityProvider.token=${this.token}`,
      '--LabApp.expose_app_in_browser=True',
      '--LabApp.extension_manager=readonly',
      '--LanguageServerManager.autodetect=False',
      '--JupyterNotebookApp.expose_app_in_browser=True',
      ...args
    ];
  }

  call(method: string, route: string, body?: unknown): Promise<Response> {
    const headers = { Authorization: `token ${this.token}` };
    return fetch(this.url + route, { method, headers, body: JSON.stringify(body) });
  }

  /** `wrapper` is shell code that runs before the kernel, and `startup` an IPython startup file. */
  addKernelspec(spec: {
    wrapper?: string;
    startup?: string;
    env?: Record<string, string>;
    python?: string;
    language?: string;
  }): string {
    const name = randomUUID();
    const kernel = [spec.python ?? python, '-m', 'ipykernel_launcher', '-f', '{connection_file}'];
    const argv = spec.wrapper
      ? ['sh', '-c', `${spec.wrapper}\nexec "$@"`, 'sh', ...kernel]
      : kernel;
    this.write(`${name}/profile_default/startup/start.py`, spec.startup ?? '');
    const env = { IPYTHONDIR: path.join(this.folder, name), ...spec.env };
    const json = { argv, env, display_name: 'Test kernel', language: spec.language ?? 'python' };
    this.write(`data/kernels/${name}/kernel.json`, JSON.stringify(json));
    return name;
  }

  async shutDownKernels(): Promise<void> {
    const kernels = (await (await this.call('GET', 'api/kernels')).json()) as { id: string }[];
    await Promise.all(kernels.map(({ id }) => this.call('DELETE', `api/kernels/${id}`)));
  }

  async stop(): Promise<void> {
    if (this.process?.exitCode === null && this.process.signalCode === null) {
      this.process.kill();
      // Jupyter Server never exits if the signal comes in the middle of a kernel's restart.
      const force = setTimeout(() => this.process!.kill('SIGKILL'), 20_000);
      await once(this.process, 'exit');
      clearTimeout(force);
    }
  }

  async dispose(): Promise<void> {
    await this.stop();
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}
