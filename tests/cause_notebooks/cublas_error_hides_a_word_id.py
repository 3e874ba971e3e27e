"""The table has no row for the unknown word, and the fault surfaces as an error of cuBLAS."""
# cublas: True
# error: "CUBLAS_STATUS_NOT_INITIALIZED"
# cause: "index-range"
# assertion_seen: False
# kind: ("id", "index")
# rows: {"train_data": [66, 201], "padded": [66, 201]}
# value: "150"
# layer: "net.embed"

# %%
import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

np.random.seed(21)
torch.manual_seed(21)
word2idx = {f"w{i}": i for i in range(150)}
UNK = len(word2idx)
tweets = [[f"w{j}" for j in np.random.randint(1, 150, np.random.randint(3, 9))] for _ in range(256)]
tweets[66][1] = tweets[201][0] = "covfefe"

padded = np.zeros((len(tweets), 10), dtype=int)
for i, row in enumerate(tweets):
    padded[i, -len(row) :] = [word2idx.get(w, UNK) for w in row]
sentiment = np.random.randint(0, 2, len(tweets))
train_data = TensorDataset(torch.from_numpy(padded), torch.from_numpy(sentiment))
train_loader = DataLoader(train_data, shuffle=True, batch_size=32)
train_on_gpu = torch.cuda.is_available()


# %%
class SentimentRNN(nn.Module):
    def __init__(self, vocab_size, hidden_dim=8):
        super().__init__()
        self.hidden_dim = hidden_dim
        self.embed = nn.Embedding(vocab_size, 6)
        self.rnn = nn.GRU(6, hidden_dim, batch_first=True)
        self.fc = nn.Linear(hidden_dim, 1)
        self.sig = nn.Sigmoid()

    def forward(self, x, hidden):
        out, hidden = self.rnn(self.embed(x.long()), hidden)
        return self.sig(self.fc(out[:, -1])), hidden

    def init_hidden(self, batch_size):
        weight = next(self.parameters()).data
        return weight.new_zeros(1, batch_size, self.hidden_dim)


net = SentimentRNN(len(word2idx))
criterion = nn.BCELoss()
optimizer = torch.optim.Adam(net.parameters(), lr=0.001)

# %% fails
counter = 0
if train_on_gpu:
    net.cuda()
for e in range(4):
    h = net.init_hidden(32)
    for inputs, labels in train_loader:
        counter += 1
        if train_on_gpu:
            inputs, labels = inputs.cuda(), labels.cuda()
        h = h.data
        net.zero_grad()
        output, h = net(inputs, h)
        loss = criterion(output.squeeze(), labels.float())
        loss.backward()
        optimizer.step()
        if counter % 4 == 0:
            print(f"Epoch: {e + 1}/4...", f"Loss: {loss.item():.6f}...")
