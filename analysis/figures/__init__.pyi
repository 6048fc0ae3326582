from .files import ANALYSIS_RESULTS as ANALYSIS_RESULTS
from .files import LAYER_RESULTS as LAYER_RESULTS
from .files import UNITS_TABLE as UNITS_TABLE
from .report import write_analysis as write_analysis
from .sweep import plot_sweep as plot_sweep
