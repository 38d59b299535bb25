"""What the real InfluxDB makes of our lines."""

import random
from urllib.parse import unquote
from urllib.request import ProxyHandler, build_opener

import pytest

from fleetstream.sinks.line_protocol import poll_lines
from streams.errors import BadInput
from tests.support.sinks import poll

KEPT_AS_WRITTEN = [
    "<script>alert(1)</script>",
    'say "hi',
    "it's",
    "app:web,tier:front",
    " two  spaces ",
    "a=b",
    "x,extra=1 other=2 0",
    r"C:\dir",
    "100%",
    "#tag",
    "naïve 日本 \u2028",
]
ENCODED = ["end\\", "\\\\", 'a\\ b="', "a\\,b=c", "a\nforged value=1", "a\r\n", "\t\0", "%0A"]


def stored(influxdb, texts):
    """Writes each text as every kind of tag, all in one request, and reads the rows back."""
    polls = [
        poll(n, {"k8s_pod_cpu_usage": n}, {"labels": text}, cluster=text, hostname=text)
        for n, text in enumerate(texts)
    ]
    body = "\n".join(line for each in polls for line in poll_lines(each)).encode()
    url = f"{influxdb.url}/write?db=fleetstream&precision=ms"
    build_opener(ProxyHandler({})).open(url, body).close()

    rows = sorted(influxdb.query("SELECT * FROM /.*/"), key=lambda row: row["time"])
    assert [row["value"] for row in rows] == list(range(len(texts)))
    for row in rows:
        assert row.keys() == {"measurement", "time", "cluster", "hostname", "labels", "value"}
        assert row["measurement"] == "k8s_pod_cpu_usage"
        assert row["cluster"] == row["hostname"] == row["labels"]
    return [row["labels"] for row in rows]


def test_markup_quotes_and_separators_come_back_as_written(influxdb):
    assert stored(influxdb, KEPT_AS_WRITTEN) == KEPT_AS_WRITTEN


def test_what_the_protocol_cannot_spell_comes_back_percent_encoded(influxdb):
    tags = stored(influxdb, ENCODED)

    assert tags[0] == "end%5C"
    assert [unquote(tag) for tag in tags] == ENCODED


def test_no_generated_text_makes_another_point_tag_or_field(influxdb):
    chance = random.Random(1)
    alphabet = "\\\\\\,= \"'\n\r%#an5C"
    texts = ["".join(chance.choices(alphabet, k=chance.randint(1, 8))) for _ in range(2000)]

    assert [unquote(tag) for tag in stored(influxdb, texts)] == texts


def test_an_empty_dimension_is_left_out():
    assert poll_lines(poll(1.5, {"k8s_check": 1}, {"labels": ""})) == [
        "k8s_check,cluster=prod,hostname=node-1 value=1 1767225601500"
    ]


@pytest.mark.parametrize("name", ["", "#comment", "a b", "a\n", "_field"])
def test_a_name_that_is_not_a_word_is_refused(name):
    for record in (poll(0, {name: 1}), poll(0, {"k8s_check": 1}, {name: "x"})):
        with pytest.raises(BadInput, match="cannot name a metric or a dimension"):
            poll_lines(record)
