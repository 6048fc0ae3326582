from .study import RESULTS as RESULTS
from .study import rank_features as rank_features
