#!/usr/bin/env node
import { parseArgs } from 'node:util';
import { diagnoseInput } from './cli/input.js';
import { formatFindings, printable, printableJson } from './cli/format.js';
import { toFinding } from './diagnosis/finding.js';

/** The bundler fills it in, since the wheel has no package.json beside the command. */
declare const PACKAGE_VERSION: string;

const USAGE = `Usage: cuda-triage [--json] FILE...

Explains the CUDA failures in logs and in .ipynb notebooks. "-" reads standard input.

  --json     print one line of JSON for each input
  --help     print this text
  --version  print the version

Exit status: 0 nothing found, 1 something found, 2 an input could not be read.`;

const Status = { clean: 0, found: 1, unreadable: 2 };

async function report(file: string, json: boolean): Promise<number> {
  try {
    const found = await diagnoseInput(file);
    console.log(
      json ? printableJson({ file, findings: found.map(toFinding) }) : formatFindings(file, found)
    );
    return found.length ? Status.found : Status.clean;
  } catch (failure) {
    const error = (failure as Error).message;
    if (json) {
      console.log(printableJson({ file, findings: [], error }));
    } else {
      console.error(printable(`cuda-triage: ${file}: ${error}`));
    }
    return Status.unreadable;
  }
}

async function main(): Promise<number> {
  const flag = { type: 'boolean' } as const;
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { json: flag, help: { ...flag, short: 'h' }, version: flag }
  });
  if (values.help) {
    console.log(USAGE);
    return Status.clean;
  }
  if (values.version) {
    console.log(PACKAGE_VERSION);
    return Status.clean;
  }
  if (!positionals.length) {
    throw new Error('name a file, or "-" for standard input');
  }
  let status = Status.clean;
  for (const file of positionals) {
    status = Math.max(status, await report(file, values.json ?? false));
  }
  return status;
}

// A reader such as `head` may stop listening. The inputs are still read, for the exit status.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') {
    console.error(`cuda-triage: the output could not be written: ${error.message}`);
    process.exit(Status.unreadable);
  }
});
process.stderr.on('error', () => undefined);

process.exitCode = await main().catch((error: Error) => {
  console.error(`cuda-triage: ${printable(error.message)}\n\n${USAGE}`);
  return Status.unreadable;
});
