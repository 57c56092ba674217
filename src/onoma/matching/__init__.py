"""Compares names across spellings and scripts.

`words.py` reads names, `index.py` finds candidates, and `links.py` scores them with the model in `model.py`.
On those stand `matcher.py`, which searches a list, `pairs.py` and `grouping.py`; `tables.py` is for tables.
"""
