"""The linear fits: HOG's SVM, the box regressor and the scores' calibration."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.random import Generator
from scipy.special import logit
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier

from detectors.boxes import Detections, Floats
from detectors.hog import BYTE_GAIN, SVM_MARGIN, LinearSvm
from detectors.pixels import Pixels
from models.acf.examples import Example
from models.datasets import Still
from models.evaluation.matching import match

# Dalal and Triggs's soft margin.
SVM_C = 0.01
# The ridge for each example, in squared byte levels: about a feature's noise, by eye.
BOX_PENALTY = 250.0
# Until it is calibrated a model's scores rise slowly, so that none is lost or rounded to 1.
UNCALIBRATED = np.array([0.25, 0.0])
# People at a new site score lower than held-out ones, so the fit counts each of them this often.
# Unweighted, nobody is tracked in CAMEL 08; at about three times this, CAMEL 10's cars alarm.
PERSON_WEIGHT = 3.0
# A made-up false box and a true one at this evidence keep the fit sane when data is scarce.
PRIOR_EVIDENCE = (-4.0, 8.0)


def fit_svm(people: Pixels, background: Pixels, epochs: int, random: Generator) -> LinearSvm:
    windows = np.concatenate([people, background]).astype(np.float32)
    mean = windows.mean(0)
    windows -= mean
    windows /= BYTE_GAIN
    svm = SGDClassifier(
        alpha=1 / (SVM_C * len(windows)),
        max_iter=epochs,
        tol=None,
        average=len(windows),
        random_state=random.integers(2**31),
    ).fit(windows, np.arange(len(windows)) < len(people))
    weights = svm.coef_[0] / BYTE_GAIN
    bias = svm.intercept_ - mean @ weights
    return LinearSvm(*((SVM_MARGIN * part).astype(np.float32) for part in (weights, bias)))


def fit_boxes(examples: Sequence[Example]) -> Floats:
    """The weights (features + 1, 4) that take a window near a person to their box."""
    windows = np.array([example.near for example in examples], np.float32)
    ridge = Ridge(BOX_PENALTY * len(examples), copy_X=False)
    ridge.fit(windows, np.array([example.shifts for example in examples], np.float32))
    return np.vstack([ridge.coef_.T, ridge.intercept_]).astype(np.float32)


def fit_calibration(results: Iterable[tuple[Still, Detections]]) -> Floats:
    """Platt's slope and intercept, from what an uncalibrated model found in held-out stills."""
    outcomes = match(results)
    outcomes = outcomes[np.isfinite(outcomes.scores)]
    evidence = np.append(
        logit(outcomes.scores.clip(max=1 - 1e-9)) / UNCALIBRATED[0], PRIOR_EVIDENCE
    )
    is_person = np.append(outcomes.is_person, [False, True])
    fit = LogisticRegression().fit(
        evidence[:, None], is_person, np.where(is_person, PERSON_WEIGHT, 1)
    )
    slope = float(fit.coef_[0, 0])
    return np.array([slope, fit.intercept_[0]]) if slope > 0 else UNCALIBRATED
