"""A graph is moved to the GPU whole. The array that the labels came from is still on the host."""
# cause: "class-label"
# kind: "label"
# variable: "node_labels"
# value: "7"
# rows: [12, 45, 46]
# count: 3
# layer: "gcn.gc2"

# %%
import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F

np.random.seed(13)
torch.manual_seed(13)
n = 140
paper_ids = np.random.randint(30, 1_150_000, n)
bag_of_words = (np.random.rand(n, 30) < 0.2).astype(np.float32)
node_labels = np.random.randint(0, 7, n)
node_labels[[12, 45, 46]] = 7
edges = np.random.randint(0, n, (2, 400))

A = np.eye(n, dtype=np.float32)
A[edges[0], edges[1]] = A[edges[1], edges[0]] = 1
A /= A.sum(1, keepdims=True)

# %%
features = torch.from_numpy(bag_of_words).cuda()
adj = torch.from_numpy(A).cuda()
labels = torch.LongTensor(node_labels).cuda()


# %%
class GCN(nn.Module):
    def __init__(self, nfeat, nhid, nclass, dropout):
        super().__init__()
        self.gc1 = nn.Linear(nfeat, nhid)
        self.gc2 = nn.Linear(nhid, nclass)
        self.dropout = dropout

    def forward(self, x, adj):
        x = F.relu(adj @ self.gc1(x))
        x = F.dropout(x, self.dropout, training=self.training)
        return F.log_softmax(adj @ self.gc2(x), dim=1)


gcn = GCN(nfeat=30, nhid=16, nclass=7, dropout=0.5).cuda()
optimizer = torch.optim.Adam(gcn.parameters(), lr=0.01, weight_decay=5e-4)


def train(epoch):
    gcn.train()
    optimizer.zero_grad()
    output = gcn(features, adj)
    loss_train = F.nll_loss(output, labels)
    loss_train.backward()
    optimizer.step()
    print(f"Epoch: {epoch + 1:04d}", f"loss_train: {loss_train.item():.4f}")


# %% fails
for epoch in range(200):
    train(epoch)
