"""What all four packages share: messages, paths, safe writing, saved work, threads and clusters."""
