"""The supervised models of Dominguez and Jacobs (2003), whose inputs grow richer in stages."""

from .experiment import CurriculumResults, run_curriculum
from .schedules import SCHEDULES, Schedule

__all__ = ["SCHEDULES", "CurriculumResults", "Schedule", "run_curriculum"]
