"""The wheel's `cuda-triage` command: it hands the bundled JavaScript to the Node on PATH."""

from __future__ import annotations

import os
import sys

OLDEST_NODE = "20.19"
_BUNDLE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "cuda-triage.mjs")
_CANNOT_RUN = 2
_ADVICE = (
    f"It needs Node.js {OLDEST_NODE} or later on PATH. Get it from https://nodejs.org/en/download,"
    " or with: conda install -c conda-forge nodejs"
)
# An old Node cannot parse the bundle, and would exit with 1, which means "something found".
# Every Node can parse this. Asking for the version first would start Node twice.
_START = f"""(function (bundle, has, needs) {{
  if ((has[0] - needs[0] || has[1] - needs[1]) >= 0) {{
    return new Function('url', 'return import(url)')(require('url').pathToFileURL(bundle).href);
  }}
  console.error('cuda-triage: ' + process.execPath + ' is Node.js ' + has.join('.') +
    ', which is too old. {_ADVICE}');
  process.exitCode = {_CANNOT_RUN};
}})(process.argv.splice(1, 1)[0], process.versions.node.split('.'), '{OLDEST_NODE}'.split('.'))"""


def main() -> int:
    command = ["node", "-e", _START.replace("\n", " "), "--", _BUNDLE, *sys.argv[1:]]
    try:
        if sys.platform == "win32":
            # There, exec returns to the shell at once. Ctrl+C reaches Node by itself.
            import signal
            import subprocess

            signal.signal(signal.SIGINT, lambda *_: None)
            return subprocess.call(command)
        # Node takes this process over, and so its streams, its signals and its exit status.
        os.execvp(command[0], command)
    except OSError as error:
        is_missing = isinstance(error, (FileNotFoundError, NotADirectoryError))
        problem = "was not found" if is_missing else f"did not start ({error.strerror})"
        print(f"cuda-triage: Node.js {problem}. {_ADVICE}", file=sys.stderr)
        return _CANNOT_RUN
