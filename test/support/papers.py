"""The papers' algorithms, line by line and slowly, with the departures of docs/methods.md."""

import math
from collections import Counter

import numpy as np


def norm(vector):
    return np.abs(vector).sum()


class Paper:
    def __init__(self, settings):
        self.s = settings
        self.q = []  # q_j(y)
        self.has_label = []

    def create_density(self):
        self.q.append(Counter())
        self.has_label.append(False)

    def count(self, j, y):
        if not self.has_label[j]:  # Departure: the first real label replaces what was lent.
            self.q[j], self.has_label[j] = Counter(), True
        self.q[j][y] += 1

    def propagate(self, active):
        """LPART, Eq. 5."""
        if len(active) <= 1:
            return
        delta, old = self.s.propagation_rate, [Counter(q) for q in self.q]
        for k in active:
            if self.has_label[k]:
                continue
            others = sum((old[j] for j in active if j != k), Counter())
            new = Counter()
            for share, density in ((delta, others), (1 - delta, old[k])):
                for y in +density:  # Departure: a term with no mass adds nothing.
                    new[y] += share * density[y] / density.total() / self.s.discount
            self.q[k] = new

    def winner(self, x, among):
        """The active node with the highest choice; as a departure, else the best match."""
        rated = {j: self.rate(x, j) for j in among}
        active = [j for j in among if rated[j][1] >= self.s.vigilance]
        if active:
            return max(active, key=lambda j: rated[j][0]), True
        return max(among, key=lambda j: self.rate(x, j, ranked=True), default=-1), False

    def predict(self, x):
        """Return the winner, then Eq. 6, 7 and 8 for the best node that has a density."""
        nodes = range(len(self.q))
        node, _ = self.winner(x, nodes)
        j, resonates = self.winner(x, [j for j in nodes if self.q[j].total() > 0])
        if j < 0:
            return node, {}, 0, 1
        p = {y: q / self.q[j].total() for y, q in (+self.q[j]).items()}
        u1 = -sum(share * math.log(share) for share in p.values())
        u2 = 1 - math.tanh(self.s.sensitivity * self.q[j].total()) if resonates else 1
        return node, p, u1, u2


class PaperLpart(Paper):
    def __init__(self, settings):
        super().__init__(settings)
        self.w = []

    def rate(self, r, j, ranked=False):
        """Eq. 3."""
        i = np.concatenate([r, 1 - r])
        t = norm(np.minimum(i, self.w[j])) / (self.s.choice + norm(self.w[j]))
        v = norm(np.minimum(i, self.w[j])) / norm(i)
        return v if ranked else (t, v)

    def learn(self, r, y):
        """Algorithm 1."""
        i = np.concatenate([r, 1 - r])
        active, t = [], {}
        for j in range(len(self.w)):
            t[j], v = self.rate(r, j)
            if v >= self.s.vigilance:
                if y is not None:
                    self.count(j, y)
                active.append(j)
        if active:
            self.propagate(active)
            winner, beta = max(active, key=t.get), self.s.learning_rate
            self.w[winner] = beta * np.minimum(i, self.w[winner]) + (1 - beta) * self.w[winner]
        else:
            self.w.append(i)
            self.create_density()
            if y is not None:
                self.count(len(self.w) - 1, y)


class PaperGlart(Paper):
    def __init__(self, settings):
        super().__init__(settings)
        self.n, self.mean, self.variance = [], [], []

    def rate(self, r, j, ranked=False):
        """Gaussian ARTMAP's choice and match, the match taken per dimension."""
        floor = self.s.initial_deviation * self.s.deviation_floor
        sigma = np.maximum(np.sqrt(self.variance[j]), floor)
        squares = (((r - self.mean[j]) / sigma) ** 2).sum()
        posterior = self.n[j] / sum(self.n) * math.exp(-squares / 2) / sigma.prod()
        return -squares if ranked else (posterior, math.exp(-squares / 2 / len(r)))

    def active(self, r):
        return [j for j in range(len(self.n)) if self.rate(r, j)[1] >= self.s.vigilance]

    def learn(self, r, y):
        """Section 2. Departure: the label counts after its sample has been learnt."""
        if active := self.active(r):
            self.propagate(active)
            j, _ = self.winner(r, active)
            self.n[j] += 1
            n = self.n[j]
            self.mean[j] = (1 - 1 / n) * self.mean[j] + r / n
            self.variance[j] = (1 - 1 / n) * self.variance[j] + (self.mean[j] - r) ** 2 / n
        else:
            self.n.append(1)
            self.mean.append(r)
            self.variance.append(np.full(len(r), self.s.initial_deviation**2))
            self.create_density()
        if y is not None:
            active = self.active(r)
            self.count(self.winner(r, active)[0], y)
            self.propagate(active)
