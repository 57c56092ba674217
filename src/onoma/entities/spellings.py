"""Which of a run's names the matcher takes for spellings of one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, combinations

from onoma.entities.name_words import LEGAL_FORMS, script_of
from onoma.text.folding import fold

# They were chosen on the dev splits: benchmarks/linking.py. Within one script, a name that is spelt
# otherwise is more often another's.
_ACROSS_SCRIPTS, _WITHIN_A_SCRIPT = 0.8, 0.96
_RUN_TOGETHER = 0.75  # of the letters of the full name


def groups_of_spellings(names: Sequence[str], kind: str) -> list[list[int]]:
    """Group the positions of the folded names of people, or of bodies. Give the best spellings first."""
    groups = _groups(names, kind)
    # Among dozens of spellings some two are unlike, so a group comes in pieces. Compare their best again.
    if groups and _are_mixed(names):
        pieces = sorted([*groups, *([at] for at in set(range(len(names))).difference(*groups))])
        for first, *rest in _groups([names[piece[0]] for piece in pieces], kind):
            for at in rest:
                pieces[first], pieces[at] = sorted(pieces[first] + pieces[at]), []
        groups = [piece for piece in pieces if len(piece) > 1]
    return groups


def _groups(names: Sequence[str], kind: str) -> list[list[int]]:
    if not (worth := _worth_matching(names, kind)):
        return []
    from onoma.matching.grouping import dedupe
    from onoma.matching.pairs import score_pairs

    proposed = defaultdict[object, list[int]](list)
    least = _WITHIN_A_SCRIPT if kind == "PER" and not _are_mixed(names) else _ACROSS_SCRIPTS
    answers = dedupe([names[at] for at in worth], min_confidence=least, type=kind)
    for at, answer in zip(worth, answers, strict=True):
        proposed[answer.number or -at].append(at)
    pairs = [pair for own in proposed.values() for pair in combinations(own, 2)]
    scores = score_pairs([names[at] for at, _ in pairs], [names[at] for _, at in pairs], kind)
    groups = {at: [at] for pair in pairs for at in pair}
    for (one, other), score in zip(pairs, scores.tolist(), strict=True):
        if groups[one] is not groups[other] and score >= _least_score(names[one], names[other], kind):
            groups.update(dict.fromkeys(joined := groups[one] + groups[other], joined))
    return [sorted(own) for at, own in groups.items() if at == own[0] and len(own) > 1]


def _least_score(name: str, other: str, kind: str) -> float:
    """Give the score from which two names join. Over 1 is never."""
    if kind == "PER" and (" " in name) != (" " in other):  # one word must be the whole name, run together
        shorter, longer = sorted(map(len, fold([name, other], romanised=True)))
        if shorter < _RUN_TOGETHER * longer:
            return 2
    if script_of(name) != script_of(other):
        return _ACROSS_SCRIPTS if " " in name + other else _WITHIN_A_SCRIPT  # one word says little
    if kind == "PER":  # of a word more or less, the linker's rules have already judged
        is_respelt = name.count(" ") == other.count(" ") > 0 or name.replace(" ", "") == other.replace(
            " ", ""
        )
        return _WITHIN_A_SCRIPT if is_respelt else 2
    return _ACROSS_SCRIPTS if _without_legal_form(name) == _without_legal_form(other) else 2


def _worth_matching(names: Sequence[str], kind: str) -> Sequence[int]:
    """Pass over names that are unlike all others, so that most small runs never load the matcher."""
    if _are_mixed(names):
        return range(len(names))
    keys = [_keys(name) if kind == "PER" else {_without_legal_form(name)} for name in names]
    counts = Counter(chain.from_iterable(keys))
    return [at for at, own in enumerate(keys) if any(counts[key] > 1 for key in own)]


def _keys(name: str) -> set[str]:
    """Give what nearly any two spellings of a person share: a surname, a given name, or all their letters."""
    given, _, surname = name.rpartition(" ")
    return {surname, f"{given} {surname[:1]}", "".join(sorted(name)).strip()}


def _are_mixed(names: Sequence[str]) -> bool:
    return len(set(map(script_of, names))) > 1


def _without_legal_form(name: str) -> str:
    return "".join(word for word in name.split(" ") if word not in LEGAL_FORMS and word not in "().")
