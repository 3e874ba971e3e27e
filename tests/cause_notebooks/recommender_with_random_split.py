"""The table has a row for each distinct film, but the ids have a gap, so the last is too big."""
# cause: "index-range"
# kind: ("id", "index")
# rows: {"train_set": "[i for i, j in enumerate(train_set.indices) if j in (212, 640)]", "full": [212, 640], "ratings": [212, 640]}  # noqa: E501
# value: "97"
# layer: "mf.movie_factors"

# %%
# %matplotlib inline
import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset, random_split
from tqdm.auto import tqdm

np.random.seed(11)
torch.manual_seed(11)
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")

# %%
ratings = pd.DataFrame(
    {
        "userId": np.arange(900) % 120,
        "movieId": np.random.permutation(900) % 60,
        "rating": np.random.randint(1, 11, 900) / 2,
        "timestamp": np.random.randint(964_000_000, 1_500_000_000, 900),
    }
)
ratings.loc[[212, 640], "movieId"] = 97
ratings.head()

# %%
n_users, n_movies = ratings.userId.nunique(), ratings.movieId.nunique()
print(n_users, n_movies)


class MovieLens(Dataset):
    def __init__(self, df):
        self.users = df["userId"].values
        self.movies = df["movieId"].values
        self.ratings = df["rating"].values

    def __len__(self):
        return len(self.users)

    def __getitem__(self, idx):
        return {
            "user": torch.tensor(self.users[idx], dtype=torch.long),
            "movie": torch.tensor(self.movies[idx], dtype=torch.long),
            "rating": torch.tensor(self.ratings[idx], dtype=torch.float),
        }


full = MovieLens(ratings)
train_set, val_set = random_split(full, [0.9, 0.1])
train_loader = DataLoader(train_set, batch_size=128, shuffle=True)
val_loader = DataLoader(val_set, batch_size=128)


# %%
class MF(nn.Module):
    def __init__(self, n_users, n_movies, k=6):
        super().__init__()
        self.user_factors = nn.Embedding(n_users, k)
        self.movie_factors = nn.Embedding(n_movies, k)

    def forward(self, user, movie):
        return (self.user_factors(user) * self.movie_factors(movie)).sum(1)


mf = MF(n_users, n_movies).to(device)
optim = torch.optim.Adam(mf.parameters(), lr=0.01)
mse = nn.MSELoss()

# %% fails
losses = []
for epoch in range(2):
    bar = tqdm(enumerate(train_loader), total=len(train_loader))
    for i, data in bar:
        data = {k: v.to(device) for k, v in data.items()}
        optim.zero_grad()
        pred = mf(data["user"], data["movie"])
        loss = mse(pred, data["rating"])
        loss.backward()
        optim.step()
        losses.append(loss.item())
        bar.set_description(f"loss {np.mean(losses):.3f}")
