"""What is read from a command line."""

import os

import pytest
from kept_files import make

from jupyterlab_cuda_triage.agent.files_shell import Reading


@pytest.mark.parametrize(
    ("line", "kind", "written", "targets"),
    [
        ("ls -l data | head -3 && nvidia-smi # rm a.csv", None, "", ""),
        ("cat a.csv 2>&1 >> 'my log' 2>err", "known", "my log,err", ""),
        ("rm -rf data/* {a,b}.csv", "known", "", "data/x.jpg,a.csv,b.csv"),
        ("rm -rf $UNSET/ $UNSET/*", "known", "", ""),
        ("OUT=data; for n in 1 2; do rm ${OUT}/$n.jpg; done", "known", "", "data/x.jpg"),
        ("cd data && sudo rm x.jpg", "known", "", "data/x.jpg"),
        ("bash -lc 'mv a.csv data'", "known", "", "a.csv,data/a.csv"),
        ("cp -r data/. copy; cp -t data a.csv", "known", "copy/x.jpg,data/a.csv", ""),
        ("sed s/a/b/ a.csv; gzip -c a.csv", "known", "", ""),
        ("wget -q http://localhost/b --output-document=a.csv", "program", "a.csv", ""),
        ("wget -qO- http://localhost/a.csv; curl http://localhost/a.csv", "program", "", ""),
        ("wget -c -P data http://localhost/x.jpg?v=1", "program", "data/x.jpg", ""),
        ("curl -sLO http://localhost/a.csv", "program", "a.csv", ""),
        ("find data -name '*.jpg' -delete", "program", "", "data/x.jpg"),
        ("find data -size 0 -exec rm {} +", "program", "", "data"),
        (
            "rsync -a data/ copy; rsync -a --delete a.csv data",
            "program",
            "",
            "copy/x.jpg,data/a.csv",
        ),
        ("chmod +x a.csv data; zip -r all data", "known", "", "a.csv,all.zip"),
        ("tar czf all.tar.gz data", "program", "all.tar.gz", ""),
        ("CUDA_VISIBLE_DEVICES=0 python3 train.py --data=data", "python", "", ""),
        ("make clean; echo it's unbalanced", "program", "", ""),
    ],
)
def test_the_paths_that_a_line_changes(tmp_path, line, kind, written, targets):
    make(tmp_path, {"a.csv": "", "data/x.jpg": ""})
    reading = Reading(str(tmp_path), {})
    reading.script(line)

    def names(paths):
        return ",".join(os.path.relpath(path, tmp_path) for path in paths)

    assert (reading.kind, names(reading.written), names(reading.targets)) == (
        kind,
        written,
        targets,
    )
