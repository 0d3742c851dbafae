"""The two file stores behind Django's storage API: a folder, and an S3 bucket."""
