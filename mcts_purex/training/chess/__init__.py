"""Makes the chess networks: `selfplay` and `walks` label positions, and `pipeline` trains."""
