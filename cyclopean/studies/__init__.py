"""The three studies under their public names. Each has a module, so that it loads none of the others."""
