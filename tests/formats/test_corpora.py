import gzip
import json
import tracemalloc
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from onoma import InputError, InputWarning, Tagger
from onoma.formats import files
from onoma.formats.corpora import FORMATS, Corpus, Sentence, read_corpus
from onoma.text.tags import spans_to_tags, tags_to_spans

PUBLISHED = Path(__file__).resolve().parents[3] / "shared" / "data" / "corpora"
TOKENS = ["#", "Jan", "Smit", "Gent"]
TAGS = ["O", "B-PER", "I-PER", "B-LOC"]
PLAIN = "# O\nJan B-PER\nSmit I-PER\nGent B-LOC\n"
quick = settings(
    derandomize=True,
    max_examples=150,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@pytest.fixture
def read(tmp_path):
    def read(*texts, **options):
        paths = [tmp_path / f"file{number}" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_corpus(*paths, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        gzip.compress(PLAIN.encode(), mtime=0),
        "\ufeff" + PLAIN.replace("\n", "\r\n").replace(" ", "\t"),
        PLAIN.replace("\n", "\r\r\n"),
        PLAIN.replace(" ", " \t ").replace("\n", "\t\n"),
        "Token\tTag\n" + PLAIN.replace(" ", "\t"),
        "sep=;\nMy corpus;\n;\nWord;NER\n" + PLAIN.replace(" ", ";"),
        '"#","O"\n"Jan","B-PER"\n"Smit","I-PER"\n"Gent","B-LOC"\n',
        "#   O\n Jan\tB-PER\nSmit  I-PER \nGent B-LOC",
        "# O\nJan I-PER\nSmit I-PER\nGent I-LOC\n",
        "# O\nJan B-PER\nSmit E-PER\nGent S-LOC\n",
        "# O\nJan B-PER\nSmit L-PER\nGent U-LOC\n",
        "# o\nJan b-per\nSmit i-per\nGent b-loc\n",
        "# O\nJan PER\nSmit PER\nGent LOC\n",
        "# id 7\n# _ _ O\nJan _ _ B-PER\nSmit _ _ I-PER\nGent _ _ B-LOC\n",
        "#\thttp://example.org\t[2010]\t\n1\t#\tO\tO\n2\tJan\tB-PER\tO\n3\tSmit\tI-PER\tO\n4\tGent\tB-LOC\tO\n",
        "# text = # Jan O\n1\t#\tO\t-\t-\n2\tJan\tB-PER\t-\tx\n3\tSmit\tI-PER\t-\tx\n4\tGent\tB-LOC\t-\tx\n",
        "# global.columns = ID FORM NE\n1\t#\t_\n2-3\tJS\t_\n2\tJan\tB-PER\n3\tSmit\tI-PER\n4\tGent\tB-LOC\n",
    ],
)
def test_column_layouts_give_the_same_sentence(read, text):
    (sentence,) = read(text).sentences
    assert (sentence.tokens, sentence.tags, sentence.pos) == (TOKENS, [TAGS], None)


@pytest.mark.parametrize(
    "text",
    [
        "Sentence #,Word,Tag\nSentence: 1,Jan,B-PER\n,left,O\n,us,O\nSentence: 2,Gent,B-LOC\n",
        ",sentence_id,words,labels\n0,7,Jan,B-PER\n1,7,left,O\n2,7,us,O\n3,8,Gent,B-LOC\n",
        "text;label;remark\nJan;B-PER;sure\nleft;;\nus;O;\n;;\nGent;B-LOC;\n",
        "Words and tags\nBatch\tB\nEntity\tWord\nPER\tJan\nO\tleft\nO\tus\n\t\nLOC\tGent\n",
        "sep=;\nJan;B-PER\nleft;O\nus;O\n\nGent;B-LOC\n",
        "doc1\t1\tJan\tB-PER\ndoc1\t2\tleft\tO\ndoc1\t3\tus\tO\n\ndoc1\t1\tGent\tB-LOC\n",
    ],
)
def test_a_spreadsheets_other_columns_are_not_tokens(read, text):
    assert [(own.tokens, own.tags, own.pos) for own in read(text).sentences] == [
        (["Jan", "left", "us"], [["B-PER", "O", "O"]], None),
        (["Gent"], [["B-LOC"]], None),
    ]


def test_lost_sentence_breaks_come_back_outside_names(read):
    sentence = "J B-PER\n. I-PER\nSmit I-PER\nleft O\n. O\n"
    corpus = read(sentence * 300)
    assert corpus.sentences == read("\n".join([sentence] * 300)).sentences
    assert corpus.mended == {"missing sentence breaks added": 299}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "Oslo B-LO", "line 5: the file ends within a tag"),
        ("word,iob,type\nJan,B,PER\n", "line 1: join the prefix and the type"),
        ('{"text": "Jan", "label": "[[0, 3, 1]]"}', "line 1: the spans are in a string"),
    ],
)
def test_what_would_be_misread_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_an_empty_list_hides_no_spans(read):
    assert read('{"text": "Jan", "entities": [], "label": [[0, 3, "PER"]]}').types() == ["PER"]


