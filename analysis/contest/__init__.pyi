from .map_figure import write_disparity_map as write_disparity_map
from .study import compare as compare
from .supervised import load_network as load_network
