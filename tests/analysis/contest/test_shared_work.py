import threading
from concurrent.futures import ThreadPoolExecutor

from analysis.contest import sharing


def test_shared_work_is_done_once_and_charged_to_all(monkeypatch):
    clock, calls = threading.local(), []
    monkeypatch.setattr(sharing.time, "thread_time", lambda: getattr(clock, "seconds", 0))

    @sharing.Shared
    def cut(seed, size=1):
        calls.append(seed)
        clock.seconds = getattr(clock, "seconds", 0) + 7
        return seed * size

    def entrant(seed):
        start_s = sharing.work_s()
        return cut(seed, size=2), sharing.work_s() - start_s

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(entrant, [1, 1, 2, 1])) == [(2, 7), (2, 7), (4, 7), (2, 7)]
    assert sorted(calls) == [1, 2]
