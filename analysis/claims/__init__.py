"""The poster's claims: the runs, the verdicts and the report."""
