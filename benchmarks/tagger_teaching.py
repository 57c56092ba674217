"""What teaching the shipped tagger gains, and what it costs elsewhere.

python benchmarks/tagger_teaching.py SHARED [--split dev]

A corpus of your own may stand for SHARED, and gives the first table. Tune with `--split dev` only.
"""

import gc
import time
from dataclasses import replace
from itertools import cycle, islice
from random import Random
from statistics import fmean

from inputs import parser_with_data
from measuring import cpu_seconds, print_table

from onoma import Tagger, read_corpus
from onoma.evaluation.tagger.evaluation import evaluate_tagger, names_in_corpus
from onoma.formats.corpora import Corpus
from onoma.tagging.inputs import as_corpus
from onoma.text.tags import spans_to_tags

UNSEEN = ("conll2002-nl", "kpwr-pl", "doccano-pa")  # by the shipped tagger, its encoder and the large model
OTHERS = ("worldwide-en", "uner-ewt-en", "conll2002-nl")
SIZES = (100, 300, 1000)
DRAWS = 5
USUAL_TYPES = ["PER", "ORG", "LOC"]
# Model-written. Unlike MultiCoNER's, these sentences have capitals, brands and unlabelled names.
DRUGS = "aspirin Lipitor metformin Zoloft warfarin Prozac ibuprofen Xanax insulin Humira morphine".split()
OTHER_DRUGS = "naproxen Plavix heparin Valium tramadol Ambien losartan Lyrica".split()
FRAMES = [
    "Dr. Helen Marsh prescribed _ for the pain .",
    "_ was approved by the FDA in 2004 .",
    "She stopped taking _ after a week in Boston .",
    "Pfizer sells _ in Canada and Mexico .",
    "Side effects of _ include nausea .",
    "A dose of 20 mg _ was started at Mercy Hospital .",
    "John Carter takes _ for his blood pressure .",
]
SHIPS = "Aurora,Sea Falcon,Nordic Star,Maria Elena,Endeavour,Blue Marlin,Kestrel,Pacific Dawn".split(",")
OTHER_SHIPS = "Arctic Rose,Valiant,Golden Horizon,Santa Clara,Orion,Morning Glory,Baltic Queen".split(",")
SHIP_FRAMES = [
    "The tanker _ docked in Rotterdam on Monday .",
    "Tom Baker boarded the _ at dawn .",
    "The _ sailed from Hull with nine crew .",
    "The owners of the _ owe money .",
    "A fire broke out aboard the _ .",
]
SHIPPED = Tagger.load(threads=1)


def f1(tagger, corpus, types):
    return 100 * evaluate_tagger(tagger, corpus, types=types).levels[0].overall.f1


def drawn(sentences, count, seed):
    return [replace(own, starts_document=True) for own in Random(seed).sample(sentences, count)]


def sizes(corpora, elsewhere=None):
    """Means over the draws: of all types, and in brackets of those that the shipped tagger has too."""
    rows = []
    for name, (train, test) in corpora.items():
        types = test.types()
        known = sorted(set(names_in_corpus(SHIPPED.types_, types, {}).values()).intersection(types))

        def scores(taggers, test=test, choices=(types, known)):
            means = [fmean(f1(tagger, test, own) for tagger in taggers) for own in choices if own]
            return f"{means[0]:.1f}" + "".join(f" ({mean:.1f})" for mean in means[1:])

        for size in [size for size in SIZES if size <= len(train.sentences)] or [len(train.sentences)]:
            draws = [drawn(train.sentences, size, seed) for seed in range(DRAWS)]
            started = time.process_time()
            taught = [SHIPPED.teach(draw) for draw in draws]
            seconds = (time.process_time() - started) / DRAWS
            afresh = [Tagger(threads=1).fit(draw) for draw in draws]
            rows.append([name, f"{size:,}", *map(scores, ([SHIPPED], afresh, taught)), f"{seconds:.1f}"])
            if elsewhere:
                rows[-1].append(f"{fmean(f1(own, elsewhere, USUAL_TYPES) for own in taught):.1f}")
    header = ["Corpus", "Sentences", "Shipped", "Afresh", "Taught", "CPU seconds"]
    print_table([*header, *(["Taught, on English news"] if elsewhere else [])], rows)


