"""Training for the convolutional detector. Needs the `train` extra."""
