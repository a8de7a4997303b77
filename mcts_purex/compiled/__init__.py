"""What the kernels are written with: compiler options, shared records, machine instructions."""
