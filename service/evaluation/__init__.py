"""`duskwatch eval`: runs detectors and the pipeline on labelled data, and reports their scores."""
