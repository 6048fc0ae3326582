"""Each measure's difference between two conditions, with its 95% interval over seeds.

The cells of one run are not independent, so a run counts once. The two runs of a seed may share their
patches, first weights and random dots, so the difference is taken seed by seed.
"""

from collections.abc import Mapping

import pandas as pd
from scipy.special import stdtrit  # the quantiles of Student's t; scipy.stats is slow to load

from .conditions import Comparison, first_run, why_incomparable
from .summaries import Summary

UPPER_QUANTILE = 0.975
NUMBERS = ["mean", "baseline_mean", "difference", "low", "high"]
COLUMNS = ["setting", "baseline", "measure", *NUMBERS, "seeds", "note"]


def paired_differences(baseline: pd.DataFrame, changed: pd.DataFrame) -> pd.DataFrame:
    """From two tables (seed, measure), a row for each measure, over the seeds at which both have it."""
    by_seed = changed - baseline
    in_both = by_seed.notna()
    seeds = in_both.sum()
    difference = by_seed.mean()
    margin = stdtrit(seeds - 1, UPPER_QUANTILE) * by_seed.sem()  # NaN for one seed
    columns = {
        "mean": changed.where(in_both).mean(),
        "baseline_mean": baseline.where(in_both).mean(),
        "difference": difference,
        "low": difference - margin,
        "high": difference + margin,
        "seeds": seeds,
    }
    return pd.DataFrame(columns)[seeds > 0].reset_index(names="measure")


def by_seed_and_measure(summaries: list[Summary], measures: list[str]) -> pd.DataFrame:
    values = [[summary.value(measure) for measure in measures] for summary in summaries]
    return pd.DataFrame(values, columns=measures, dtype=float)


def differences(comparison: Comparison, summaries: Mapping[str, Summary]) -> pd.DataFrame:
    """One comparison's rows of `differences.csv`, from the summaries of the finished runs by their names."""
    setting, baseline, changed = comparison
    seeds = [seed for seed in baseline if {baseline[seed].name, changed[seed].name} <= summaries.keys()]
    before = [summaries[baseline[seed].name] for seed in seeds]
    after = [summaries[changed[seed].name] for seed in seeds]
    measures = list(dict.fromkeys(name for summary in before + after for name in summary.values))
    table = paired_differences(by_seed_and_measure(before, measures), by_seed_and_measure(after, measures))

    first, second = first_run(baseline), first_run(changed)
    table["note"] = [why_incomparable(measure, first, second) for measure in table["measure"]]
    table[NUMBERS] = table[NUMBERS].mask(table["note"].notna())
    labels = {"recording": second.recording.name, **second.varied}
    return table.assign(**labels, setting=setting, baseline=first.varied[setting])[[*labels, *COLUMNS]]
