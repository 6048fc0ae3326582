from .gallery import plot_gallery as plot_gallery
from .saving import save_figure as save_figure
from .settings import GallerySettings as GallerySettings
