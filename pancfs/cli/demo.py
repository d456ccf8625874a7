"""``pancfs demo``."""

import pancfs as pf
from pancfs.cli._groups import Jobs
from pancfs.cli._options import Force, Out, Seed
from pancfs.cli._summary import summarize


def demo(out: Out, seed: Seed = 0, jobs: Jobs = 1, force: Force = False) -> None:
    """Run the main job on a simulated cohort. Needs no files and no network."""
    summarize(pf.demo(out, rng=seed, n_jobs=jobs, overwrite=force), out)
