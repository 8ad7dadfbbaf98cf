"""Training for the two sliding-window detectors, ACF and HOG."""