@pytest.mark.parametrize("text", ['"\tO\n,\tO\n', '""""\tO\n,\tO\n', '"""",O\n",",O\n', '""""\tO\n","\tO\n'])
def test_a_quotation_mark_is_a_token_however_it_is_saved(read, text):
    assert read(text).sentences[0].tokens == ['"', ","]


def test_chunks_and_lemmas_are_neither_levels_nor_pos(read):
    (sentence,) = read("Jan jan NNP B-NP B-PER\nruns run VBZ B-VP O\n").sentences
    assert (sentence.tags, sentence.pos) == ([["B-PER", "O"]], ["NNP", "VBZ"])
    assert sentence.columns == [["Jan", "runs"], ["jan", "run"], ["NNP", "VBZ"], ["B-NP", "B-VP"]]


def test_conllu_plus_columns_are_found_by_name(read):
    (sentence,) = read(
        "# global.columns = FORM UPOS CONLL:NER LEMMA\n#\tSYM\tO\t#\nNew York\tPROPN\tB-LOC\tx\n"
    ).sentences
    assert (sentence.tokens, sentence.pos, sentence.tags) == (
        ["#", "New York"],
        ["SYM", "PROPN"],
        [["O", "B-LOC"]],
    )


def conllu_plus(columns, *sentences):
    """Cells are parted by spaces here, and rows by commas."""
    rows = "\n\n".join(sentences).replace(", ", "\n").replace(" ", "\t").replace("#\tnewdoc", "# newdoc")
    return f"# global.columns = {columns}\n# text = A word, text, type\n{rows}\n"


@pytest.mark.parametrize(
    ("columns", "rows"),
    [
        ("FORM ID NE", "# 1 *, JS 2-3 _, Jan 2 B-PER, Smit 3 I-PER, is 3.1 _, Gent 4 B-LOC"),
        ("NE FORM ID", "O # 1, _ JS 2-3, B-PER Jan 2, I-PER Smit 3, B-LOC Gent 4"),
        ("FORM NE", "# _, Jan B-PER, Smit I-PER, Gent B-LOC"),
        ("FORM NE NE:INNER", "# * _, Jan B-PER _, Smit I-PER _, Gent B-LOC _"),
    ],
)
def test_conllu_plus_has_the_same_words_in_any_order_of_columns(read, columns, rows):
    (sentence,) = read(conllu_plus(columns, rows)).sentences
    assert (sentence.tokens, sentence.tags) == (TOKENS, [TAGS])


@pytest.mark.parametrize(
    "text",
    [
        conllu_plus("FORM NE", "Jan B-PER, left *", "# newdoc, Smit _, left _", "Gent B-LOC"),
        conllu_plus("FORM NE", "Jan B-PER, left O", "# newdoc, Smit _, left O", "Gent B-LOC"),
        conllu_plus("FORM NE", "Jan B-PER", "# newdoc, Smit _", "Gent B-LOC"),
        "word,tag\nJan,B-PER\nleft,O\n-DOCSTART-\nSmit,\nleft,\n\nGent,B-LOC\n",
    ],
)
def test_a_sentence_that_is_not_annotated_is_not_taken_to_have_no_names(read, text):
    corpus = read(text)
    assert [[own.tokens[0] for own in document] for document in corpus.documents()] == [["Jan"], ["Gent"]]
    assert corpus.mended["sentences dropped because they are not annotated throughout"] == 1


