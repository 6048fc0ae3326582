"""Stimuli, responses and tuning curves."""
