from .gallery import plot_gallery as plot_gallery
from .rig_figures import Preview as Preview
from .rig_figures import plot_coverage as plot_coverage
from .rig_figures import plot_inspection as plot_inspection
from .saving import save_figure as save_figure
from .settings import GallerySettings as GallerySettings
