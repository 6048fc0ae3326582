from .pipeline import learn as learn
