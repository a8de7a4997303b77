"""Studies and tournaments, and what they share: settings, the run store, executors, reports."""
