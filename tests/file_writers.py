"""Real writers, in a module, so that no cell's text shows what they write.

Each takes its own folder, and writes something else each time.
"""

import ctypes
import io
import logging
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import threading
import urllib.request
import uuid
import zipfile
from pathlib import Path

WRITERS = {}
# These need a file lease or a copy made in advance, so only a surveyed folder is in reach.
UNANNOUNCED = set()
# Writers whose library is not in requirements-dev.txt, and that library.
OPTIONAL = {}


def writer(function=None, *, unannounced=False, needs=None):
    if not function:
        return lambda function: writer(function, unannounced=unannounced, needs=needs)
    WRITERS[function.__name__] = function
    if unannounced:
        UNANNOUNCED.add(function.__name__)
    if needs:
        OPTIONAL[function.__name__] = needs
    return function


def text():
    return uuid.uuid4().hex


def numbers():
    import numpy

    return numpy.random.default_rng().random((8, 8), dtype="float32")


def frame():
    import pandas

    return pandas.DataFrame(numbers(), columns=list("abcdefgh"))


def table():
    import pyarrow

    return pyarrow.table({"a": numbers()[0]})


def layer():
    import torch

    torch.manual_seed(uuid.uuid4().int % 2**32)
    return torch.nn.Linear(4, 3)


def shell(line):
    sys.modules["IPython"].get_ipython().system(line)


def url(name="labels.csv"):
    return f"{os.environ['DOWNLOADS']}/{name}"


