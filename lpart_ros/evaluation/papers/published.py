"""The papers' Tables 1: mean accuracy in percent, by data set, model and share of labels."""

LPART_RATES = (0.001, 0.005, 0.01, 0.05)
LPART = {
    "mnist": {
        "fam": (46.2, 71.8, 79.5, 90.2),
        "labelled-only": (46.5, 70.9, 79.8, 90.1),
        "lpart": (94.2, 95.0, 95.3, 96.2),
    },
    "svhn": {
        "fam": (48.1, 60.5, 63.6, 70.6),
        "labelled-only": (48.8, 59.4, 63.4, 70.8),
        "lpart": (73.7, 74.5, 74.8, 76.0),
    },
    "cifar10": {
        "fam": (33.0, 38.8, 40.3, 41.9),
        "labelled-only": (30.9, 37.1, 38.6, 42.6),
        "lpart": (39.5, 42.4, 42.8, 44.1),
    },
    "nsynth": {
        "fam": (46.8, 67.2, 73.6, 84.3),
        "labelled-only": (48.3, 68.3, 74.0, 84.4),
        "lpart": (63.1, 85.2, 87.6, 90.0),
    },
}
NSYNTH_NOTES = 12_678
"""The length of the paper's NSynth stream. A shorter one gets the same number of labels."""

ARLET_RATES = (0.1, 0.05, 0.01)
ARLET = {
    "svhn": {
        "classifier": (22.7, 20.7, 16.6),
        "vae-glart": (20.2, 18.8, 16.4),
        "arlet": (22.3, 20.5, 17.3),
    },
    "fashion-mnist": {
        "classifier": (58.0, 52.0, 41.9),
        "vae-glart": (70.8, 70.1, 67.7),
        "arlet": (70.8, 69.2, 66.1),
    },
    "cifar10": {
        "classifier": (18.0, 14.8, 13.1),
        "vae-glart": (22.8, 21.5, 16.7),
        "arlet": (22.1, 20.7, 17.1),
    },
}
