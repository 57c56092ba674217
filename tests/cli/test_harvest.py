"""What `onoma harvest` says about its options. tests/manual runs it from a dump to a model."""

from harvest.made_up_dumps import HUMAN, dump_of, item, onoma


def test_a_language_that_matches_nothing_is_named(tmp_path):
    def harvest(labels, *options):
        return onoma(
            "harvest", "-", "-o", tmp_path / "n.csv", *options, stdin=dump_of([item(1, labels, HUMAN)])
        )

    result = harvest({"en": "Ada"}, "--languages", "english")
    assert result.exit_code == 1 and "no entity has a name in english" in result.stderr
    result = harvest({"en": "Ada"}, "--languages", "EN", "--languages", "fr")
    assert result.exit_code == 0 and "no entity has a name in fr:" in result.stderr
    assert "english does not look like" in harvest({"mul": "Ada"}, "--languages", "english").stderr
