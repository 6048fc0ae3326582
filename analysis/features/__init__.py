"""How slowly the visual features of footage change."""
