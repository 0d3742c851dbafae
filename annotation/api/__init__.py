"""Material, and outline and collection campaigns, in the API. Importing these modules declares their endpoints."""

from annotation.api import campaigns, catalogs, material, transfers

__all__ = ["campaigns", "catalogs", "material", "transfers"]
