from .experiment import run_curriculum as run_curriculum
from .modules import CurriculumModel as CurriculumModel
from .modules import load_model as load_model
from .results import CurriculumResults as CurriculumResults
from .schedules import SCHEDULES as SCHEDULES
from .schedules import Schedule as Schedule
from .study import curriculum as curriculum