@pytest.mark.parametrize(
    "text",
    [conllu_plus("FORM NE", "Jan B-PER, left _", "so _"), "word,tag\nJan,B-PER\nleft,\n\nso,\n"],
)
def test_a_file_that_marks_only_its_names_keeps_its_other_sentences(read, text):
    assert [own.tags for own in read(text).sentences] == [[["B-PER", "O"]], [["O"]]]


def test_files_share_their_levels_and_keep_their_documents(read):
    nested = "-DOCSTART- O O\n\nFC B-ORG O\nKöln I-ORG B-LOC\n\nja O O\n\n-DOCSTART-\nnein O O\n"
    corpus = read(nested, "a O\n\nb O\n")
    assert corpus.sentences[0].tags == [["B-ORG", "I-ORG"], ["O", "B-LOC"]]
    assert corpus.sentences[-1].tags == [["O"], ["O"]]
    assert [len(document) for document in corpus.documents()] == [2, 1, 1, 1]


def test_a_stray_inner_name_leaves_the_outer_level_alone(read):
    corpus = read("a B-ORG B-LOC\nb B-ORG I-LOC\nc I-ORG O\n")
    assert corpus.sentences[0].tags == [["B-ORG", "B-ORG", "I-ORG"]]
    assert corpus.mended.total() == 1


def test_repairs_to_tags_are_counted(read):
    corpus = read("a B-PER\nb B-PER\nc B-Per\nd O\ne I-LOC\n")
    assert corpus.sentences[0].tags == [["B-PER", "B-PER", "B-PER", "O", "B-LOC"]]
    assert corpus.mended == {"names of type Per read as PER": 1, "names that opened with I- given a B-": 1}


def test_relabelling_merges_drops_and_keeps_neighbours_apart():
    tags = [["B-A", "B-B", "B-C", "I-C", "B-D"], ["O", "O", "O", "B-A", "O"]]
    corpus = Corpus([Sentence(list("abcde"), tags)])
    assert corpus.relabel({"B": "A", "C": "", "D": "O"}).sentences[0].tags == [
        ["B-A", "B-A", "O", "B-A", "O"]
    ]
    assert corpus.sentences[0].tags[0][1] == "B-B"


SSF = """<Story id="">
<Sentence id="1">
0\t((\tSSF\t
1\t((\tNP\t<ne=NEO>
1.1\t((\tNP\t<ne=NEl>
1.1.1\tदिल्ली\tNNP\t
\t))
1.2\tपुलिस\tNN
\t))
2\t<\tSYM
3\t((\tNP\t<ne=NEP>
3.1\tराम\tNNP
\t))
\t))
</Sentence>
</Story>
"""


def test_ssf_nests_and_mends_its_tags(read):
    corpus = read(SSF)
    (sentence,) = corpus.sentences
    assert (sentence.tokens, sentence.pos) == (["दिल्ली", "पुलिस", "<", "राम"], ["NNP", "NN", "SYM", "NNP"])
    assert sentence.tags == [["B-NEO", "I-NEO", "O", "B-NEP"], ["B-NEL", "O", "O", "O"]]
    assert corpus.mended == {"misspelt tags read as NEL": 1}


def test_ssf_may_have_other_types(read):
    text = (
        "<Sentence id='1'>\n1\tRam\tNNP\t<fs af='ram,n' ne='PERSON'>\n2\tran\tVM\t<fs af='run'>\n</Sentence>"
    )
    assert read(text).sentences[0].tags == [["B-PERSON", "O"]]


@pytest.mark.parametrize(
    "fields",
    [
        {"label": [[8, 16, "PER"]]},
        {"entities": [{"id": 1, "start_offset": 8, "end_offset": 16, "label": "PER"}]},
        {"spans": [{"start": 8, "end": 16, "label": "PER"}], "answer": "accept"},
    ],
)
def test_a_json_line_is_a_document(read, fields):
    line = json.dumps({"text": "Hi 😀! A Jan Smit.", **fields})
    first, second = read(f"{line}\n\n{line}\n").documents()
    assert first == second
    assert [sentence.tags for sentence in first] == [[["O", "O", "O"]], [["O", "B-PER", "I-PER", "O"]]]


