"""Small notebooks, each with a device mismatch or a lack of memory, and what must be said of it.

They are the `.txt` files in `explained/`. A notebook starts with `=== name`, then has `key: value`
lines, then cells that each start with `# %%`. Marks at the end of a line say where things are:

- `# made` is the line that the explanation must point to.
- `# replace` is the line that the fix takes the place of, `# before` the one that it goes before,
  and `# wrap` starts the block that it takes the place of.

With the fix in place, the notebook must run to its end.
"""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent / "explained"
MIB = 2**20
PRELUDE = """\
import copy, torch, torch.nn as nn, torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset
device = torch.device("cuda")
def rows(count, width=4, batch_size=4):
    data = TensorDataset(torch.randn(count, width), torch.randint(2, (count,)))
    return DataLoader(data, batch_size=batch_size)
def deep():
    # Small weights, and 4 MiB of activations for 1,024 rows.
    blocks = [layer for _ in range(16) for layer in (nn.Linear(64, 64), nn.ReLU())]
    return nn.Sequential(*blocks, nn.Linear(64, 2))
def wide():
    # 16 MiB of weights.
    return nn.Sequential(*(nn.Linear(512, 512, bias=False) for _ in range(16)))
"""


class Notebook(NamedTuple):
    name: str
    expected: dict
    cells: list

    @property
    def capacity(self):
        return int(self.expected.get("memory", 1024)) * MIB

    def with_fix(self, code):
        """The cells with the fix in place. None where no line is marked for it."""
        block = r"^( *).*# (?:made, )?wrap$(?:\n\1 .*)*"
        line = r"^( *)(.*# (?:made, )?(replace|before))$"

        def put(match):
            kept = f"\n{match[0]}" if match[0].endswith("before") else ""
            return textwrap.indent(code, match[1]) + kept

        cells = [re.sub(block, put, cell, flags=re.M) for cell in self.cells]
        cells = [re.sub(line, put, cell, flags=re.M) for cell in cells]
        return cells if cells != self.cells else None


def read(path):
    _, *parts = re.split(r"^=== (.*)\n", Path(path).read_text(), flags=re.M)
    for name, text in zip(parts[::2], parts[1::2]):
        header, *cells = re.split(r"^# %%\n", text, flags=re.M)
        expected = dict(re.findall(r"^(\w+): (.*)$", header, flags=re.M))
        yield Notebook(name.replace(" ", "-"), expected, [cell.strip() for cell in cells])


NOTEBOOKS = [notebook for path in sorted(FOLDER.glob("*.txt")) for notebook in read(path)]


def check(notebook, told):
    expected = notebook.expected
    if expected["kind"] == "none":
        assert told is None
        return
    assert told, "nothing was explained"
    assert told["kind"] == expected["kind"], told
    assert told["headline"].startswith(expected["headline"]), told
    assert told["confirmed"] == (expected.get("confirmed") != "no"), told
    words = f"{told['headline']} {told['detail']} {told['fix']['text']}"
    assert told["confirmed"] != ("probably" in words.lower()), told
    assert expected.get("says", "") in words, told
    if "code" in expected:
        assert expected["code"] in (told["fix"]["code"] or "none"), told
    marked = re.findall(r"^ *(.*# made.*)$", "\n".join(notebook.cells), flags=re.M)
    assert (told["madeAt"] and told["madeAt"]["source"]) == (marked[-1] if marked else None), told
