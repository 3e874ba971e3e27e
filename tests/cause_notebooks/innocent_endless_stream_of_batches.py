"""Batches come from a generator, which must not be advanced. A queue's pointer never wraps."""
# innocent: True
# cause: "index-range"
# variable: "pairs"
# checked: 160

# %%
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, Dataset
from tqdm.auto import trange

torch.manual_seed(39)


class TwoViews(Dataset):
    def __init__(self, n):
        self.x = torch.randn(n, 10)
        self.synset = torch.randint(1_440_764, 15_075_141, (n,))

    def __len__(self):
        return len(self.x)

    def __getitem__(self, i):
        views = [self.x[i] + 0.1 * torch.randn(10) for _ in range(2)]
        return views, self.synset[i], i


def cycle(dl):
    while True:
        yield from dl


pairs = TwoViews(160)
stream = cycle(DataLoader(pairs, batch_size=32, shuffle=True, drop_last=True))


# %%
class MoCo(nn.Module):
    def __init__(self, dim=6, K=96):
        super().__init__()
        self.encoder = nn.Linear(10, dim)
        self.register_buffer("queue", F.normalize(torch.randn(K, dim)))
        self.ptr = 0

    def forward(self, im_q, im_k):
        q, k = F.normalize(self.encoder(im_q)), F.normalize(self.encoder(im_k)).detach()
        logits = torch.cat([(q * k).sum(1, keepdim=True), q @ self.queue.clone().T], 1) / 0.07
        self.queue[torch.arange(len(k), device=k.device) + self.ptr] = k
        self.ptr += len(k)
        return logits, torch.zeros(len(q), dtype=torch.long, device=q.device)


moco = MoCo().cuda()
opt = torch.optim.SGD(moco.parameters(), 0.03)

# %% fails
for it in (pbar := trange(1000)):
    (a, b), _, index = next(stream)
    loss = F.cross_entropy(*moco(a.cuda(), b.cuda()))
    opt.zero_grad()
    loss.backward()
    opt.step()
    pbar.set_postfix(loss=loss.item())
