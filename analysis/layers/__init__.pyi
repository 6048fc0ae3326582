from .report import RESULTS as RESULTS
from .report import write_layers as write_layers
