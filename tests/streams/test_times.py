import sys
from itertools import count

from streams.times import parse_time


def test_ctrl_c_gets_through_whichever_call_of_the_parsing_it_lands_in():
    for target in count():
        calls = count()

        def interrupt(frame, event, _, calls=calls, target=target):
            if event == "call" and next(calls) == target:
                raise KeyboardInterrupt

        sys.setprofile(interrupt)
        try:
            parse_time("2026-01-01T00:00:00Z")
        except KeyboardInterrupt:
            continue
        finally:
            sys.setprofile(None)
        assert next(calls) == target, "it ran on after it was interrupted"
        return
