"""One bad row in a shuffled loader, and three embeddings of which two have one size."""

import os

import simulated_gpu
import torch
from torch import distributed, nn
from torch.utils.data import DataLoader, DistributedSampler, TensorDataset

if "RANK" in os.environ:
    distributed.init_process_group("gloo")
    distributed.barrier()
simulated_gpu.install()
torch.manual_seed(4)
sizes = [1000, 200, 200]
categories = torch.stack([torch.randint(0, size, (5000,)) for size in sizes], dim=1)
categories[3137, 2] = 200
train_ds = TensorDataset(categories, torch.randn(5000))


class TabularNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.embs = nn.ModuleList(nn.Embedding(size, 4) for size in sizes)
        self.out = nn.Linear(12, 1)

    def forward(self, x):
        parts = [emb(x[:, column]) for column, emb in enumerate(self.embs)]
        return self.out(torch.cat(parts, 1)).squeeze(1)


model = TabularNet().cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
sampler = DistributedSampler(train_ds) if "RANK" in os.environ else None
torch.save({"written by": os.getpid()}, f"checkpoint{os.environ.get('RANK', '')}.pt")
for x, y in DataLoader(train_ds, batch_size=500, shuffle=not sampler, sampler=sampler):
    loss = nn.functional.mse_loss(model(x.cuda()), y.cuda())
    loss.backward()
    optimizer.step()
    print(loss.item())
