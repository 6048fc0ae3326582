"""Files of every layout, behind one timed stereo source."""
