"""The settings of training, and what each recipe makes of those left unset."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from capture.support import Settings, setting
from capture.survey import Recipe

RECIPES: dict[Recipe, dict[str, Any]] = {
    "default": {
        "window": 0.21,
        "components": 80,
        "dropped": 9,
        "decorrelation": 3.0,
        "contrast_gain": True,
        "mirror": True,
        "scales": 1,
        "noise": 0.0,
    },
    # Onat, Kayser and Koenig: the two terms weighted equally, and nothing added.
    "poster": {
        "window": 0.25,
        "components": 100,
        "dropped": 0,
        "decorrelation": 1.0,
        "contrast_gain": False,
        "mirror": False,
        "scales": 1,
        "noise": 0.0,
    },
    # Chosen for clean fields of few lobes, with the tuning of macaque V1 in view.
    "cortex": {
        "window": 0.25,
        "components": 26,
        "dropped": 1,
        "decorrelation": 4.5,
        "contrast_gain": True,
        "mirror": True,
        "scales": 3,
        "noise": 1.2,
    },
}


def by_recipe(name: str, help: str, bounds: tuple[float, float] | None = None) -> Any:
    usual = RECIPES["default"][name]
    others = [f"{each[name]} for {recipe}" for recipe, each in RECIPES.items() if each[name] != usual]
    return setting(None, f"{help} Unset: {'; '.join([str(usual), *others])}.", bounds)


@dataclass(frozen=True, kw_only=True)
class TrainSettings(Settings):
    """How cells are learned from patches. Each field is an option of `cyclopean train`.

    Attributes
    ----------
    recipe
        `default`, `poster` or `cortex`, which fills in the fields that are None. Unset, the patches'.
    objective
        `stability`; `isa`, independent subspace analysis; or `sfa`, slow feature analysis.
    cells, subunits
        How many cells there are, and how many linear binocular filters each has.
    window
        The standard deviation of the Gaussian window, as a share of the patch's side.
    components, dropped
        How many whitened components each eye keeps at each scale, after the largest few are left out.
    scales
        How many windows there are, each two thirds as wide as the last. Each cell looks through one.
    noise
        The size of each eye's own noise in training, over that of the difference between the eyes.
    decorrelation
        The weight of the decorrelation term against stability.
    contrast_gain, mirror
        Whether each sample is divided by its contrast, and whether samples are mirrored.
    shuffle
        A control: `eyes` or `time` gives each sample another's right eye, or another's second time.
    tolerance, max_steps
        Training ends when the loss falls by a smaller share than this, or after this many steps.
    precision, device
        The type of the matrix products, and where they run.
    """

    recipe: Recipe | None = setting(None, "Unset: the recipe that the patches were cut with.")
    objective: Literal["stability", "isa", "sfa"] = setting(
        "stability", "isa is independent subspace analysis, and sfa slow feature analysis."
    )
    cells: int = setting(100, "Number of cells.", (2, 1024))
    subunits: int = setting(2, "Subunits in a cell.", (1, 16))
    window: float | None = by_recipe(
        "window", "SD of the Gaussian window, as a share of the patch's side.", (0.05, 10)
    )
    components: int | None = by_recipe("components", "Whitened components an eye, at each scale.", (1, 2048))
    dropped: int | None = by_recipe("dropped", "Largest components left out.", (0, 256))
    scales: int | None = by_recipe(
        "scales", "Windows, each 2/3 as wide as the last, to share the cells.", (1, 6)
    )
    noise: float | None = by_recipe(
        "noise", "Noise in each eye, over the difference between the eyes.", (0, 10)
    )
    decorrelation: float | None = by_recipe("decorrelation", "Weight of the decorrelation term.", (0, 1000))
    contrast_gain: bool | None = by_recipe("contrast_gain", "Divide each sample by its contrast.")
    mirror: bool | None = by_recipe("mirror", "Mirror the samples left to right and top to bottom.")
    shuffle: Literal["none", "eyes", "time"] = setting(
        "none", "A control: pair each sample with another's right eye, or another's second time."
    )
    tolerance: float = setting(3e-3, "Stop when the loss falls by a smaller share than this.", (1e-7, 0.5))
    max_steps: int = setting(5000, "Stop after this many steps; 0 leaves the cells untrained.", (0, 10**7))
    precision: Literal["auto", "bfloat16", "float32"] = setting(
        "auto", "Of the matrix products; auto takes bfloat16 where the processor is quick at it."
    )
    device: str = setting("auto", "cpu, cuda, cuda:1 or mps; auto takes a CUDA card if there is one.")

    def resolved(self, patches_recipe: Recipe) -> Self:
        """These settings with nothing left unset."""
        recipe = self.recipe or patches_recipe
        unset = {name: value for name, value in RECIPES[recipe].items() if getattr(self, name) is None}
        return replace(self, recipe=recipe, **unset)


@dataclass(frozen=True, kw_only=True)
class UnitSettings(Settings):
    """How a second layer is learned from the cells' activities.

    Attributes
    ----------
    units
        How many there are.
    decorrelation
        The weight of the decorrelation term against stability.
    shuffle
        A control, as in `TrainSettings`.
    max_steps
        Training ends after this many steps, if the loss is still falling.
    """

    units: int = setting(16, "Number of units.", (2, 256))
    decorrelation: float = setting(1.5, "Weight of the decorrelation term.", (0, 1000))
    shuffle: Literal["none", "eyes", "time"] = setting("none", "A control.")
    max_steps: int = setting(5000, "Stop after this many steps.", (0, 10**7))