def names_of(corpus):
    return [
        " ".join(sentence.tokens[start:end])
        for sentence in corpus.sentences
        for start, end, _ in tags_to_spans(sentence.tags[0])
    ]


def span_line(text, *names, in_utf16, **fields):
    def length(part):
        return len(part.encode("utf-16-le")) // 2 if in_utf16 else len(part)

    before = [text.partition(name)[0] for name in names]
    spans = [[length(own), length(own + name), "X"] for own, name in zip(before, names, strict=True)]
    return json.dumps({"text": text, "label": spans, **fields}) + "\n"


@pytest.mark.parametrize("in_utf16", [False, True])
@pytest.mark.parametrize("fields", [{}, {"id": 1}])
@pytest.mark.parametrize(
    "text", ["Jan Smit 👍🏽 likes Gent 🎉", "🎉 So Jan Smit likes Gent", "𝒜 Jan Smit, Gent."]
)
def test_offsets_may_count_utf16_units_or_code_points(read, text, fields, in_utf16):
    corpus = read(span_line(text, "Jan Smit", "Gent", in_utf16=in_utf16, **fields))
    assert names_of(corpus) == ["Jan Smit", "Gent"]
    assert corpus.mended.total() == in_utf16


@pytest.mark.parametrize("in_utf16", [False, True])
def test_offsets_that_fit_either_way_follow_the_other_texts_or_else_the_form_of_the_line(read, in_utf16):
    unclear = partial(span_line, "🎉我在北京工作", "北京", in_utf16=in_utf16)
    as_doccano, as_script = {"id": 1, "Comments": []}, {}
    usual, unusual = (as_doccano, as_script) if in_utf16 else (as_script, as_doccano)
    assert names_of(read(unclear(**usual))) == ["北 京"]
    clear = span_line("🎉 Gent wins", "Gent", in_utf16=in_utf16)
    assert names_of(read(unclear(**unusual) + clear)) == ["北 京", "Gent"]


def test_one_file_may_count_both_ways(read):
    lines = [span_line("🎉 Gent wins", "Gent", in_utf16=in_utf16) for in_utf16 in (True, False, True)]
    assert names_of(read("".join(lines))) == ["Gent"] * 3


@pytest.mark.parametrize(
    "fields",
    [
        {"ner": [[0, 3, "PER"]]},
        {"label": [], "mentions": [{"begin": 0, "end": 3, "tag": "PER"}]},
        {"spans": {"sc": [{"start": 0, "end": 3, "label": "PER"}]}},
        {"annotations": {"entities": [[0, 3, "PER"]]}},
    ],
)
def test_spans_under_an_unknown_key_are_refused(read, fields):
    with pytest.raises(InputError, match=f'line 2: there are spans under "{list(fields)[-1]}"'):
        read(span_line("Gent", "Gent", in_utf16=False) + json.dumps({"text": "Jan", **fields}))


def test_spacys_own_json_is_read(read):
    nlp = pytest.importorskip("spacy").blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PER", "pattern": "Jan Smit"}])
    corpus = read("\n".join(json.dumps(nlp(text).to_json()) for text in ("🎉 Jan Smit won.", "No names.")))
    assert (names_of(corpus), len(corpus.sentences)) == (["Jan Smit"], 2)


def test_prodigy_tokens_are_kept_and_rejected_texts_skipped(read):
    tokens = [{"start": 0, "end": 1}, {"start": 1, "end": 2}, {"start": 2, "end": 3}]
    records = [{"text": "a-b", "tokens": tokens, "spans": []}, {"text": "no", "answer": "reject"}]
    corpus = read("\n".join(map(json.dumps, records)))
    assert [sentence.tokens for sentence in corpus.sentences] == [["a", "-", "b"]]
    assert corpus.mended.total() == 1


