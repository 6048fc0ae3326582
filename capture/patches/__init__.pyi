from .extraction import plan_extraction as plan_extraction
