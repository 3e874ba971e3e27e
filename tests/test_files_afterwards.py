"""The user goes on working in the replay's kernel, with its handles and beside what it created."""

# ruff: noqa: F811 (the fixtures are imported)
import gzip
import os
import sqlite3

from kept_files import LONG_AGO, Kernel, make, snapshot, start, work  # noqa: F401


def database_at(path):
    with sqlite3.connect(path) as database:
        database.execute("create table trials (a)")
    database.close()


def trials_in(path):
    database = sqlite3.connect(path)
    rows = database.execute("select a from trials").fetchall()
    database.close()
    return rows


def test_handles_go_on_writing_after_what_was_put_back(work, start):
    names = ["train.log", "results.csv", "untouched.csv", "emptied.txt", "raw.bin", "linked.txt"]
    make(work, dict.fromkeys(names, "earlier\n"))
    os.link(work / "linked.txt", work / "other name.txt")
    before, inode = snapshot(work), (work / "untouched.csv").stat().st_ino
    replay = start(kind=Kernel).begin()
    replay.step(
        "import logging\n"
        "logging.basicConfig(filename='train.log', format='%(message)s', force=True)\n"
        "logging.warning('replayed')\n"
        "texts = [open(n, 'a') for n in ('results.csv', 'untouched.csv')]\n"
        "texts += [open(n, 'w') for n in ('emptied.txt', 'linked.txt', 'new.txt')]\n"
        "print('replayed', file=texts[0], flush=True)\n"
        "for each in texts: print('unflushed', file=each)\n"
        "raw = open('raw.bin', 'wb'); raw.write(b'unflushed')"
    )
    changed = sorted({*names, "other name.txt"} - {"untouched.csv"})
    assert replay.put_back() == {"putBack": changed, "created": ["new.txt"]}
    replay.run("for each in [*texts, raw]: each.flush()")
    assert {name: snapshot(work)[name] for name in before} == before
    assert (work / "untouched.csv").stat().st_ino == inode
    replay.run(
        "logging.warning('later'); raw.write(b'later\\n'); raw.close()\n"
        "for each in texts: print('later', file=each); each.close()"
    )
    assert {(work / name).read_text() for name in before} == {"earlier\nlater\n"}
    assert (work / "new.txt").read_text() == "unflushed\nlater\n"


def test_a_handle_follows_a_renamed_file_back(work, start):
    make(work, {"a.log": "earlier\n"})
    replay = start().begin()
    replay.step("log = open('a.log', 'a'); log.write('unflushed'); os.rename('a.log', 'b.log')")
    assert replay.put_back() == {"putBack": ["a.log"]}
    replay.run("log.write('later'); log.close()")
    assert {path.name: path.read_text() for path in work.iterdir()} == {"a.log": "earlier\nlater"}


def test_handles_that_cannot_follow_are_named_and_do_no_harm(work, start):
    make(work, {"log.gz": gzip.compress(b"earlier"), "features.dat": "earlier", "both": "earlier"})
    make(work, {"native": "earlier"})
    for name in ("written.db", "uncommitted.db", "read.db"):
        database_at(work / name)
    before = snapshot(work)
    replay = start().begin()
    replay.step(
        "import gzip, mmap, sqlite3\n"
        "packed = gzip.open('log.gz', 'wt'); packed.write('replayed')\n"
        "with open('features.dat', 'r+b') as file: mapped = mmap.mmap(file.fileno(), 0)\n"
        "mapped[:1] = b'x'\n"
        "both = open('both', 'r+'); both.write('unflushed')\n"
        "native = os.open('native', os.O_WRONLY | os.O_TRUNC)\n"
        "names = ('written', 'uncommitted', 'read', 'new')\n"
        "written, uncommitted, read, new = (sqlite3.connect(f'{n}.db') for n in names)\n"
        "for each in (written, uncommitted): each.execute('insert into trials values (1)')\n"
        "written.commit(); read.execute('select * from trials').fetchall()\n"
        "new.execute('create table trials (a)')"
    )
    stale = ["both", "features.dat", "log.gz", "native", "uncommitted.db", "written.db"]
    assert replay.put_back()["toReopen"] == stale
    replay.run("for each in (packed, mapped, both, written, uncommitted): each.close()")
    assert {name: snapshot(work)[name] for name in before} == before
    replay.run("for d in (read, new): d.execute('insert into trials values (2)'); d.commit()")
    assert trials_in(work / "read.db") == trials_in(work / "new.db") == [(2,)]


