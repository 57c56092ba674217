"""How much of people's names `onoma mask` hides, and how much of what it hides is people's names.

python benchmarks/masking.py SHARED [--split dev] [--large]

A corpus of your own may stand for SHARED.

Each document's tokens are joined by spaces and masked as raw text, and a corpus is one run. Where it
marks no documents, each sentence is one. Tokens without a letter do not count, and one counts as hidden only
if all its letters are.
"""

from itertools import chain

import numpy as np
from inputs import parser_with_data
from measuring import print_table
from tagger import CORPORA

from onoma import Masker, read_corpus, tag
from onoma.entities.name_words import is_person
from onoma.masking.masker import BLOCK


def documents_of(corpus):
    documents = list(corpus.documents())
    return documents if len(documents) > 1 else [[sentence] for sentence in corpus.sentences]


def blocked_out(text, large):
    """What hiding only the spans of `onoma tag` would give."""
    letters = list(text)
    for span in tag(text, types=["PER"], large=large):
        letters[span.start : span.end] = BLOCK * len(span.text)
    return "".join(letters)


def counts(documents, masked):
    people = hidden = both = 0
    for document, text in zip(documents, masked, strict=True):
        tags = chain.from_iterable(sentence.tags[0] for sentence in document)
        at = 0
        for sentence in document:
            for token, own_tag in zip(sentence.tokens, tags, strict=False):
                shown, at = text[at : at + len(token)], at + len(token) + 1
                if any(map(str.isalpha, token)):
                    is_name, is_hidden = is_person(own_tag[2:]), BLOCK in shown
                    people += is_name
                    hidden += is_hidden
                    both += is_name and not any(map(str.isalpha, shown.removesuffix("'s")))
            at += 1
    return np.array([people, hidden, both])


def measure(corpus, large):
    documents = documents_of(corpus)
    texts = ["\n\n".join(" ".join(sentence.tokens) for sentence in document) for document in documents]
    ours = counts(documents, Masker(style="block", types=["PER"], large=large).mask_many(texts))
    return np.append(ours, counts(documents, (blocked_out(text, large) for text in texts))[-1])


def row(name, people, hidden, both, by_tag):
    shares = (both / max(people, 1), both / max(hidden, 1), by_tag / max(people, 1))
    return [name, f"{people:,}", *(f"{share:.1%}" for share in shares)]


if __name__ == "__main__":
    parser = parser_with_data(__doc__, "labelled text")
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--large", action="store_true")
    arguments = parser.parse_args()
    data = arguments.data
    folders = data.corpora(*dict.fromkeys(["worldwide-en", CORPORA["en"], *CORPORA.values()]))
    paths = {folder: data.test_corpus(folder, arguments.split) for folder in folders}
    results = {name: measure(read_corpus(path), arguments.large) for name, path in paths.items() if path}
    if not data.is_own:
        results = {"English, the next two together": sum(results[own] for own in folders[:2]), **results}
    header = ["Corpus", "Words of people's names", "Hidden", "People among the hidden", "Found by `tag`"]
    print_table(header, [row(name, *own) for name, own in results.items()])
