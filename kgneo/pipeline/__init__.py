"""The work that spans features: `build` and its steps, `forget`, `train` and `evaluate`."""
