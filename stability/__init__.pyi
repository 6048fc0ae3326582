from .formula import Terms as Terms
from .formula import objective as objective
from .population import Population as Population
from .settings import TrainSettings as TrainSettings
from .training import train as train