def test_spans_that_miss_token_edges_are_mended_and_counted(read, tmp_path):
    spans = [[0, 15, "ORG"], [7, 11, "LOC"], [7, 19, "X"], [14, 15, "X"], [20, 21, "PER"]]
    corpus = read(json.dumps({"text": "Yahoo! Gentois says कि", "label": spans}))
    (sentence,) = corpus.sentences
    assert sentence.tokens == ["Yahoo", "!", "Gent", "ois", "says", "कि"]
    assert [tags_to_spans(level) for level in sentence.tags] == [
        [(0, 4, "ORG"), (5, 6, "PER")],
        [(2, 3, "LOC")],
    ]
    assert corpus.mended == {
        "spans trimmed of spaces": 1,
        f"span that cuts a word: 'Gent' in 'Gentois' ({tmp_path / 'file0'}, line 1)": 1,
        "spans widened to whole letters": 1,
        "spans dropped because they cross an earlier span": 1,
        "spans dropped because they hold no token": 1,
    }


@pytest.mark.parametrize(
    ("span", "name", "message"),
    [
        ([7, 14], "Rose Hill", "'ose Hil' in 'Rose Hill', read as 'Rose Hill'"),
        ([4, 14], "Rose Hill", "'t Rose Hil' in 'met Rose Hill', read as 'Rose Hill'"),
        ([6, 14], "Rose Hil", "'Rose Hil' in 'Rose Hill'"),
    ],
)
def test_a_span_that_cuts_a_word_is_named(read, tmp_path, span, name, message):
    lines = [{"text": "Hello.", "label": []}, {"text": "I met Rose Hill today.", "label": [[*span, "PER"]]}]
    corpus = read("\n".join(map(json.dumps, lines)))
    assert names_of(corpus) == [name]
    assert corpus.mended == {f"span that cuts a word: {message} ({tmp_path / 'file0'}, line 2)": 1}
    with pytest.warns(InputWarning, match="cuts a word"):
        corpus.warn_of_losses()


@pytest.mark.parametrize(
    "cut",
    "|Merkel|s |Budapest|en |NGO|s |Rolls|-Royce O'|Brien| #Go|Leeds| |Euro|2024".split()
    + "|ಮೈಸೂರು|ನಲ್ಲಿ و|مصر| |서울|에서 กรุง|เทพ|".split(),
)
def test_endings_joiners_and_scripts_without_spaces_explain_a_cut(read, cut):
    before, name, after = cut.split("|")
    span = [len(before), len(before + name), "X"]
    corpus = read(json.dumps({"text": before + name + after, "label": [span]}))
    assert names_of(corpus) == [name]
    assert corpus.mended == {"spans for which a token was split": 1}


def test_only_the_first_spans_that_cut_a_word_are_named(read):
    corpus = read("\n".join([json.dumps({"text": "Rose", "label": [[1, 4, "PER"]]})] * 25))
    assert sorted(corpus.mended.values()) == [1] * 10 + [15]


@pytest.mark.parametrize("given_as", [Path, read_corpus])
def test_training_warns_of_dropped_spans_and_of_no_lesser_repair(tmp_path, given_as):
    path = tmp_path / "crossing.jsonl"
    path.write_text(json.dumps({"text": "Jan Smit Bank fell", "label": [[0, 9, "PER"], [4, 13, "ORG"]]}))
    with pytest.warns(InputWarning) as caught:
        Tagger("words", epochs=1).fit(given_as(path))
    assert [str(warning.message) for warning in caught] == [
        "Mended in the corpus: 1 spans dropped because they cross an earlier span."
    ]


