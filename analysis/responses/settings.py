"""The options of `response_maps` that are plain values."""

from dataclasses import dataclass

from capture.support import Settings, setting


@dataclass(frozen=True, kw_only=True)
class MapSettings(Settings):
    """Where the patches of a response map are cut. `response_maps` describes each field."""

    stride_px: int = setting(8, "Distance between the places of a map.", (1, 1024))
    vergence_px: int | None = setting(None, "One vergence for all places.", (-10_000, 10_000))
    align: bool = setting(True, "Align, balance and verge the eyes as in training.")
