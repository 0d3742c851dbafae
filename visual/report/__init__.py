"""The rating report: one document for a campaign's judgments and for a table from anywhere."""
