"""A Learner's head was sized by hand, before a fourth class turned up in the frame."""
# error: "Exception occured in `Recorder`"
# cause: "class-label"
# kind: "label"
# rows: {"df": [50, 51, 120], "dls.train_ds": [50, 51, 120], "learn.dls.train_ds": [50, 51, 120], "to.train": [50, 51, 120], "to": [50, 51, 120]}  # noqa: E501
# value: "3"
# layer: ("learn.model.layers[1][0]", "learn.layers[1][0]")

# %%
import fastai.torch_core
import torch

# fastai asks for its GPU by a bare number, which the simulated one does not take.
fastai.torch_core.default_device = lambda use=-1: torch.device("cuda:0")

# %%
from fastai.tabular.all import *

set_seed(16)
df = pd.DataFrame(
    {
        "soil": np.random.choice(["clay", "loam", "sand"], 200),
        "elevation": np.random.normal(2500, 300, 200),
        "slope": np.random.uniform(0, 40, 200),
        "cover": np.random.choice(["aspen", "fir", "pine"], 200),
    }
)
df.loc[[50, 51, 120], "cover"] = "willow"

# %%
to = TabularPandas(
    df,
    procs=[Categorify, Normalize],
    cat_names=["soil"],
    cont_names=["elevation", "slope"],
    y_names="cover",
    y_block=CategoryBlock(),
    splits=(list(range(160)), list(range(160, 200))),
)
dls = to.dataloaders(bs=32)

# %% fails
learn = tabular_learner(dls, layers=[8], n_out=3, metrics=accuracy)
learn.fit_one_cycle(1, 1e-2)
