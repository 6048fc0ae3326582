from .report import write_layers as write_layers
