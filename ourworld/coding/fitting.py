"""Fit the heads for a backbone on labelled close crops of faces, and measure how far they can be trusted."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy.optimize import isotonic_regression, minimize, minimize_scalar
from scipy.special import log_softmax
from scipy.stats import spearmanr
from sklearn.base import is_classifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from ourworld.coding import phrases
from ourworld.coding.backbone import Backbone
from ourworld.coding.heads import BACKGROUND_SIDE, SUBJECT_SIDE, save_heads
from ourworld.coding.labels import Labelled, read_builds, read_labels
from ourworld.coding.vectors import WORD_SHARPNESS, Embeddings, Floats, unit
from ourworld.domain.features import ADULT_AGE, CATEGORIES, band_of
from ourworld.support.errors import OurworldError
from ourworld.support.images import open_image
from ourworld.support.report import Report, progress

SIZES = (16, 24, 32, 48, 72, 144)  # pixels across a face; the last stands for any that is sharp
AGES = (1, 6, 15, 25)  # years; the last stands for any adult
_CHILDS_SAY = {"gender": 0.2, "ethnicity": 1.0}  # a child's gender is often a guess, which would blur an adult's
_SHRINK_EVERY = 4
_BATCH = 40
_FOLDS = 5
_PENALTY = 0.6
_FEWEST = 20  # faces in each category
_WIDEST_BAND = 10  # years; few people reach the far end of '70+'

Ints = NDArray[np.int64]


class Faces(NamedTuple):
    """Every face, and then some of them again, shrunk as faces in a scene are."""

    seen: Embeddings
    number: Ints  # which picture it is
    size: Ints


class _Linear(NamedTuple):
    weights: Floats
    bias: Floats
    unseen: Floats  # each face's outputs, from a fit that left it out


def fit_heads(folder: Path, backbone_name: str, builds_file: Path | None, out: Path, report: Report) -> None:
    if out.suffix != ".npz" or out.is_dir():
        raise OurworldError(f"{out}: the heads are saved as one .npz file. Give --out a name such as heads.npz.")
    pictures = _fully_labelled(folder, report)
    builds = read_builds(builds_file, pictures) if builds_file else None
    backbone = Backbone(backbone_name, eight_bits=False)
    concepts = {name: backbone.embed_texts(words).mean(0, keepdims=True) for name, words in phrases.AVERAGED.items()}
    concepts |= {name: backbone.embed_texts(words) for name, words in phrases.ALTERNATIVES.items()}
    faces = embed_faces([picture.path for picture in pictures], backbone)

    features = faces.seen.joined
    usual = unit(features[faces.size == SIZES[-1]].mean(0))
    arrays = {f"concept {name}": vectors for name, vectors in concepts.items()}
    arrays |= {
        "sizes": np.array(SIZES),
        "ages": np.array(AGES),
        "usual face": usual,
        "usual range": np.quantile(features @ usual, (0.02, 0.25)),
    }
    bands = [_ages_of(picture) for picture in pictures]
    ages, variances = np.array([(np.mean(band), np.var(band)) for band in bands])[faces.number].T
    for feature in ("gender", "ethnicity"):
        labels = np.array([CATEGORIES[feature].index(picture.labels[feature]) for picture in pictures])
        words = np.vstack([concepts[category] for category in CATEGORIES[feature]])
        arrays |= _fit_categories(feature, faces, labels[faces.number], ages, words, report)
    arrays |= _fit_age(faces, ages, variances, report)
    arrays |= _fit_build(faces, (concepts["large face"] - concepts["slim face"])[0], builds, report)
    save_heads(out, arrays, backbone_name)
    report.note(f"Wrote {out}, fitted on {len(pictures):,} faces.")


def _fully_labelled(folder: Path, report: Report) -> list[Labelled]:
    pictures = [
        picture
        for picture in read_labels(folder, report)
        if {"gender", "age"} <= set(picture.labels) and picture.labels.get("ethnicity") in CATEGORIES["ethnicity"]
    ]
    adults = [picture for picture in pictures if np.mean(_ages_of(picture)) >= ADULT_AGE]
    for feature in ("gender", "ethnicity"):
        for category in CATEGORIES[feature]:
            if (count := sum(picture.labels[feature] == category for picture in adults)) < _FEWEST:
                raise OurworldError(
                    f"{folder}: has {count} '{category}' adults labelled with all of gender, ethnicity and age. "
                    f"Fitting needs at least {_FEWEST} in each category, and does best with a thousand."
                )
    return pictures


def _ages_of(picture: Labelled) -> range:
    return (band_of(picture.labels["age"]) or range(1))[:_WIDEST_BAND]


def embed_faces(paths: Sequence[Path], backbone: Backbone) -> Faces:
    parts: list[Embeddings] = []
    numbers: list[int] = []
    sizes: list[int] = []
    with progress("Embedding faces", len(paths)) as advance:
        for batch in chunked(enumerate(paths), _BATCH):
            views: dict[int, list[tuple[int, int, Image.Image]]] = {SUBJECT_SIDE: [], BACKGROUND_SIDE: []}
            for number, path in batch:
                views[SUBJECT_SIDE].append((number, SIZES[-1], face := open_image(path)))
                turn, skip = divmod(number, _SHRINK_EVERY)
                if not skip:
                    size = SIZES[turn % (len(SIZES) - 1)]
                    small = ImageOps.mirror(face).resize((size, size), Image.Resampling.LANCZOS)
                    views[SUBJECT_SIDE if turn % 2 else BACKGROUND_SIDE].append((number, size, small))
                advance()
            for side, own in views.items():
                parts.append(backbone.embed_images([image for _, _, image in own], side))
                numbers += [number for number, _, _ in own]
                sizes += [size for _, size, _ in own]
    return Faces(Embeddings(*map(np.vstack, zip(*parts, strict=True))), np.array(numbers), np.array(sizes))


def _fit(model: Any, features: Floats, targets: NDArray[Any], numbers: Ints, say: Floats | None = None) -> _Linear:
    centre, scale = features.mean(0), (features.std(0) + 1e-9) * features.shape[1] ** 0.5
    standard = (features - centre) / scale
    # A face and its shrunk copy are left out together.
    folds = PredefinedSplit(numbers // _SHRINK_EVERY % _FOLDS)
    method = "decision_function" if is_classifier(model) else "predict"
    params = {} if say is None else {"sample_weight": say / say.mean()}
    unseen = cross_val_predict(model, standard, targets, cv=folds, method=method, params=params)
    unseen = unseen.reshape(len(targets), -1)
    weights = np.atleast_2d(model.fit(standard, targets, **params).coef_).T / scale[:, None]
    fitted = _Linear(weights, model.intercept_ - centre @ weights, unseen)
    if is_classifier(model) and unseen.shape[1] == 1:  # two categories come as one logit
        return _Linear(*(part * np.array([-0.5, 0.5]) for part in fitted))
    return fitted


def _fit_categories(
    feature: str, faces: Faces, labels: Ints, ages: Floats, words: Floats, report: Report
) -> dict[str, Floats]:
    """Blend the fit with what the backbone knows of each category's name, and calibrate the blend."""
    adult, sharp = ages >= ADULT_AGE, faces.size == SIZES[-1]
    say = np.where(adult, 1, _CHILDS_SAY[feature])
    # Every category weighs the same, which frees the probabilities of the balance among these faces.
    say /= np.bincount(labels, say)[labels]
    model = LogisticRegression(C=1 / _PENALTY, max_iter=500)
    fitted = _fit(model, faces.seen.joined, labels, faces.number, say)
    word_weights = WORD_SHARPNESS * words.T
    named = faces.seen.pooled @ word_weights
    # With a weight for each pair of names and no more, this one cannot learn anything peculiar to snapshots.
    renamed = _fit(model, named[sharp], labels[sharp], faces.number[sharp], say[sharp])

    def loss(logits: Floats, rows: NDArray[np.bool_]) -> float:
        right = log_softmax(logits[rows], axis=1)[np.arange(rows.sum()), labels[rows]]
        return float(-np.average(right, weights=say[rows]))

    def blend(terms: Floats) -> Floats:
        logits: Floats = terms[0] * fitted.unseen + terms[1] * named + terms[2:]
        return logits

    def blend_loss(terms: Floats) -> float:
        return loss(blend(terms), sharp & adult)

    terms = minimize(blend_loss, np.r_[1.0, 1.0, np.zeros(len(words))]).x
    logits = blend(terms)

    def best_factor(rows: NDArray[np.bool_]) -> float:
        return float(minimize_scalar(lambda factor: loss(factor * logits, rows), bounds=(0.1, 1)).x)

    def sharpness(groups: list[NDArray[np.bool_]]) -> Floats:
        """How far the blend must be softened for each of some ever easier groups of faces."""
        return isotonic_regression([best_factor(rows) if rows.any() else 1 for rows in groups]).x

    nearest_age = np.abs(ages[:, None] - AGES).argmin(1)
    right = np.mean((logits.argmax(1) == labels)[sharp & adult])
    report.note(f"{feature}: {right:.1%} right on adults' faces left out of the fit")
    padded_words = np.pad(word_weights, ((0, faces.seen.patches.shape[1]), (0, 0)))
    return {
        f"{feature} weights": terms[0] * fitted.weights + terms[1] * padded_words,
        f"{feature} bias": terms[0] * fitted.bias + terms[2:],
        f"steady {feature} weights": (word_weights + word_weights @ renamed.weights) / 2,
        f"steady {feature} bias": renamed.bias / 2,
        f"{feature} sharpness": sharpness([adult & (faces.size == size) for size in SIZES]),
        f"{feature} sharpness by age": sharpness([sharp & (nearest_age == at) for at in range(len(AGES))]),
    }


