from .study import replicate as replicate
