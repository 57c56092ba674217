import json
import os
import shutil
import subprocess
import sys

import pyspark
import pytest
from made_up_corpus import onoma as run
from made_up_documents import SAME_EVERYWHERE
from made_up_names import AMBIGUOUS, PEOPLE
from pyspark.sql import SparkSession, functions

import onoma
from onoma.integrations.spark import classify, mask, match, tag, workers

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("java") or os.environ.get("JAVA_HOME") or os.environ.get("CI")),
        reason="Spark needs Java, which is not installed",
    ),
]

NAMES = ["Siemens AG", "மதுரை", "", "Angela Merkel", "Lake Baikal", "007", None]
TEXTS = ["😀 Omar Lind joined Bank of Oslo.", None, "", "Anna Berg visited Gent."]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """Two executors, each a process of its own, on loopback."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_HOME", pyspark.__path__[0])
        patch.setenv("SPARK_SCALA_VERSION", "2.12" if pyspark.__version__ < "4" else "2.13")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")  # starts sooner
        settings = {
            "spark.master": "local-cluster[2,1,1024]",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": False,
            "spark.sql.execution.arrow.maxRecordsPerBatch": 2,
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        with SparkSession.builder.config(map=settings).getOrCreate() as session:
            yield session


def frame(spark, cells, heading="name"):
    return spark.createDataFrame(list(enumerate(cells)), ["row", heading])


def test_classify_gives_the_columns_of_the_command_line(spark):
    df = frame(spark, NAMES, "Payee.name")
    lines = "".join(json.dumps(row.asDict()) + "\n" for row in df.collect())
    printed = run("classify", "-i", "-", "--input-format", "jsonl", "--column", "payee.name", stdin=lines)
    typed = classify(df, "payee.name")
    assert [row.asDict() for row in typed.collect()] == list(map(json.loads, printed.stdout.splitlines()))
    assert typed.dtypes[2:] == [("payee.name_type", "string"), ("payee.name_confidence", "double")]


def test_match_adds_the_columns_of_a_list_that_is_in_spark(spark):
    entries = spark.createDataFrame([(7, "Merkel, Angela"), (8, "Madurai")], "`no.` long, name string")
    rows = match(frame(spark, NAMES), "name", entries).collect()
    assert [row["name_match_no."] for row in rows] == [None, 8, None, 7, None, None, None]
    assert [row.name_match_confidence for row in rows] == [
        own.confidence for own in onoma.match(NAMES, ["Merkel, Angela", "Madurai"])
    ]


def test_mask_and_tag_give_the_librarys_answers_for_each_row(spark):
    types = ["PER", "PHONE"]
    rows = tag(mask(frame(spark, SAME_EVERYWHERE), "name", style="numbered"), "name", types=types).collect()
    assert [(row.name_masked, [span.text for span in row.name_spans]) for row in rows] == [
        (onoma.mask(text, style="numbered"), [span.text for span in onoma.tag(text, types=types)])
        for text in SAME_EVERYWHERE
    ]


def test_dates_and_amounts_have_values(spark):
    [row] = tag(frame(spark, ["Lena Ortiz paid €5m."]), "name", types=["all"]).collect()
    assert [(span.type, span.value) for span in row.name_spans] == [("PER", None), ("MONEY", "5000000 EUR")]


def test_mask_and_tag_take_the_users_names(spark):
    df, names = (
        frame(spark, ["Ask Lena Ortiz about aspirin.", None, "Omar Lind left."]),
        onoma.NameList({"aspirin": "DRUG"}),
    )
    both = tag(mask(df, "name", style="numbered", name_list=names), "name", types=["DRUG"], name_list=names)
    assert [(row.name_masked, [span.text for span in row.name_spans]) for row in both.collect()] == [
        ("Ask [PER_1] about [DRUG_1].", ["aspirin"]),
        (None, []),
        ("[PER_1] left.", []),
    ]


def test_both_columns_come_from_one_pass(spark, capsys):
    classify(frame(spark, NAMES), "name").explain()
    plan = capsys.readouterr().out
    assert plan.count("ArrowEvalPython") == plan.count("onoma_classify") == 1


def test_options_reach_the_workers(spark):
    options = {"types": ["ORG", "LOC"], "min_confidence": 0.9}
    rows = classify(frame(spark, NAMES), "name", **options).collect()
    assert [row.name_type for row in rows] == [answer.type for answer in onoma.classify(NAMES, **options)]


def test_numbers_and_broken_text_are_typed(spark):
    df = spark.sql("select 747 as number, cast(x'47656e74ff' as string) as broken")
    row = classify(classify(df, "number"), "broken").drop("broken").first()
    expected = onoma.classify(["747", "Gent\ufffd"])
    assert [row.number_type, row.broken_type] == [answer.type for answer in expected]


def test_own_models_reach_the_workers_even_when_the_file_changes(spark, own_classifier, tmp_path):
    df, path = frame(spark, ["Anna bcd", "Lake bcd"]), tmp_path / "own.model"
    own_classifier.save(path)
    first = classify(df, "name", model=path)
    onoma.NameClassifier("cossim").fit(["Anna", "Lake"], ["A", "B"]).save(path)
    second = classify(df, "name", model=str(path))
    path.unlink()
    rows = first.union(second).union(classify(df, "name", model=own_classifier)).collect()
    assert [row.name_type for row in rows] == ["PER-OWN", "LOC-OT-OWN", "A", "B", "PER-OWN", "LOC-OT-OWN"]


def test_a_worker_loads_a_model_once_and_uses_one_thread(spark):
    @functions.pandas_udf("string")
    def state_after(types):
        classifier = workers.load(workers.Sent(is_tagger=False, file_name=None, large=False))
        classifier.batches_seen = getattr(classifier, "batches_seen", 0) + 1
        return types.map(lambda _: f"{os.getpid()} {classifier.threads} {classifier.batches_seen}")

    typed = classify(spark.range(0, 6, numPartitions=6), "id")
    states = [row[0].split() for row in typed.select(state_after("id_type")).collect()]
    assert {threads for _, threads, _ in states} == {"1"}
    assert sum(seen == "1" for *_, seen in states) == len({process for process, *_ in states}) < 6


@pytest.mark.parametrize("is_own", [False, True])
def test_tag_gives_the_spans_of_the_library(spark, own_tagger, is_own):
    model, types = (own_tagger, None) if is_own else (None, ["PER"])
    tagged = tag(frame(spark, TEXTS, "text"), "text", model=model, types=types)
    expected = list(onoma.Tagger.load(model).only(types).tag_many(TEXTS))
    assert [list(map(tuple, row.text_spans)) for row in tagged.collect()] == expected
    assert expected[0]
    assert tuple(tagged.schema["text_spans"].dataType.elementType.names) == onoma.Span._fields


def test_releases_without_arrow_udfs_give_the_same_rows(spark, monkeypatch):
    def rows():
        return tag(classify(frame(spark, [*TEXTS, None, None]), "name"), "name").collect()

    expected = rows()
    monkeypatch.delattr(functions, "arrow_udf", raising=False)
    assert rows() == expected


@pytest.mark.parametrize(
    ("function", "columns", "options", "message"),
    [
        (classify, "'a' name, 1 Name_Confidence", {}, "already a column 'Name_Confidence'"),
        (tag, "'a' name, 1 name_spans", {}, "already a column 'name_spans'"),
        (classify, "'a' payee", {}, "no column 'name'; the columns are 'payee'"),
        (classify, "'a' name, 'b' name", {}, "2 columns called 'name'"),
        (tag, "array('a') name", {}, "holds array<string>"),
        (classify, "'a' name", {"types": ["BIRD"]}, "unknown type 'BIRD'"),
        (tag, "'a' name", {"model": __file__}, "not a model"),
    ],
)
def test_mistakes_are_refused_before_a_job_starts(spark, function, columns, options, message):
    with pytest.raises(onoma.InputError, match=message):
        function(spark.sql(f"select {columns}"), "name", **options)


@pytest.mark.parametrize(
    ("change", "error"),
    [("del pyspark.SparkFiles", ""), ("pyspark.__version__ = '3.4.4'", "needs Spark 3.5 or later")],
    ids=["as pyspark-client", "too old"],
)
def test_importing_under_another_pyspark(change, error):
    code = f"import pyspark; {change}; import onoma.integrations.spark"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode == 0) == (not error) and error in done.stderr


def test_a_column_is_adapted_across_its_partitions(spark):
    names = [*AMBIGUOUS, None, *PEOPLE[:12]]
    options = {"adapt": True, "name_list": onoma.NameList({"Sydney": "SHIP"})}
    rows = classify(frame(spark, names), "name", **options).collect()
    expected = [(label, sure and round(sure, 4)) for label, sure in onoma.classify(names, **options)]
    assert [(row.name_type, row.name_confidence) for row in rows] == expected
