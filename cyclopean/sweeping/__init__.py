"""Many runs over recordings, settings and seeds, on one machine or a cluster."""
