"""Does starting from the medium band beat having all three from the start?"""

from analysis import CurriculumSettings
from analysis.curriculum import SCHEDULES, Schedule, run_curriculum

schedules = {"M2M": Schedule("M MF CMF"), "ND": SCHEDULES["ND"]}
results = run_curriculum(CurriculumSettings(runs=10), schedules)
print(results)
print(results.paired_test("planar", "M2M", "ND"))