def elsewhere(name, content):
    """A file that the writer only reads."""
    path = Path(os.environ["INPUTS"], text(), name)
    path.parent.mkdir(parents=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def an_archive():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("data/labels.csv", text())
    return elsewhere("data.zip", content.getvalue())


@writer
def hugging_face_trainer(folder):
    import transformers

    sizes = {"hidden_size": 8, "intermediate_size": 8, "vocab_size": 20, "num_labels": 3}
    config = transformers.BertConfig(num_hidden_layers=1, num_attention_heads=2, **sizes)
    layer()
    model = transformers.BertForSequenceClassification(config)
    rows = [{"input_ids": [1, 5 + label, 2], "labels": label} for label in [0, 1, 2, 1]]
    options = transformers.TrainingArguments(
        folder,
        per_device_train_batch_size=1,
        num_train_epochs=1,
        save_steps=1,
        save_total_limit=2,
        report_to=[],
    )
    transformers.Trainer(model, options, train_dataset=rows).train()


@writer
def lightning_trainer(folder):
    import lightning
    import torch

    class Model(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.layer = layer()

        def training_step(self, batch):
            return self.layer(batch).sum()

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters())

    saver = lightning.pytorch.callbacks.ModelCheckpoint(
        folder, save_last=True, enable_version_counter=False
    )
    trainer = lightning.Trainer(default_root_dir=folder, max_epochs=2, callbacks=[saver])
    trainer.fit(Model(), torch.utils.data.DataLoader(torch.rand(4, 4), batch_size=2))


@writer(needs="fastai")
def fastai_save_model_callback(folder):
    import torch
    from fastai.basics import DataLoaders, Learner
    from fastai.callback.tracker import SaveModelCallback

    rows = [(torch.rand(4), torch.rand(3)) for _ in range(4)]
    loaders = DataLoaders.from_dsets(rows, rows, bs=2, num_workers=0)
    Learner(loaders, layer(), torch.nn.MSELoss(), path=folder).fit(2, cbs=SaveModelCallback())


@writer
def urlretrieve(folder):
    urllib.request.urlretrieve(url(), folder / "labels.csv")


@writer
def wget(folder):
    shell(f"wget -qO {folder}/labels.csv {url()}")


@writer
def curl(folder):
    shell(f"cd {folder} && curl -s -o labels.csv {url()}")


@writer
def python_script(folder):
    script = elsewhere(
        "train.py",
        "import os, pathlib, uuid, safetensors.numpy, numpy\n"
        f"folder = pathlib.Path({str(folder)!r})\n"
        "(folder / 'log.txt').write_text(uuid.uuid4().hex)\n"
        "safetensors.numpy.save_file({'a': numpy.random.rand(4)}, folder / 'model.safetensors')\n"
        "(folder / 'flag').unlink() if (folder / 'flag').exists() else (folder / 'flag').touch()",
    )
    shell(f"{sys.executable} {script}")


@writer
def zip_file(folder):
    with zipfile.ZipFile(folder / "results.zip", "w") as archive:
        archive.writestr("a", text())


@writer
def tar_file(folder):
    with tarfile.open(folder / "results.tar.gz", "w:gz") as archive:
        archive.add(elsewhere("a", text()), "a")


@writer
def logging_basic_config(folder):
    # The handler stays open, as it does in a notebook.
    logging.basicConfig(filename=folder / "train.log", filemode="w", force=True)
    logging.getLogger().handlers[0].handle(logging.makeLogRecord({"msg": text()}))


@writer
def numpy_memmap(folder):
    import numpy

    path = folder / "features.dat"
    mapped = numpy.memmap(path, "float32", "r+" if path.exists() else "w+", shape=(8, 8))
    mapped[:] = numbers()
    mapped.flush()


@writer
def unpack_archive(folder):
    shutil.unpack_archive(an_archive(), folder)


@writer
def path_replace(folder):
    (folder / "new.tmp").write_text(text())
    (folder / "new.tmp").replace(folder / "state.json")


@writer
def numpy_save(folder):
    import numpy

    numpy.save(folder / "features", numbers())


@writer
def numpy_tofile(folder):
    numbers().tofile(folder / "features.bin")


@writer
def pandas_to_csv(folder):
    frame().to_csv(folder / "table.csv")


@writer
def pandas_to_parquet(folder):
    frame().to_parquet(folder / "table.parquet")


@writer
def joblib_dump(folder):
    import joblib

    joblib.dump(numbers(), folder / "model.joblib")


@writer
def matplotlib_savefig(folder):
    from matplotlib.figure import Figure

    figure = Figure((1, 1))
    figure.figimage(numbers())
    figure.savefig(folder / "loss.png")


@writer
def pillow_save(folder):
    from PIL import Image

    Image.fromarray((numbers() * 255).astype("uint8")).save(folder / "sample.png")


@writer
def safetensors_save_file(folder):
    from safetensors.torch import save_file

    save_file(layer().state_dict(), folder / "model.safetensors")


@writer
def torch_save(folder):
    import torch

    torch.save(layer().state_dict(), folder / "model.pt")


@writer
def torch_jit_save(folder):
    import torch

    torch.jit.save(torch.jit.script(layer()), folder / "scripted.pt")
    torch.jit.trace(layer(), torch.rand(4)).save(str(folder / "traced.pt"))


@writer
def pyarrow_writers(folder):
    import pyarrow.csv
    import pyarrow.dataset
    import pyarrow.feather
    import pyarrow.parquet

    pyarrow.parquet.write_table(table(), folder / "table.parquet")
    pyarrow.feather.write_feather(table(), str(folder / "table.feather"))
    pyarrow.csv.write_csv(table(), folder / "table.csv")
    pyarrow.dataset.write_dataset(
        table(), folder / "parts", format="parquet", existing_data_behavior="delete_matching"
    )
    with pyarrow.ipc.new_file(str(folder / "table.arrow"), table().schema) as arrow:
        arrow.write(table())


@writer
def h5py_file(folder):
    import h5py

    with h5py.File(folder / "features.h5", "a") as file:
        file[text()] = numbers()


@writer
def tokenizer_save(folder):
    from tokenizers import Tokenizer, models

    Tokenizer(models.WordLevel({text(): 0}, "?")).save(str(folder / "tokenizer.json"))


@writer
def sqlite(folder):
    database = sqlite3.connect(folder / "study.db")
    database.execute(f"create table t{text()} (a)")
    database.close()


@writer
def shell_redirect(folder):
    shell(f"echo {text()} > {folder}/a.txt; echo {text()} | tee -a {folder}/b.txt")


@writer
def shell_remove_and_make_again(folder):
    shell(f"cd {folder}; rm -rf runs/* && mkdir -p runs/{text()} && echo {text()} > runs/last")


@writer
def shell_copy_move_and_edit(folder):
    shell(f"cp {elsewhere('copied', text())} {folder}; mv {elsewhere('a', text())} {folder}/moved")
    shell(f"cd {folder}; test -e edited || echo a > edited")
    shell(f"sed -i s/$/{text()}/ {folder}/edited")


@writer
def shell_unzip(folder):
    shell(f"unzip -qo {an_archive()} -d {folder}")


@writer
def shell_tar(folder):
    member = elsewhere("labels.csv", text())
    shell(f"tar czf {member}.tgz -C {member.parent} labels.csv")
    shell(f"tar -xzf {member}.tgz -C {folder}")


@writer
def shell_script(folder):
    script = elsewhere("prepare.sh", f'OUT="$1"\nrm -f "$OUT"/*.csv\necho a > "$OUT/{text()}.csv"')
    shell(f"bash {script} {folder}")


@writer
def bash_magic(folder):
    cell = f"cd {folder}\necho {text()} > from-bash.txt\n"
    sys.modules["IPython"].get_ipython().run_cell_magic("bash", "", cell)


@writer
def os_system_and_subprocess(folder):
    os.system(f"echo {text()} >> {folder}/system.txt")
    subprocess.run(["cp", elsewhere("a", text()), "run.txt"], cwd=folder, check=True)


@writer
def thread(folder):
    worker = threading.Thread(target=(folder / "metrics.txt").write_text, args=[text()])
    worker.start()
    worker.join()


@writer
def data_loader_worker(folder):
    import torch

    class Cached:
        def __len__(self):
            return 2

        def __getitem__(self, index):
            torch.save(text(), folder / f"{index}.pt")
            return (folder / "shared.txt").write_text(text())

    list(torch.utils.data.DataLoader(Cached(), num_workers=2, multiprocessing_context="fork"))


@writer(unannounced=True)
def unknown_native_code(folder):
    libc = ctypes.CDLL(None)
    descriptor = libc.creat(bytes(folder / "index.txt"), 0o644)
    libc.write(descriptor, text().encode(), 32)
    libc.close(descriptor)


@writer(unannounced=True)
def unknown_program(folder):
    program = elsewhere("write.awk", f'BEGIN {{ print "{text()}" > "{folder}/out.txt" }}')
    shell(f"awk -f {program}")


@writer(needs="cv2")
def opencv_imwrite(folder):
    import cv2

    cv2.imwrite(str(folder / "sample.png"), (numbers() * 255).astype("uint8"))


@writer(needs="polars")
def polars_writers(folder):
    import polars

    polars.DataFrame(numbers()).write_csv(folder / "table.csv")
    polars.DataFrame(numbers()).write_parquet(folder / "table.parquet")
    polars.DataFrame(numbers()).write_ipc(folder / "table.arrow")


@writer(needs="faiss")
def faiss_write_index(folder):
    import faiss

    index = faiss.IndexFlatL2(8)
    index.add(numbers())
    faiss.write_index(index, str(folder / "vectors.index"))


@writer(needs="xgboost")
def xgboost_save_model(folder):
    import xgboost

    xgboost.train({}, xgboost.DMatrix(numbers(), numbers()[0]), 1).save_model(folder / "model.json")


@writer(needs="lightgbm")
def lightgbm_save_model(folder):
    import lightgbm

    lightgbm.train({}, lightgbm.Dataset(numbers(), numbers()[0]), 1).save_model(
        folder / "model.txt"
    )


def write(name, *tops):
    for top in tops:
        folder = Path(top, name).absolute()
        folder.mkdir(exist_ok=True)
        WRITERS[name](folder)
