"""The REST API's base. Each app declares its endpoints in a module named `api`."""