def made_up(label, frames, names, count):
    sentences = []
    for frame, name in islice(zip(cycle(frames), cycle(names)), count):
        tokens = frame.replace("_", name.capitalize() if frame[0] == "_" else name).split()
        at = frame.split().index("_")
        sentences.append((tokens, spans_to_tags([(at, at + len(name.split()), label)], len(tokens))))
    return sentences


def new_label(read, split):
    """Fifty sentences that mark only a new label."""
    medical = read("multiconer2-en", "train")
    medical = medical.relabel(dict.fromkeys(medical.types(), "") | {"Medication/Vaccine": "DRUG"})
    real = [sentence for sentence in medical.sentences if "B-DRUG" in sentence.tags[0]]
    Random(0).shuffle(real)
    others = [read(folder, split) for folder in OTHERS]
    rows = [["Nothing", "", *(f"{f1(SHIPPED, corpus, USUAL_TYPES):.1f}" for corpus in others), ""]]
    for name, label, train, test in [
        ("multiconer2-en", "DRUG", real[:50], real[50:]),
        (
            "Made-up drugs",
            "DRUG",
            made_up("DRUG", FRAMES, DRUGS, 50),
            made_up("DRUG", FRAMES, OTHER_DRUGS, 56),
        ),
        (
            "Made-up ships",
            "SHIP",
            made_up("SHIP", SHIP_FRAMES, SHIPS, 50),
            made_up("SHIP", SHIP_FRAMES, OTHER_SHIPS, 35),
        ),
    ]:
        tagger = SHIPPED.teach(train)
        found = sum(levels[0].count(f"B-{label}") for levels in tagger.tag_corpus(others[0]))
        tokens = sum(len(sentence.tokens) for sentence in others[0].sentences)
        kept = [f"{f1(tagger, corpus, USUAL_TYPES):.1f}" for corpus in others]
        rows.append(
            [name, f"{f1(tagger, as_corpus(test), [label]):.1f}", *kept, f"{1000 * found / tokens:.1f}"]
        )
    print_table(["Taught", "New label", *OTHERS, "Answers in 1,000 tokens of news"], rows)


def corrections(corpus):
    """Three sentences that the shipped tagger gets wrong, twenty times over."""
    corpus = corpus.relabel({"MISC": "", "PRO": ""})
    answers = SHIPPED.only(USUAL_TYPES).tag_tokens([sentence.tokens for sentence in corpus.sentences])
    wrong = [own for own, tags in zip(corpus.sentences, answers, strict=True) if tags != own.tags[0]]
    mended, changes, before = [], [], f1(SHIPPED, corpus, USUAL_TYPES)
    for seed in range(20):
        three = [replace(own, is_corrected=True) for own in drawn(wrong, 3, seed)]
        tagger = SHIPPED.teach(three)
        mended += [tagger.tag_tokens([own.tokens]) == own.tags[:1] for own in three]
        changes.append(f1(tagger, corpus, USUAL_TYPES) - before)
    spread = (f"{change:+.1f}" for change in (fmean(changes), min(changes)))
    print_table(
        ["Sentences then right", "Mean change of F1", "Worst"], [[f"{sum(mended)} of {len(mended)}", *spread]]
    )


def speed(train):
    texts = [" ".join(sentence.tokens) for sentence in train.sentences]
    taggers = (SHIPPED, SHIPPED.teach(drawn(train.sentences, SIZES[-1], 0)))
    gc.freeze()  # or collecting would go through the corpora in some rounds and not in others
    rounds = [[cpu_seconds(list, tagger.tag_many(texts)) for tagger in taggers] for _ in range(5)]
    shipped, taught = map(min, zip(*rounds, strict=True))
    print(f"The taught tagger tags raw text at {shipped / taught:.0%} of the shipped one's speed.")


def main():
    parser = parser_with_data(__doc__, "labelled text")
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    arguments = parser.parse_args()
    data = arguments.data

    def read(folder, split):
        return Corpus(read_corpus(data.corpus(folder, split)).sentences)

    corpora = {name: (read(name, "train"), read(name, arguments.split)) for name in data.corpora(*UNSEEN)}
    if data.is_own:
        return sizes(corpora)
    news = read(OTHERS[0], arguments.split)
    sizes(corpora, news)
    new_label(read, arguments.split)
    corrections(news)
    speed(corpora[UNSEEN[0]][0])


if __name__ == "__main__":
    main()
