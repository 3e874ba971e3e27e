"""Every writer, in a real kernel: to the end of a replay, and with the kernel killed in its middle.

Each overwrites what the first run wrote, old files, and files in a folder that nothing names.
"""

import http.server
import importlib.util
import os
import shutil
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from file_writers import OPTIONAL, UNANNOUNCED, WRITERS, text
from kept_files import LONG_AGO, Kernel, Replay, listed, snapshot

from jupyterlab_cuda_triage.agent import files, records

NAMES = [name for name in WRITERS if importlib.util.find_spec(OPTIONAL.get(name, "os"))]
PLACES = {"fresh": "work/fresh", "old": "work/old", "outside": "outside"}


class Downloads(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(text().encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    server = http.server.HTTPServer(("127.0.0.1", 0), Downloads)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(records.VARIABLE, str(tmp_path_factory.mktemp("state") / "records"))
        yield {
            "DOWNLOADS": f"http://127.0.0.1:{server.server_port}",
            "INPUTS": str(tmp_path_factory.mktemp("inputs")),
            "HF_HUB_OFFLINE": "1",
            "no_proxy": "127.0.0.1",
        }
    server.shutdown()
    server.server_close()


def places_of(name):
    return [place for place in PLACES if place != "outside" or name not in UNANNOUNCED]


def write_all(top, run):
    for name in NAMES:
        folders = [str(top / PLACES[place]) for place in places_of(name)]
        run(f"import file_writers; file_writers.write({name!r}, *{folders!r})")


def replay_all(top, first_run, replay, ending):
    for place, folder in PLACES.items():
        shutil.copytree(first_run, top / folder, symlinks=True, copy_function=shutil.copy)
        for path in (top / folder).rglob("*") if place != "fresh" else ():
            os.utime(path, (LONG_AGO, LONG_AGO))
    before = snapshot(top)
    replay.begin(since=time.time() - 3600)
    write_all(top, replay.step)
    during = snapshot(top)
    if ending == "killed":
        replay.run("keeper.step_began()\nhalf = open('old/pandas_to_csv/table.csv', 'w')")
        replay.kernel.kill()
        replay.wait_for_guardian()
    else:
        replay.put_back()
    report = listed(files.report(replay.id))
    replay.close()
    return SimpleNamespace(before=before, during=during, after=snapshot(top), report=report)


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory, variables):
    """The first run's kernel replays too, so its libraries are wrapped after their import."""
    tops = {ending: tmp_path_factory.mktemp(ending) for ending in ("ended", "killed")}
    first_run = tmp_path_factory.mktemp("first")
    for top in tops.values():
        (top / "work").mkdir()
    used = Replay(tops["ended"] / "work", Kernel, **variables)
    fresh = Replay(tops["killed"] / "work", Kernel, **variables)
    for name in NAMES:
        used.run(f"import file_writers; file_writers.write({name!r}, {str(first_run)!r})")
    return {
        ending: replay_all(tops[ending], first_run, replay, ending)
        for ending, replay in (("ended", used), ("killed", fresh))
    }


def part(found, folder):
    return {path: value for path, value in found.items() if Path(path).is_relative_to(folder)}


# One test, so that the kernels start once however the tests are spread.
@pytest.mark.timeout(400)
def test_every_writers_files_are_back(outcomes, subtests):
    for ending, outcome in outcomes.items():
        for name in NAMES:
            for place in places_of(name):
                with subtests.test(ending=ending, writer=name, place=place):
                    folder = f"{PLACES[place]}/{name}"
                    before = part(outcome.before, folder)
                    changed = (
                        outcome.during.get(path, [0])[0] != before[path][0] for path in before
                    )
                    assert any(changed)
                    assert {path: outcome.after.get(path) for path in before} == before
        with subtests.test(ending=ending):
            assert set(outcome.report) == {"putBack", "created"}
            created = set(outcome.during) - set(outcome.before)
            assert set(outcome.after) - set(outcome.before) == created
