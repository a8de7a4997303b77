"""Makes the shipped chess networks. Nothing that plays imports it."""
