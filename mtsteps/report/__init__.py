"""The result tables and the report page."""
