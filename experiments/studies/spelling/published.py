"""Figures from Hanneman et al., to show beside ours."""

# Table 2: chrF, Equal and Consistency, by language pair and merges.
SWEEP = {
    "es-en": {
        32_000: (67.4, 0.211, 0.724),
        16_000: (67.9, 0.234, 0.738),
        8_000: (67.1, 0.237, 0.740),
        4_000: (66.4, 0.227, 0.744),
        2_000: (66.4, 0.236, 0.755),
        0: (69.2, 0.299, 0.789),
    },
    "fr-en": {32_000: (62.6, 0.291, 0.737), 0: (62.6, 0.376, 0.803)},
    "he-en": {32_000: (70.7, 0.279, 0.711), 0: (70.7, 0.284, 0.729)},
    "ta-en": {32_000: (48.9, 0.048, 0.660), 0: (54.1, 0.096, 0.728)},
    "en-de": {32_000: (75.6, 0.105, 0.720), 0: (75.2, 0.144, 0.751)},
    "en-ja": {32_000: (62.1, 0.160, 0.584), 0: (59.3, 0.155, 0.628)},
}
# Sections 4.2 and 4.3: Pearson's correlation over 50 systems, for figures 1 and 2.
CORRELATIONS = {
    ("consistency", "pseudo_success"): -0.78,
    ("consistency", "equal"): 0.47,
    ("pseudo_success", "equal"): -0.33,
    ("equal", "ndcg"): 0.96,
    ("consistency", "ndcg"): 0.62,
    ("pseudo_success", "ndcg"): -0.44,
}
