import sys

import pytest

from jupyterlab_cuda_triage.agent import last_error


def described(monkeypatch, fail, first_line):
    with pytest.raises(Exception, match=first_line.partition(": ")[2]) as caught:
        fail()
    monkeypatch.setattr(sys, "last_value", caught.value, raising=False)
    return [last_error.describe(link) for link in last_error.chain(first_line)]


def test_a_wrapped_error_keeps_the_line_that_raised_it(monkeypatch):
    def fail():
        try:
            int("bad")
        except ValueError as error:
            raise RuntimeError("wrapped\nsecond line") from error

    outer, inner = described(monkeypatch, fail, "RuntimeError: wrapped")
    assert (outer["summary"], outer["guard"]) == ("RuntimeError: wrapped", None)
    assert outer["message"] == "RuntimeError: wrapped\nsecond line"
    assert [(frame["function"], frame["source"]) for frame in inner["stack"]] == [
        ("fail", 'int("bad")')
    ]


def test_a_deep_stack_keeps_both_ends(monkeypatch):
    def descend(depth=100):
        return descend(depth - 1) if depth else 1 / 0

    (error,) = described(monkeypatch, descend, "ZeroDivisionError: division")
    assert (len(error["stack"]), error["omitted"]) == (50, 52)
    assert error["stack"][0]["function"] == "described"


def test_a_chain_that_loops_ends(monkeypatch):
    def fail():
        error = RuntimeError("loop")
        raise error from error

    assert len(described(monkeypatch, fail, "RuntimeError: loop")) == 1


def test_a_long_chain_keeps_the_error_that_began_it():
    errors = [RuntimeError(index) for index in range(9)]
    for later, earlier in zip(errors, errors[1:]):
        later.__context__ = earlier
    assert last_error.links(errors[0]) == [errors[0], *errors[-3:]]


def test_the_users_frame_is_kept_between_deep_libraries(monkeypatch):
    library = {}
    code = "def deep(depth, then): return deep(depth - 1, then) if depth else then()"
    exec(compile(code, "/env/site-packages/deep.py", "exec"), library)

    def step():
        library["deep"](50, {}.popitem)

    (error,) = described(monkeypatch, lambda: library["deep"](50, step), "KeyError: 'popitem")
    assert "step" in [frame["function"] for frame in error["stack"]]


def test_a_long_message_keeps_both_ends():
    message = last_error.describe(ValueError(f"first{'.' * 10**6}last"))["message"]
    assert message.startswith("ValueError: first")
    assert message.endswith("last")
    assert len(message) < last_error.MAX_MESSAGE + 10
