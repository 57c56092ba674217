import pytest
from made_up_corpus import write_corpus

from onoma import InputError, Tagger
from onoma.formats.corpora import Sentence
from onoma.tagging.crfpp import read_templates


def template(tmp_path, text):
    (tmp_path / "template").write_text(text, "utf-8", newline="")
    return tmp_path / "template"


def test_templates_read_the_columns_of_a_column_file(tmp_path):
    path = template(tmp_path, "\ufeff# PoS only\r\nU00:%x[0,1]\r\n\r\nU01:%x[-1,1]/%x[1,1]\r\nB\r\n")
    Tagger(template=path).fit(write_corpus(tmp_path / "train", columns=(0, 1, 2))).save(tmp_path / "model")
    tagger, tokens = Tagger.load(tmp_path / "model"), list("abcde")
    columns = [tokens, ["NNP", "NNP", "VERB", "NNP", "STOP"]]
    assert tagger.tag_tokens([tokens], columns=[columns]) == [["B-PER", "I-PER", "O", "B-LOC", "O"]]
    with pytest.raises(InputError, match="reads column 1"):
        tagger.tag("raw text")


def test_a_few_templates_learn_a_small_corpus_in_the_default_epochs(tmp_path):
    words = [[f"w{first}{second}"] for first in "abcdefghij" for second in "abcdefghij"]
    tags = [["B-A" if at % 10 == 0 else "O"] for at in range(len(words))]
    tagger = Tagger(template=template(tmp_path, "U0:%x[0,0]\nU1:%x[-1,0]\nB\n"))
    assert tagger.fit(zip(words, tags, strict=True)).tag_tokens(words) == tags


def test_bigram_templates_alone_can_learn(tmp_path):
    sentences = [(["x", "y"], ["B-A", "I-A"]), (["x", "z"], ["B-A", "B-A"]), (["x", "w"], ["O", "O"])] * 10
    tagger = Tagger(template=template(tmp_path, "B01:%x[0,0]\n")).fit(sentences)
    assert tagger.tag_tokens(tokens for tokens, _ in sentences[:3]) == [tags for _, tags in sentences[:3]]


@pytest.mark.parametrize(("names", "expected"), [(("U:", "U:"), "B-A"), (("U1:", "U2:"), "O")])
def test_the_identifier_is_part_of_the_feature(tmp_path, names, expected):
    path = template(tmp_path, f"U9:bias\n{names[0]}%x[0,0]\n{names[1]}%x[0,1]\n")
    rows = [("cue", f"a{n}", "B-A") for n in range(20)] + [(f"b{n}", f"c{n}", "O") for n in range(30)]
    tagger = Tagger(template=path).fit(Sentence([a], [[tag]], columns=[[a], [b]]) for a, b, tag in rows)
    assert tagger.tag_tokens([["new"]], columns=[[["new"], ["cue"]]]) == [[expected]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("X00:%x[0,0]", "line 2: a template starts with U or B"),
        ("U00:%y[0,0]", "line 2: % must open"),
        ("U00:%x[0]", "line 2: % must open"),
        ("U00:%x[-9,0]", "line 2: row -9"),
        ("U00:%x[0,2]", "line 2: there is no column 2"),
        ("B", "no template that reads a column"),
    ],
)
def test_bad_templates_are_named_by_line(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        read_templates(template(tmp_path, f"# first\n{line}\n"), column_count=2)


def test_a_comment_may_be_in_any_encoding(tmp_path):
    (tmp_path / "template").write_bytes("# 単語\r\nU00:%x[0,0]\r\n".encode("euc-jp"))
    assert [own.parts for own in read_templates(tmp_path / "template", 1).states] == [(("x0", 0),)]
