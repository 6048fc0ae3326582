"""Measure phase and position disparity in cells.npz. Positive is near."""

import analysis

measured = analysis.measure("cells.npz")
for cell in range(5):
    print(
        f"cell {cell}: {measured['disparity_class'][cell] or 'not classed'},",
        f"phase {measured['phase_disparity_rad'][cell]:.2f} rad,",
        f"position {measured['position_disparity_px'][cell]:.2f} px",
    )
print(measured.summary()["disparity_classes"])
measured.to_csv("cells.csv")
