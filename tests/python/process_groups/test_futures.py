import threading

import pytest
from tensorglass import futures


def test_callbacks_run_in_order_whether_they_come_early_or_late():
    first, calls = futures.Future(), []
    second = first.then(lambda done: done.value() + 1)
    second.add_done_callback(lambda done: calls.append(done.value()))
    with pytest.raises(RuntimeError, match="no value yet"):
        first.value()
    threading.Timer(0.01, first.set_result, [1]).start()
    assert second.then(lambda done: [*calls, done.wait() * 10]).wait() == [2, 20]
    assert first.then(futures.Future.value).done()
    with pytest.raises(RuntimeError, match="already"):
        first.set_result(2)


def test_errors_pass_down_a_chain_and_end_a_collection_early():
    failing, never = futures.Future(), futures.Future()
    following, both = failing.then(futures.Future.value), futures.collect_all([never, failing])
    failing.set_exception(KeyError("cause"))
    for future, error in ((failing, KeyError), (both, KeyError), (following, RuntimeError)):
        with pytest.raises(error, match="cause"):
            future.wait()
    never.set_result(3)
    assert futures.wait_all([never, never]) == [3, 3] and futures.wait_all([]) == []
