"""Material, and outline and collection campaigns, in the API. Importing these modules declares their endpoints."""

from annotation.api import campaigns, catalogs, material, text, transfers

__all__ = ["campaigns", "catalogs", "material", "text", "transfers"]