@quick
@given(st.text("aB. \nकि我\u200d", max_size=20), st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20))))
def test_every_span_is_kept_or_counted(read, text, edges):
    text += " z"
    spans = [[*sorted(min(edge, len(text)) for edge in pair), f"T{n}"] for n, pair in enumerate(edges)]
    corpus = read(json.dumps({"text": text, "label": spans}))
    kept = sum(len(tags_to_spans(level)) for sentence in corpus.sentences for level in sentence.tags)
    assert kept + sum(count for phrase, count in corpus.mended.items() if "dropped" in phrase) == len(spans)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "file0: there are no sentences"),
        ("a O\nb\nc O\n", "file0, line 2: expected 2 columns"),
        ("a O\n\nb B-PER\nc PER\n", "file0, line 4: column 2 is not a tag"),
        ("town,kind\nGent,LOC\n", "file0, line 1: expected a token and its tag"),
        ("Gent\tLOC\nJan\tPER\n", "file0, line 1: no column holds tags"),
        (
            "# global.columns = FORM LEMMA\na\ta\n",
            "file0, line 1: expected a FORM column and a column of tags",
        ),
        ("# global.columns = FORM NE\na\t_\n", "file0, line 2: no sentence is annotated"),
        (
            "# global.columns = FORM LEMMA NE\na\tb\tO\n\n# global.columns = LEMMA FORM NE\nb\ta\tO\n",
            "file0, line 4: the columns are named anew",
        ),
        ('{"text": "a b", "spans": [[0, 1, "X"]], "label": [[2, 3, "X"]]}', "file0, line 1: .* differ"),
        (SSF.replace("2\t<", "x\t<"), "file0, line 10: expected a number"),
        (SSF.partition("</Sentence>")[0], "file0, line 14: .* cut off"),
        ('{"text": "a", "label": []}\n{"text": "a', "file0, line 2: expected one whole JSON object"),
        ('{"text": "a", "label": [[0, 5, "X"]]}', "file0, line 1: the span 0-5 is not within"),
        ('{"text": "a", "label": ["positive"]}', "file0, line 1: expected a span"),
        ('{"text": "a"}', "file0: no line has a list of spans"),
        ("a O\né O\n".encode("cp1252"), "file0, line 2: .*give encoding="),
    ],
)
def test_bad_files_are_refused_by_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


_FRAGMENTS = [*SSF.splitlines(keepends=True), *'\n\n\t #a1O_"', "B-X", "\tO\n", "1-2\t", "-DOCSTART-"]


@quick
@given(st.lists(st.sampled_from(_FRAGMENTS), max_size=25), st.sampled_from([None, *FORMATS]))
def test_any_file_is_read_validly_or_refused(read, fragments, format):
    with suppress(InputError):
        for sentence in read("".join(fragments), format=format).sentences:
            assert sentence.tokens
            assert all(
                level == spans_to_tags(tags_to_spans(level), len(sentence.tokens)) for level in sentence.tags
            )


@pytest.mark.skipif(not PUBLISHED.exists(), reason="needs the corpora in ../shared beside the checkout")
@pytest.mark.parametrize("corpus", ["germeval2014-de", "nerkor-hu", "uner-ewt-en"])
def test_published_files_match_their_plain_copies(corpus):
    published = read_corpus(*(PUBLISHED / corpus).glob("as-published-dev*"))
    plain = read_corpus(PUBLISHED / corpus / "dev.conll.gz")
    assert [(s.tokens, s.tags, s.pos) for s in published.sentences] == [
        (s.tokens, s.tags, s.pos) for s in plain.sentences
    ]


@pytest.mark.parametrize("stem", ["word", "शब्द"])
def test_a_column_file_takes_little_memory(tmp_path, monkeypatch, stem):
    monkeypatch.setattr(files, "_BLOCK_BYTES", 1 << 14)
    lines = (
        f"{stem}{at % 997}\t{'O' if at % 7 else 'B-PER'}\n" + "\n" * (at % 20 == 0) for at in range(60_000)
    )
    (tmp_path / "c.conll").write_text("".join(lines), "utf-8")
    tracemalloc.start()
    corpus = read_corpus(tmp_path / "c.conll")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(len(sentence.tokens) for sentence in corpus.sentences) == 60_000
    assert peak < 80 * 60_000


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n", "\r\r\n"])
def test_line_ends_hold_wherever_a_block_ends(tmp_path, monkeypatch, line_end):
    (tmp_path / "c.conll").write_bytes(
        "Jo B-PER\nran O\n\n\ufeffto O\nOslo B-LOC\n".replace("\n", line_end).encode()
    )
    for size in range(4, 20):
        monkeypatch.setattr(files, "_BLOCK_BYTES", size)
        sentences = read_corpus(tmp_path / "c.conll").sentences
        assert [sentence.tokens for sentence in sentences] == [["Jo", "ran"], ["to", "Oslo"]]
