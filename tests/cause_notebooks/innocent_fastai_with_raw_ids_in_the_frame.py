"""Checked before the run. The frame holds raw ids and gaps, which fastai's own steps encode."""
# innocent: True
# checked: (96, 120)

# %%
import fastai.torch_core
import torch

# fastai asks for its GPU by a bare number, which the simulated one does not take.
fastai.torch_core.default_device = lambda use=-1: torch.device("cuda:0")

# %%
from fastai.tabular.all import *

set_seed(38)
loans = pd.DataFrame(
    {
        "branch": np.random.choice([1040, 2210, 9001], 120),
        "zip": np.random.choice([10115, 80331, 50667, 20095], 120),
        "income": np.random.lognormal(10, 1, 120),
        "grade": np.random.choice([10, 20, 30], 120),
    }
)
loans.loc[::9, "income"] = np.nan
loans["income"] = loans.income.fillna(loans.income.median())
loans.loc[::11, "zip"] = np.nan

# %%
dls = TabularDataLoaders.from_df(
    loans,
    procs=[Categorify, Normalize],
    cat_names=["branch", "zip"],
    cont_names=["income"],
    y_names="grade",
    y_block=CategoryBlock(),
    valid_idx=list(range(96, 120)),
    bs=48,
)
learn = tabular_learner(dls, layers=[6])

# %% later
learn.fit(1)
