"""Keep the reports up to date from issue trackers and forums (docs/reports.md)."""