def _fit_age(faces: Faces, ages: Floats, band_variances: Floats, report: Report) -> dict[str, Floats]:
    fitted = _fit(Ridge(4 * _PENALTY), faces.seen.joined, ages, faces.number)
    # Part of each miss is only the width of the band.
    misses = (fitted.unseen[:, 0] - ages) ** 2 - band_variances
    spreads = np.sqrt([max(1, misses[faces.size == size].mean()) for size in SIZES])
    report.note(f"age: a standard error of {spreads[-1]:.1f} years on faces left out of the fit")
    return {
        "age weights": fitted.weights,
        "age bias": fitted.bias,
        "age spread": isotonic_regression(spreads, increasing=False).x,
    }


def _fit_build(faces: Faces, larger: Floats, builds: Floats | None, report: Report) -> dict[str, Floats]:
    """The patches learn to predict what the words say, which smooths out the words' noise, and any ratings too."""
    patches = faces.seen.patches
    heads = [_fit(Ridge(4 * _PENALTY), patches, faces.seen.pooled @ larger, faces.number)]
    if builds is not None:
        rated = ~np.isnan(ratings := builds[faces.number])
        heads.append(_fit(Ridge(4 * _PENALTY), patches[rated], ratings[rated], faces.number[rated]))
        order = spearmanr(heads[-1].unseen[:, 0], ratings[rated]).statistic
        report.note(f"build: a rank correlation of {order:.2f} with the ratings of faces left out of the fit")
    # The heads have an equal say, and an ordinary face scores 0, with a deviation of 1.
    weights = np.sum([head.weights / (patches @ head.weights).std() for head in heads], axis=0)
    weights /= (patches @ weights).std()
    return {"build weights": np.pad(weights, ((len(larger), 0), (0, 0))), "build bias": -(patches @ weights).mean(0)}
