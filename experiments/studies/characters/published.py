"""What Rosales Núñez, Wisniewski and Seddah report for their systems trained on OpenSubtitles."""

# The paper's corpus that each of ours stands for.
COUNTERPARTS = {"Training": "OpenSubs", "Clean": "OpenSubsTest", "PFSMB subset": "PFSMB"}

# Table 1: sentences, tokens, length, type-token ratio, vocabulary and character types.
# Then table 2: divergence, OOV rate and perplexity.
STATISTICS: dict[str, tuple[float, ...]] = {
    "OpenSubs": (9.2e6, 57.7e6, 6.73, 0.18, 2.08e6, 428),
    "OpenSubsTest": (11_000, 66_148, 6.01, 0.23, 15_063, 111, 0.006, 0.76, 62.06),
    "PFSMB": (777, 13_680, 17.6, 0.32, 3_585, 116, 1.563, 12.63, 599.48),
}

# Table 3, by system and whether unknown tokens are replaced: BLEU on each of `BLEU_SETS`.
BLEU_SETS = ("OpenSubsTest", "PFSMB")
ARCHITECTURES = {
    ("bi-LSTM", False): (28.2, 17.1),
    ("bi-LSTM", True): (28.2, 26.1),
    ("Transformer", True): (31.4, 27.5),
    ("charCNN", False): (21.7, 13.3),
    ("charCNN", True): (23.9, 18.6),
    ("char2char", False): (26.3, 23.8),
}
PARAMETERS = {"bi-LSTM": 49e6, "Transformer": 69e6, "charCNN": 65e6, "char2char": 69e6}

# Table 7, by the size of the alphabet. The full one is table 3's char2char.
ALPHABETS = {
    90: (26.6, 23.9),
    85: (26.9, 23.9),
    80: (26.6, 23.9),
    75: (26.3, 24.5),
    70: (26.3, 24.6),
    65: (26.4, 22.7),
}

# Table 8: BLEU on the blind part of PFSMB.
BLIND = {
    "char2char": 17.8,
    "char2char, 75": 18.3,
    "char2char, 70": 18.7,
    "Transformer": 19.0,
    "bi-LSTM": 22.1,
}

# Section 5: the # signs in the translations of PFSMB.
HASH_SIGNS = {"Reference": 345, "char2char": 8, "Transformer": 105}
