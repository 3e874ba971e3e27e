"""Cells for the tests of the IPython extension, and a way to see what a kernel prints."""

LOAD = "%load_ext jupyterlab_cuda_triage"
SET_UP = "import torch, simulated_gpu; import torch.nn.functional as F; simulated_gpu.install()"
DATA = (
    "labels = torch.arange(2000) % 3; labels[1234] = 3; "
    "train_ds = torch.utils.data.TensorDataset(torch.randn(2000, 4), labels); "
    "loader = torch.utils.data.DataLoader(train_ds, batch_size=250); "
    "model = torch.nn.Linear(4, 3).cuda()"
)
TRAIN = "for x, y in loader: last = F.cross_entropy(model(x.cuda()), y.cuda()).item()"
ANSWER = "Row 1,234 of `train_ds`"
GUARD = "CUDA Triage guard (class-label)"
RESTART = "CUDA Triage: A restart is needed"


def shown(client, code):
    """What a cell prints on stdout, and then its error. Assertions reach stderr at any time."""
    texts = []

    def note(message):
        content = message["content"]
        if content.get("name") == "stdout":
            texts.append(content["text"])

    reply = client.execute_interactive(code, output_hook=note, stop_on_error=False)["content"]
    error = f"{reply['ename']}: {reply['evalue']}" if reply["status"] != "ok" else ""
    return "".join(texts) + error
