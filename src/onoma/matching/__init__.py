"""Compares names across spellings and scripts.

Two functions serve the layers above. Both take the names' `type`, such as "PER" or "ORG-CO", and without one
ask the classifier.

- `score_pairs(first, second, type="PER")` gives for each pair the probability that both names are one
  party's. It is the same either way round, and does not depend on the other pairs. It is calibrated where
  half of all pairs match and the rest are mostly near misses, such as brothers.
- `likely_pairs(names, type="PER", min_score=0.5)` gives `(i, j, score)` with `i < j`, the surest first, in
  about linear time. The scores are those of `score_pairs`. They are not transitive: "J. Berg" goes with
  both Jan and Jo.

`words.py` reads names, `index.py` finds candidates, and `links.py` scores them with the model in `model.py`.
On those stand `matcher.py`, which searches a list, and `grouping.py`; `tables.py` brings both to tables.
"""

from onoma.matching.pairs import likely_pairs, score_pairs

__all__ = ["likely_pairs", "score_pairs"]
