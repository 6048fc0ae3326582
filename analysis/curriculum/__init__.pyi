from .experiment import run_curriculum as run_curriculum
from .results import CurriculumResults as CurriculumResults
from .schedules import SCHEDULES as SCHEDULES
from .schedules import Schedule as Schedule
from .study import curriculum as curriculum