def test_moving_handles_runs_no_code_of_the_users_and_drops_nothing_of_theirs(work, start):
    make(work, dict.fromkeys(["wrapped", "theirs"], "earlier\n"))
    replay = start().begin()
    replay.step(
        "import gc, io; gc.disable(); ran = []\n"
        "class Mine(io.TextIOWrapper):\n"
        "    def flush(self): ran.append('flush')\n"
        "    def __del__(self): ran.append('collected')\n"
        "mine = Mine(open('wrapped', 'wb')); mine.cycle = mine; del mine\n"
        "open('theirs', 'a').close()"
    )
    replay.run("theirs = open('theirs', 'a'); theirs.write('mine')")
    assert replay.put_back() == {"putBack": ["wrapped"], "toReopen": ["wrapped"]}
    assert replay.run("theirs.close()", "ran") == []
    assert (work / "theirs").read_text() == "earlier\nmine"


def test_what_the_replay_created_is_older_than_the_users_files(work, start):
    make(work, {"runs/epoch-9.pt": "earlier", "runs/30/model": "30", "runs/35/model": "35"})
    for age, name in enumerate(["30", "35"]):
        os.utime(work / "runs" / name, (LONG_AGO + age, LONG_AGO + age))
    replay = start().begin()
    replay.step(
        "for name in 'cab': open(f'runs/{name}.pt', 'w').close(); time.sleep(0.02)\n"
        "os.mkdir('runs/5'); time.sleep(0.02); open('runs/5/model', 'w').close()\n"
        "open('runs/30/model', 'w').close(); os.link('runs/epoch-9.pt', 'runs/link')\n"
        "open('runs/edited', 'w').close()"
    )
    make(work, {"runs/mine": "mine", "runs/edited": "mine"}, old=False)
    replay.put_back()
    times = {str(p.relative_to(work / "runs")): p.stat().st_mtime for p in work.glob("runs/**/*")}
    older = sorted((name for name in times if times[name] < LONG_AGO), key=times.get)
    assert older == ["c.pt", "a.pt", "b.pt", "5", "5/model"]
    assert [times[name] - LONG_AGO for name in ("epoch-9.pt", "30", "35")] == [0, 0, 1]


TRAINER = """
import torch, transformers
class Model(torch.nn.Linear):
    def forward(self, x): return {"loss": super().forward(x).sum()}
def train(steps, **options):
    arguments = transformers.TrainingArguments(
        "out", max_steps=steps, save_steps=5, save_total_limit=2, use_cpu=True, report_to=[],
        disable_tqdm=True,
    )
    data = [{"x": torch.ones(1)}] * 8
    transformers.Trainer(Model(1, 1), arguments, train_dataset=data).train(**options)
"""


def test_a_resumed_trainer_rotates_the_replays_checkpoints_out_first(work, start):
    def checkpoints():
        return sorted(int(path.name.split("-")[1]) for path in work.glob("out/checkpoint-*"))

    replay = start(HF_HUB_OFFLINE="1")
    replay.run(f"{TRAINER}\ntrain(35)")
    # Within a second of each other, checkpoints are sorted by their numbers.
    for step in checkpoints():
        os.utime(work / f"out/checkpoint-{step}", (LONG_AGO + step, LONG_AGO + step))
    replay.begin().step("train(15)")
    replay.put_back()
    assert checkpoints() == [10, 15, 30, 35]
    replay.run("train(40, resume_from_checkpoint=True)")
    assert checkpoints() == [35, 40]
