from .pipeline import Run as Run
from .pipeline import learn as learn
from .replication import replicate as replicate
