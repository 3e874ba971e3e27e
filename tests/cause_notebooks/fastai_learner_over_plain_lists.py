"""The from-scratch way of the fastai book. Two item numbers are past the table."""
# error: "Exception occured in `Recorder`"
# cause: "index-range"
# kind: ("id", "index")
# variable: "dset"
# value: "45"
# rows: [3, 170]
# count: 2
# layer: ("model.item_factors", "learn.model.item_factors")

# %%
import fastai.torch_core
import torch

# fastai asks for its GPU by a bare number, which the simulated one does not take.
fastai.torch_core.default_device = lambda use=-1: torch.device("cuda:0")

# %%
from fastai.tabular.all import *

torch.manual_seed(17)
n_users, n_items = 70, 45
pairs = torch.stack([torch.randint(n_users, (260,)), torch.randint(n_items, (260,))], 1)
pairs[[3, 170], 1] = n_items
scores = torch.randint(1, 6, (260, 1)).float()
dset = list(zip(pairs[:200], scores[:200]))
valid_dset = list(zip(pairs[200:], scores[200:]))
dl = DataLoader(dset, batch_size=50, shuffle=True)
valid_dl = DataLoader(valid_dset, batch_size=50)
dls = DataLoaders(dl, valid_dl).cuda()


# %%
class DotProduct(Module):
    def __init__(self, n_users, n_items, n_factors, y_range=(0, 5.5)):
        self.user_factors = Embedding(n_users, n_factors)
        self.item_factors = Embedding(n_items, n_factors)
        self.y_range = y_range

    def forward(self, x):
        users = self.user_factors(x[:, 0])
        items = self.item_factors(x[:, 1])
        return sigmoid_range((users * items).sum(dim=1, keepdim=True), *self.y_range)


# %% fails
model = DotProduct(n_users, n_items, 5)
learn = Learner(dls, model, loss_func=MSELossFlat())
learn.fit_one_cycle(2, 5e-3, wd=0.1)
