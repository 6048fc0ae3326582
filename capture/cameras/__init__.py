"""Live cameras, paired by time and recorded."""
