from .cellfile import CellFile as CellFile
from .cellfile import checked_filters as checked_filters
from .cellfile import holds_units as holds_units
from .cellfile import read_cells as read_cells
from .response import activity as activity
from .response import gain_divisor as gain_divisor
from .threads import torch_on_one_thread as torch_on_one_thread
from .window import gaussian_window as gaussian_window
