from tests.kit.postgres import postgres
from tests.kit.site import site, sites

__all__ = ["postgres", "site", "sites"]
