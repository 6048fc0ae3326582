"""Every measure of a population, in one table. `table.py` says where each column is computed."""
