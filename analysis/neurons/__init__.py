"""Recorded neurons, and how far a population's disparity tuning is from theirs."""
