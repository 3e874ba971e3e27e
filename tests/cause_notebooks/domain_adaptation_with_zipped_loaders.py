"""Two loaders are zipped. The second's labels are -1 and unused, and the first has a bad one."""
# cause: "class-label"
# kind: "label"
# variable: "source_ds"
# value: "10"
# rows: [101]
# count: 1
# layer: "label_predictor"

# %%
import itertools

import torch
import torch.nn as nn
from torch.autograd import Function
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(28)
svhn_y = torch.randint(0, 10, (128,))
svhn_y[101] = 10
target_ds = TensorDataset(torch.rand(128, 16), torch.full((128,), -1))
source_ds = TensorDataset(torch.rand(128, 16), svhn_y)
target_dl = DataLoader(target_ds, 32, shuffle=True)
source_dl = DataLoader(source_ds, 32, shuffle=True)


# %%
class ReverseLayerF(Function):
    @staticmethod
    def forward(ctx, x, alpha):
        ctx.alpha = alpha
        return x.view_as(x)

    @staticmethod
    def backward(ctx, grad_output):
        return grad_output.neg() * ctx.alpha, None


feature_extractor = nn.Sequential(nn.Linear(16, 12), nn.ReLU()).cuda()
label_predictor = nn.Linear(12, 10).cuda()
domain_classifier = nn.Linear(12, 2).cuda()
parts = [feature_extractor, label_predictor, domain_classifier]
opt = torch.optim.Adam(itertools.chain(*(p.parameters() for p in parts)))
xent = nn.CrossEntropyLoss()

# %% fails
for epoch in range(5):
    for i, ((xs, ys), (xt, _)) in enumerate(zip(source_dl, target_dl)):
        alpha = (i + epoch * len(source_dl)) / (5 * len(source_dl))
        feats = feature_extractor(torch.cat([xs, xt]).cuda())
        domain = torch.cat([torch.zeros(len(xs)), torch.ones(len(xt))]).long().cuda()
        err_domain = xent(domain_classifier(ReverseLayerF.apply(feats, alpha)), domain)
        err_label = xent(label_predictor(feats[: len(xs)]), ys.cuda())
        opt.zero_grad()
        (err_label + err_domain).backward()
        opt.step()
        print(f"\r{epoch} [{i}] {err_label.item():.3f} {err_domain.item():.3f}", end="")
