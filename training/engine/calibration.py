"""Temperature scaling (Guo et al., 2017): of the answers given with 80 %, about 80 % should be right."""

import numpy as np

_TEMPERATURES = np.geomspace(0.05, 20, 121)
_MOST_GLYPHS = 2000  # plenty for one number
_BINS = 15


def softmax(logits: np.ndarray) -> np.ndarray:
    return np.exp(log_softmax(logits))


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def fit_temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    """The divisor of the logits that makes these labels likeliest. The model must not have learnt from them."""
    every = -(-len(labels) // _MOST_GLYPHS)
    logits, labels = logits[::every], labels[::every]
    # Platt's correction: a few glyphs that were all named rightly are no proof of certainty.
    doubt, rows = 1 / (len(labels) + 2), np.arange(len(labels))
    rivals = np.where(np.arange(logits.shape[1]) == labels[:, None], -np.inf, logits).argmax(axis=1)

    def loss(temperature: float) -> float:
        logs = log_softmax(logits / temperature)
        return -float(((1 - doubt) * logs[rows, labels] + doubt * logs[rows, rivals]).mean())

    return float(min(_TEMPERATURES.tolist(), key=loss))


def calibration_error(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """The mean gap between stated confidence and accuracy, over bins of confidence."""
    confidence = probabilities.max(axis=1)
    gaps = confidence - (probabilities.argmax(axis=1) == labels)
    return float(np.abs(np.bincount((confidence * _BINS).astype(int).clip(max=_BINS - 1), gaps)).sum() / len(labels))
