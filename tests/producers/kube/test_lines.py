import pytest

from producers.kube.lines import LineSplitter


@pytest.mark.parametrize("size", [1, 2, 3, 7, 100])
def test_lines_are_the_same_however_the_stream_is_cut(size):
    stream = b"one\n12345\n123456\n" + b"x" * 40 + b"\ntwo\nunfinished"
    splitter = LineSplitter(max_bytes=5)

    chunks = (stream[start : start + size] for start in range(0, len(stream), size))

    lines = [line for chunk in chunks for line in splitter.feed(chunk)]
    assert lines == [b"one", b"12345", None, None, b"two"]
