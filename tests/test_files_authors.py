"""What someone else changes during a replay is never written over. The test is that someone."""

# ruff: noqa: F811 (the fixtures are imported)
import os
from pathlib import Path

import pytest
from kept_files import LONG_AGO, journal_of, make, snapshot, start, work  # noqa: F401
from live_server import until

from jupyterlab_cuda_triage.agent.files_guardian import NO_LEASES

# Network file systems have no leases.
with_and_without_leases = pytest.mark.parametrize("env", [{}, {NO_LEASES: "1"}], ids=["", "nfs"])
OVERWRITE = "with open('labels.csv', 'w') as file: file.write('replayed')"
BOTH = {"path": "labels.csv", "other": "labels.before-replay.csv", "inPlace": "newer"}


def in_place(path, text):
    path.write_text(text)


def by_rename(path, text):
    path.with_name("editor.tmp").write_text(text)
    path.with_name("editor.tmp").replace(path)


def texts(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@with_and_without_leases
@pytest.mark.parametrize("save", [in_place, by_rename])
def test_an_edit_in_the_cell_that_wrote_the_file(work, start, env, save):
    make(work, {"labels.csv": "earlier"})
    replay = start(**env).begin()
    with replay.long_step(OVERWRITE):
        replay.wait_until_settled("labels.csv")
        save(work / "labels.csv", "mine")
    assert replay.put_back() == {"keptBoth": [BOTH]}
    assert texts(work) == {"labels.csv": "mine", "labels.before-replay.csv": "earlier"}


@with_and_without_leases
def test_an_edit_that_the_replay_then_overwrites_again(work, start, env):
    make(work, {"labels.csv": "earlier", "labels.before-replay.csv": "from last time"})
    replay = start(**env).begin()
    replay.step(OVERWRITE)
    in_place(work / "labels.csv", "mine")
    replay.step(OVERWRITE)
    assert replay.put_back() == {"keptBoth": [{**BOTH, "other": "labels.before-replay-2.csv"}]}
    assert texts(work) == {
        "labels.csv": "mine",
        "labels.before-replay.csv": "from last time",
        "labels.before-replay-2.csv": "earlier",
    }


@with_and_without_leases
@pytest.mark.parametrize("before", [{}, {"labels.csv": "earlier"}], ids=["new", "old"])
def test_an_edit_before_the_replay_first_writes_the_file(work, start, env, before):
    make(work, before)
    replay = start(**env).begin()
    with replay.long_step(after=OVERWRITE):
        in_place(work / "labels.csv", "mine")
    replay.put_back()
    assert texts(work)["labels.csv"] == "mine"


def test_an_edit_to_a_file_that_the_replay_leaves_alone_is_no_news(work, start):
    make(work, {"notes.txt": "earlier", "weights.pt": b"\0"}, old=False)
    replay = start().begin()
    with replay.long_step("waiting = subprocess.Popen(['awk', '1'], stdin=-1)", "waiting.kill()"):
        for text in ("mine", "mine again"):
            in_place(work / "notes.txt", text)
            in_place(work / "weights.pt", f"\0{text}")
    assert replay.put_back() == {}
    assert texts(work) == {"notes.txt": "mine again", "weights.pt": "\0mine again"}


@pytest.mark.parametrize(("env", "save"), [({}, by_rename), ({NO_LEASES: "1"}, in_place)])
def test_an_edit_by_an_unseen_writer_stays_while_a_script_runs(work, start, env, save):
    make(work, {"labels.csv": "earlier", "train.py": "print(flush=True); input()"})
    replay = start(**env).begin()
    script = "s = subprocess.Popen([sys.executable, 'train.py', 'labels.csv'], stdin=-1, stdout=-1)"
    with replay.long_step(f"{script}; s.stdout.readline()", "s.communicate(b'\\n')"):
        save(work / "labels.csv", "mine")
    assert replay.put_back() == {"keptBoth": [BOTH]}
    assert texts(work)["labels.csv"] == "mine"


def test_what_an_unknown_program_probably_wrote_goes_back_and_both_are_kept(work, start):
    make(work, {"labels.csv": "earlier", "same.csv": "same\n", "gone.csv": "earlier"})
    before = snapshot(work)
    replay = start(**{NO_LEASES: "1"}).begin()
    program = 'BEGIN { print "new" > "labels.csv"; print "same" > "same.csv"; system("rm go*") }'
    replay.step(f"subprocess.run(['awk', {program!r}])")
    report = replay.put_back()
    assert snapshot(work) == before
    assert report["putBack"] == ["gone.csv", "labels.csv", "same.csv"]
    (both,) = report["keptBoth"]
    assert (both["path"], both["inPlace"]) == ("labels.csv", "earlier")
    assert Path(both["other"]).read_text() == "new\n"


@with_and_without_leases
def test_a_log_that_another_process_had_open_is_left_alone(work, start, env):
    with open(work / "nohup.out", "w", buffering=1) as log:
        print("earlier", file=log)
        replay = start(**env).begin()
        with replay.long_step(
            "waiting = subprocess.Popen(['awk', '1'], stdin=-1)", "waiting.kill()"
        ):
            print("more", file=log)
        assert replay.put_back() == {}
    assert texts(work) == {"nohup.out": "earlier\nmore\n"}


def test_an_edit_to_a_file_that_the_replay_still_has_open(work, start):
    make(work, dict.fromkeys(["labels.csv", "train.log", "edited.log"], "earlier"))
    replay = start().begin()
    opened = "logs = [open(name, 'w') for name in os.listdir()]"
    with replay.long_step(f"{opened}; [print(1, file=log, flush=True) for log in logs]"):
        in_place(work / "edited.log", "mine")
    with open(work / "labels.csv", "a", buffering=1) as shared:
        print("mine", file=shared)
        report = replay.put_back()
    edited, labels = report["keptBoth"]
    assert (edited["inPlace"], Path(edited["other"]).read_text()) == ("earlier", "mine")
    assert labels == BOTH
    replay.run("for log in logs: print('after the end', file=log, flush=True)")
    assert texts(work)["train.log"] == texts(work)["edited.log"] == "earlierafter the end\n"


def test_the_users_own_cell_between_steps(work, start):
    make(work, {"labels.csv": "earlier", "other.csv": "earlier", "gone.csv": "earlier"})
    replay = start().begin()
    replay.step(OVERWRITE)
    replay.run(OVERWRITE.replace("replayed", "mine"))
    replay.run("os.system('echo mine > other.csv'); os.remove('gone.csv')")
    replay.step("pass")
    assert replay.put_back() == {"keptBoth": [BOTH]}
    assert texts(work) == {
        "labels.csv": "mine",
        "labels.before-replay.csv": "earlier",
        "other.csv": "mine\n",
    }


def test_what_the_user_deletes_or_renames_does_not_come_back(work, start):
    make(work, {"gone.csv": "deleted", "old name.csv": "renamed"})
    replay = start().begin()
    with replay.long_step():
        (work / "gone.csv").unlink()
        (work / "old name.csv").rename(work / "new name.csv")
    report = replay.put_back()
    assert texts(work) == {"new name.csv": "renamed"}
    (deleted,) = report.pop("deleted")
    assert (deleted["path"], Path(deleted["copy"]).read_text()) == ("gone.csv", "deleted")
    assert report == {}


def test_an_edit_after_the_kernel_and_its_guardian_have_died(work, start):
    make(work, {"labels.csv": "earlier", "train.log": "earlier", "model.pt": "earlier"})
    replay = start().begin()
    replay.step(f"{OVERWRITE}\nlog = open('train.log', 'w'); model = open('model.pt', 'w')")
    replay.run("keeper.step_began()")
    replay.kill_guardian()
    replay.kernel.kill()
    in_place(work / "labels.csv", "mine")
    # The replay had this one open, so only the time tells that it was not the writer.
    died = (replay.record / "heartbeat").stat().st_mtime
    until(lambda: in_place(work / "train.log", "mine") or os.stat(work / "train.log")[9] > died + 2)
    report = replay.report()
    assert report["putBack"] == ["model.pt"]
    assert [both["path"] for both in report["keptBoth"]] == ["labels.csv", "train.log"]
    assert texts(work) == {
        **{"labels.csv": "mine", "labels.before-replay.csv": "earlier", "model.pt": "earlier"},
        **{"train.log": "mine", "train.before-replay.log": "earlier"},
    }


@with_and_without_leases
def test_autosave_is_neither_reverted_nor_listed(work, start, env):
    saved = ["a.ipynb", ".ipynb_checkpoints/a-checkpoint.ipynb", ".jupyter_ystore.db"]
    make(work, dict.fromkeys([*saved, "old/b.ipynb", ".~c.txt"], "earlier"), old=False)
    replay = start(**env).begin(since=LONG_AGO)
    waiting = "waiting = subprocess.Popen(['awk', '1'], stdin=-1); shutil.rmtree('old')"
    with replay.long_step(waiting, "waiting.kill()"):
        make(work, dict.fromkeys([*saved, "Untitled.ipynb", ".~a.ipynb"], "autosaved"), old=False)
        (work / ".~c.txt").unlink()
    assert replay.put_back() == {"putBack": ["old/b.ipynb"]}
    assert {(work / name).read_text() for name in saved} == {"autosaved"}


def wait_until_seen(replay, path):
    """Until the guardian has noted the version that is there now."""
    version = [str(path), path.stat().st_mtime_ns]

    def noted():
        return [[e["path"], e["state"][2]] for e in journal_of(replay.record) if "path" in e]

    until(lambda: version in noted())


def test_two_replays_in_one_folder_each_put_back_their_own(work, start):
    make(work, {"one.txt": "earlier", "two.txt": "earlier"})
    before = snapshot(work)
    one, two = start().begin(), start().begin()
    with one.long_step(), two.long_step():
        one.run("with open('one.txt', 'w') as file: file.write('one')")
        two.run("with open('two.txt', 'w') as file: file.write('two')")
    wait_until_seen(two, work / "one.txt")
    assert one.put_back() == {"putBack": ["one.txt"]}
    assert two.put_back() == {"putBack": ["two.txt"]}
    assert snapshot(work) == before


@pytest.mark.parametrize("undo", [in_place, by_rename])
def test_an_edit_that_is_undone_stays_undone(work, start, undo):
    make(work, {"labels.csv": "earlier"})
    replay = start().begin()
    replay.step(OVERWRITE)
    replay.wait_until_settled("labels.csv")
    by_rename(work / "labels.csv", "a mistake")
    replay.step(OVERWRITE)
    replay.wait_until_settled("labels.csv")
    undo(work / "labels.csv", "earlier")
    (both,) = replay.put_back()["keptBoth"]
    assert texts(work) == {"labels.csv": "earlier"}
    assert (both["inPlace"], Path(both["other"]).read_text()) == ("earlier", "a mistake")
