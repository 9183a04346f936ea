import numpy as np

from vlogmine_trainer.evaluation.outcomes import Outcomes

NAN = float("nan")


def outcomes(answer, truth, predicted, **others):
    """Classes are a, b, c and so on, and each item has an uploader of its own."""
    truth, predicted = np.array(truth, float), np.array(predicted, float)
    defaults = {
        "head": "head",
        "version": "1",
        "classes": [chr(ord("a") + column) for column in range(truth.shape[1])],
        "uploaders": [f"u{row}" for row in range(len(truth))],
    }
    return Outcomes(answer=answer, truth=truth, predicted=predicted, **defaults | others)


def noisy(answer, skill, items=200, seed=0, **others):
    """The truth depends only on the sizes; the seed draws the head's noise."""
    draws = np.random.default_rng(1000).random((items, 4))
    truth = {
        "one": draws == draws.max(axis=1, keepdims=True),
        "any": draws > 0.7,
        "shares": draws.round(1),
    }[answer]
    noise = np.random.default_rng(seed).random(truth.shape)
    return outcomes(answer, truth, skill * truth + (1 - skill) * noise, **others)
