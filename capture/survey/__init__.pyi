from .opening import Footage as Footage
from .opening import as_sources as as_sources
from .opening import inputs_of as inputs_of
from .settings import Recipe as Recipe
from .survey import Survey as Survey
from .survey import accepted as accepted
from .survey import held_where_possible as held_where_possible
from .survey import take_survey as take_survey
