"""What reports are made of: files, plots and the HTML page."""
