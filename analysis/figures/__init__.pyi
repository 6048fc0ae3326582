from .report import write_analysis as write_analysis
from .sweep import plot_sweep as plot_sweep
