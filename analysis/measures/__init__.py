"""Every measure of a population, in one table."""
