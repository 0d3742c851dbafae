"""The audit trail. It watches what a researcher's request or command writes, so no view has to report to it."""
