import json
import re

from devenv import stack
from devenv.processes import is_listening, wait_for
from devenv.workers import http_get


def firing(url):
    answer = http_get(f"{url}/api/v1/findings?status=firing&limit=100")
    return {finding["reason"] for finding in json.loads(answer)["items"]} if answer else set()


def test_up_serves_the_example_from_two_workers_and_down_removes_it(tmp_path):
    state = tmp_path / "state"
    try:
        summary = stack.up(state)
        first, second = re.findall(r"http://[\d.:]+", summary)
        for url in (first, second):
            wait_for(lambda url=url: firing(url) >= {"NodeNotReady", "HubSilent"}, "the findings")
        history = f"{first}/api/v1/history/compliance"
        wait_for(lambda: b'"nonCompliant"' in (http_get(history) or b""), "the history")
        assert stack.up(state) == summary
    finally:
        stack.down(state)
    assert not any(is_listening(int(port)) for port in re.findall(r"127.0.0.1:(\d+)", summary))
    assert not state.exists()
