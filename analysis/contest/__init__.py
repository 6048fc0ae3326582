"""One disparity task on real scenes, for cells learned with labels and without."""
