import pytest
import torch

from stability.training import devices
from stability.training.devices import Place, place_for

FIRST, SECOND = torch.device("cuda:0"), torch.device("cuda:1")


@pytest.fixture
def two_cards(monkeypatch):
    """Stand-ins, with 1,000 and 600 bytes free."""
    monkeypatch.setattr(
        devices, "choose_device", lambda name: torch.device("cuda" if name == "auto" else name)
    )
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda card: ({FIRST: 1000, SECOND: 600}[card], 2000))


def test_runs_spread_over_the_cards_and_share_their_memory(two_cards):
    with (
        place_for("auto", 10**6) as first,
        place_for("auto", 100) as second,
        place_for("auto", 10**6) as third,
    ):
        assert [first, second, third] == [Place(FIRST, 500), Place(SECOND, 100), Place(FIRST, 250)]
    with place_for("auto", 10**6) as later:
        assert later == first


def test_a_named_card_is_kept_and_a_failed_run_gives_its_place_back(two_cards):
    with pytest.raises(MemoryError), place_for("cuda:1", 10**6), place_for("cuda:1", 10**6) as second:
        raise MemoryError
    assert second == Place(SECOND, 150) and not devices.TAKEN
