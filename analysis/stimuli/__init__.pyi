from .patches import bars as bars
from .patches import gratings as gratings
from .patches import random_dots as random_dots
